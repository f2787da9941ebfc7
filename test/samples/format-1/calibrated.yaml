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
calibration:
  gains: [1.5]
  phases: [-10.0]
  equaliser:
  - [1.0, 0.0]
  - [0.8, 0.1]
  - [1.2, 0.0]
  range_offset: 0.012
