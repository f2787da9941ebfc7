format: 1
task: action
method: motion-net
input: motion
settings: {}
classes: [hand-waving, throwing, kicking, picking-up, walking, lying-down, sitting, standing, other]
sensor:
  format: 1
  name: array62k
  sample_rate: 192000.0
  microphones:
  - [0.0, 0.004875, 0.004875]
  - [0.0, 0.001625, 0.004875]
  - [0.0, -0.001625, 0.004875]
  - [0.0, -0.004875, 0.004875]
  - [0.0, 0.004875, 0.001625]
  - [0.0, 0.001625, 0.001625]
  - [0.0, -0.001625, 0.001625]
  - [0.0, -0.004875, 0.001625]
  - [0.0, 0.004875, -0.001625]
  - [0.0, 0.001625, -0.001625]
  - [0.0, -0.001625, -0.001625]
  - [0.0, -0.004875, -0.001625]
  - [0.0, 0.004875, -0.004875]
  - [0.0, 0.001625, -0.004875]
  - [0.0, -0.001625, -0.004875]
  - [0.0, -0.004875, -0.004875]
  emitter: [0.0, 0.0, 0.03]
  pulse:
    kind: burst
    frequency: 62000.0
    cycles: 20.0
  period: 0.05
  band: [57000.0, 67000.0]
  range: [0.3, 4.0]
  sync: direct
tolerance:
  microphones: 0.0005
  emitter: 0.02
  share: 0.03
training_data: 700 simulated scenes; scored on 140 others
command: ultrasonic train action --sensor array62k --scenes 700 --epochs 40
scores:
  simulated accuracy: 0.903
  simulated recall hand-waving: 0.867
  simulated recall throwing: 0.958
  simulated recall kicking: 0.91
  simulated recall picking-up: 0.949
  simulated recall walking: 0.991
  simulated recall lying-down: 0.69
  simulated recall sitting: 0.953
  simulated recall standing: 0.907
  simulated recall other: 0.688
