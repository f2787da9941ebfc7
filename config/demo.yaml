# Parameters for the demo scene, which begins with nobody in view.
/**/beamformer:
  ros__parameters:
    reference_seconds: 0.5
/**/monitor:
  ros__parameters:
    caption: simulated
