"""Propagation: from reflectors to the delay and pressure of each arrival at each microphone."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ultrasonic_core.profile import SensorProfile
from ultrasonic_sim.air import absorption
from ultrasonic_sim.scene import Scene


@dataclass(frozen=True, eq=False)
class Arrivals:
    """Path lengths in metres and pressures, each `(microphones, n)`."""

    paths: np.ndarray
    pressures: np.ndarray


def direct_wave(scene: Scene, profile: SensorProfile) -> Arrivals:
    """Return what leaks sideways from the emitter to the microphones."""
    paths = profile.direct_paths[:, None]
    # No pressure grows without bound: closer than its own size, an emitter is not a point.
    return Arrivals(paths, scene.hardware.leak / np.maximum(paths, 0.02))


def echoes(scene: Scene, profile: SensorProfile, reflectors: np.ndarray) -> Arrivals:
    """Return the single bounces off `(n, 4)` reflectors given in the room."""
    points = scene.mount.from_parent(reflectors[:, :3])
    rays = points - profile.emitter
    out = np.maximum(np.linalg.norm(rays, axis=1), 0.02)
    back = np.maximum(cdist(profile.microphones, points), 0.02)
    off_axis = np.degrees(np.arccos(np.clip(rays[:, 0] / out, -1, 1)))
    beam = 0.5 ** ((off_axis / scene.hardware.beam) ** 2)
    # The board that carries the microphones shades them from behind.
    baffle = np.clip(0.5 + rays[:, 0] / out, 0.05, 1)
    loss = absorption(profile.carrier, scene.celsius, scene.humidity)
    sent = reflectors[:, 3] * beam * baffle * 10 ** (-loss * (out + back.mean(axis=0)) / 20) / out
    return Arrivals(out + back, sent / back)
