"""What both papers' experiments share: one well-built sensor, calm air and a few volunteers."""

import numpy as np

from ultrasonic_core.profile import SensorProfile
from ultrasonic_sim.hardware import Hardware
from ultrasonic_sim.random_hardware import noise_for
from ultrasonic_sim.random_scene import random_actor
from ultrasonic_sim.scene import Actor, Air, Scene


def subject(number: int) -> Actor:
    """Return an adult whose body, clothes and ways are the same in every recording."""
    return random_actor(np.random.default_rng([number, 2]), children=0)


def laboratory(profile: SensorProfile, seconds: float, seed: int) -> Scene:
    """Return open air around the sensor. Its figures lie in the middle of the random ranges."""
    hardware = Hardware(noise=noise_for(profile, 28), ringing=1.2e-4, tilt=-2, board=0.2)
    # The room's temperature wanders a little from one recording to the next.
    celsius = np.random.default_rng([seed, 3]).normal(22, 0.3)
    return Scene(
        seconds=seconds, seed=seed, hardware=hardware, air=Air(celsius=celsius, turbulence=0.003)
    )
