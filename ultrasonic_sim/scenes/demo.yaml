# Two people walk in, do the eight actions between them, and leave.
seconds: 28
air: {turbulence: 0.003}
room: {x: [-1.0, 4.5], y: [-4.8, 4.4], height: 2.7}
hardware: {gain_error: 0.5, phase_error: 3, offset: -0.1, drift: 40}
furniture:
  - {kind: table, at: [3.4, 1.9], facing: 20}
  - {kind: coat-stand, at: [3.6, -2.4]}
people:
  - at: [1.6, 3.8]
    stature: 1.76
    acts:
      - {label: standing, seconds: 0.8, facing: -90}
      - {label: walking, seconds: 3.2, to: [1.9, 0.6]}
      - {label: standing, seconds: 3, facing: 190}
      - {label: hand-waving, seconds: 4}
      - {label: kicking, seconds: 4}
      - {label: throwing, seconds: 4}
      - {label: picking-up, seconds: 4.5}
      - {label: walking, seconds: 3.2, to: [1.6, 3.8]}
      - {label: standing, seconds: 1.3}
  - at: [2.2, -4.2]
    stature: 1.64
    style: 1
    acts:
      - {label: standing, seconds: 4, facing: 90}
      - {label: walking, seconds: 3.5, to: [2.4, -0.9]}
      - {label: standing, seconds: 2.5, facing: 160}
      - {label: sitting, seconds: 6}
      - {label: lying-down, seconds: 6, facing: 100}
      - {label: standing, seconds: 1}
      - {label: walking, seconds: 3.5, to: [2.2, -4.2]}
      - {label: standing, seconds: 1.5}
