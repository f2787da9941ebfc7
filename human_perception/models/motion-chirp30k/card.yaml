format: 1
task: action
method: motion-net
input: motion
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
tolerance:
  microphones: 0.0005
  emitter: 0.02
  share: 0.03
training_data: 500 simulated scenes; scored on 100 others
command: ultrasonic train action --sensor chirp30k --scenes 500 --epochs 40
scores:
  simulated accuracy: 0.747
  simulated recall hand-waving: 0.854
  simulated recall throwing: 0.852
  simulated recall kicking: 0.819
  simulated recall picking-up: 0.81
  simulated recall walking: 0.872
  simulated recall lying-down: 0.444
  simulated recall sitting: 0.87
  simulated recall standing: 0.455
  simulated recall other: 0.433
