"""One ping's part of the feature F_ref (Tanigawa and Ishii, section 3.4)."""

import math

import numpy as np

from ultrasonic_core.ping import Ping

_SOUND_SPEED = 340.0
"""The speed at which the paper's gate of 0.3 to 2 m is its 960 samples."""


def reflected_wave(ping: Ping) -> np.ndarray:
    """Return the first microphone's range gate, as a share of the direct wave's peak."""
    profile, samples = ping.rig.profile, ping.samples[0].astype(np.float32)
    near, far = (metres * 2 * profile.sample_rate / _SOUND_SPEED for metres in profile.range)
    direct = math.dist(profile.microphones[0], profile.emitter)
    first = round(direct * profile.sample_rate / _SOUND_SPEED + near)
    wave = np.zeros(round(far - near), np.float32)
    heard = samples[first : first + len(wave)]
    wave[: len(heard)] = heard / np.abs(samples[:first]).max(initial=1)
    return wave
