version: 1
format: bag
benchmark: null
scene: 1779822019
sensor:
  format: 1
  name: sample
  sample_rate: 96000.0
  microphones:
  - [0.0, 0.002, 0.002]
  - [0.0, -0.002, 0.002]
  - [0.0, 0.002, -0.002]
  - [0.0, -0.002, -0.002]
  emitter: [0.0, 0.0, 0.03]
  pulse:
    kind: burst
    frequency: 40000.0
    cycles: 10.0
  period: 0.05
  band: [35000.0, 45000.0]
  range: [0.3, 2.0]
  sync: direct
  calibration: null
seconds: 0.1
driving: null
motions: null
