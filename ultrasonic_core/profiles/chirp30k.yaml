# The tweeter and microphone of Tanigawa and Ishii, "Hear-Your-Action".
name: chirp30k
sample_rate: 96000
microphones:
  - [0, 0, 0]
emitter: [0, 0.0225, 0.036]
pulse: {kind: chirp, start: 20000, stop: 40000, duration: 0.0015}
period: 0.0118
band: [20000, 40000]
range: [0.3, 2.0]
sync: direct
