format: 1
task: detection
method: gate-net
input: ranges
settings: {}
classes: [person]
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
training_data: 2000 simulated scenes, with the built-in motions and the library `motions`; then 3200 simulated scenes, with the built-in motions and the library `motions`
command: ultrasonic train detection --sensor chirp30k --scenes 3200 --epochs 5 --motions motions --from gate-net
scores:
  simulated validation IoU of presence, before: 0.902
  simulated validation IoU of presence: 0.911
