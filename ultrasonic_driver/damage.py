"""Tell pings that the recorder has ruined."""

import logging

import numpy as np
from scipy.ndimage import uniform_filter1d

from ultrasonic_core.conditioning import Read
from ultrasonic_core.ping import Rig

_CLIPPED = 0.02
"""The share of samples at full scale beyond which distortion makes ghosts."""
_RAIL, _AUDIBLE, _LOW = 0.99, 0.6, 12_000
"""Full scale, and the swing of the sound under that many Hz that is to blame for clipping."""

logger = logging.getLogger(__name__)


class Damage:
    """Judges each ping by its far half, where echoes are faint and noise is always present."""

    def __init__(self, rig: Rig) -> None:
        profile = rig.profile
        self.cause = ""
        """What was wrong with the last ping that was refused."""
        self.clipping = np.zeros(profile.channels, bool)
        """Which microphones clipped on the last ping's echoes. The direct wave may clip."""
        self._noisy, self._smoothing = False, round(profile.sample_rate / _LOW)
        # The next ping's direct wave may lie in the end of the gate.
        self._half = int(min(rig.gate_samples, 0.95 * profile.period * profile.sample_rate) / 2)
        near = max(2 * profile.range[0] / rig.sound_speed, 1.2 * profile.pulse.duration)
        self._first = min(round(near * profile.sample_rate), self._half)

    def __call__(self, read: Read, emission: float) -> bool:
        """Say whether the ping that left at a sample is clipped or has dropped out."""
        raw, cause = read(int(emission), 2 * self._half), ""
        level = np.abs(raw)
        self.clipping = level[:, self._first :].max(axis=1) > _RAIL
        railed, level = level.max(axis=1) > _RAIL, level[:, self._half :]
        peak = level.max()
        # The median spares a ping with one microphone stuck at its rail.
        often = peak > _RAIL and np.median((level > 0.999 * peak).mean(axis=1)) > _CLIPPED
        if often or (railed.any() and self._audible(raw[railed, self._first :])):
            cause = "clipped by a loud sound; lower the gain"
        elif self._noisy and peak == 0:
            cause = "cut short by digital silence"
        else:
            self._noisy = np.count_nonzero(level) > level.size / 2
        if cause and cause != self.cause:
            logger.warning("Leaving out pings that are %s.", cause)
            self.cause = cause
        return bool(cause)

    def _audible(self, raw: np.ndarray) -> bool:
        """Say whether there is loud, low sound, which any clipping would fold into the band."""
        low = uniform_filter1d(uniform_filter1d(raw, self._smoothing), self._smoothing)
        return bool(np.ptp(low[:, self._smoothing : -self._smoothing], axis=1).max() > _AUDIBLE)
