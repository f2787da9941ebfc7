format: 1
seconds: 0.1
seed: 0
mount:
  height: 0.8
  pitch: 5.0
  yaw: 0.0
  roll: 0.0
  x: 0.0
  y: 0.0
robot:
  legs:
  - seconds: 1.0
    speed: 0.3
    turn: 0.0
  vibration: 0.0
  slip: 0.0
air:
  celsius: 20.0
  humidity: 50.0
  turbulence: 0.0
room: null
people:
- at: [1.7, -0.5]
  acts:
  - label: sitting
    seconds: 1.0
    to: null
    facing: null
    clip: null
  style: 0
  stature: 1.72
  girth: 1.0
  clothing:
    specular: 0.25
    diffuse: 0.2
  breath: 0.003
  breaths_per_minute: 15.0
  restless: 1.0
  mirrored: false
furniture: []
reflectors:
- at: [1.0, 0.2, 0.8]
  strength: 0.3
  velocity: [0.0, 0.0, 0.0]
hardware:
  gain: 0.2
  noise: 0.0002
  beam: 45.0
  leak: 0.03
  ringing: 0.0001
  detuning: 0.0
  tilt: 0.0
  board: 0.0
  gain_error: 0.0
  phase_error: 0.0
  dead: []
  offset: 0.0
  drift: 0.0
  jitter: 0.0
interference: []
