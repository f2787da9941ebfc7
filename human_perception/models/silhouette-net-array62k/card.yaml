format: 1
task: segmentation
method: silhouette-net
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
tolerance:
  microphones: 0.0005
  emitter: 0.02
  share: 0.03
training_data: 3600 simulated scenes, with the built-in motions and the library `motions`; then 6600 simulated scenes, with the built-in motions and the library `motions`
command: ultrasonic train segmentation --sensor array62k --scenes 6600 --epochs 3 --motions motions --from silhouette-net
scores:
  simulated validation IoU, given each person's place: 0.607
