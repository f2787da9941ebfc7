format: 1
task: detection
method: plan-net
input: points
settings: {}
classes: [person]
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
  calibration: null
tolerance: null
training_data: 3600 simulated scenes, with the built-in motions and the library `motions`; then 8100 simulated scenes, with the built-in motions and the library `motions`; then 3000 simulated scenes, with the built-in motions and the library `motions`
command: ultrasonic train detection --sensor array62k --scenes 3000 --epochs 1 --motions motions --from plan-net
scores:
  simulated validation IoU of presence, before: 0.744
  simulated validation IoU of presence: 0.757
