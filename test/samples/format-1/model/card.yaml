format: 1
task: action
method: tiny:Labels
input: ranges
settings: {}
classes: [hand-waving, throwing, kicking, picking-up, walking, lying-down, sitting, standing, other]
sensor:
  format: 1
  name: chirp30k
  sample_rate: 96000.0
  microphones:
  - [0.0, 0.0, 0.0]
  emitter: [0.0, 0.0225, 0.036]
  pulse:
    kind: chirp
    start: 20000.0
    stop: 40000.0
    duration: 0.0015
    window: null
  period: 0.0118
  band: [20000.0, 40000.0]
  range: [0.3, 2.0]
  sync: direct
  calibration: null
tolerance:
  microphones: 0.0005
  emitter: 0.02
  share: 0.03
training_data: 4 simulated scenes, with the built-in motions
command: ultrasonic train action --sensor chirp30k --model tiny:Labels --scenes 4 --epochs 1
scores:
  simulated validation accuracy: 0.333
