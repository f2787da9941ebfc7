"""Tell pings that the recorder has ruined."""

import logging

import numpy as np
from scipy.ndimage import uniform_filter1d

from ultrasonic_core.conditioning import Read
from ultrasonic_core.ping import Rig

CLIPPED = "clipped by a loud sound; lower the gain"
_LOWEST_RAIL, _FLAT = 0.5, 4
_BELOW_RAIL, _PAST_RAIL, _OVERSHOOT = 0.9, 1.001, 1.5
_OFTEN = 0.02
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
        self.direct_clips = False
        self._noisy, self._smoothing = False, round(profile.sample_rate / _LOW)
        # The next ping's direct wave may lie in the end of the gate.
        self._half = int(min(rig.gate_samples, 0.95 * profile.period * profile.sample_rate) / 2)
        near = max(2 * profile.range[0] / rig.sound_speed, 1.2 * profile.pulse.duration)
        self.first = min(max(round(near * profile.sample_rate), 1), self._half)
        """The first sample after the direct wave."""

    def __call__(self, read: Read, emission: float) -> bool:
        """Say whether the ping that left at a sample is clipped or has dropped out."""
        raw = read(int(emission), 2 * self._half)
        peaks = np.maximum.reduceat(size := np.abs(raw), (0, self.first, self._half), axis=1)
        # Samples in floating point can lie far past full scale, and then have no such rail.
        if (top := peaks.max()) > _PAST_RAIL:
            raw, size, peaks = (each * np.float32(_BELOW_RAIL / top) for each in (raw, size, peaks))
        room, far, peak = raw[:, self.first :], size[:, self._half :], peaks[:, 2].max()
        self.clipping = _flat(size[:, self.first :], peaks[:, 1:].max(axis=1))
        self.direct_clips = bool(_flat(size[:, : self.first], peaks[:, 0]).any())
        # The median spares a ping with one microphone stuck at its rail.
        often = peak > _RAIL and np.median((far > 0.999 * peak).mean(axis=1)) > _OFTEN
        # Resampling rounds flat tops off, and lifts them a little over the rail.
        overshoots = _PAST_RAIL < top < _OVERSHOOT
        suspects = room if self.direct_clips or overshoots else room[self.clipping]
        if often or (len(suspects) and self._audible(suspects)):
            return self.refuse(CLIPPED)
        if self._noisy and peak == 0:
            return self.refuse("cut short by digital silence")
        self._noisy = int(np.count_nonzero(far > 0)) > far.size / 2
        return False

    def refuse(self, cause: str) -> bool:
        """Note why a ping is left out."""
        if cause != self.cause:
            logger.warning("Leaving out pings that are %s.", cause)
        self.cause = cause
        return True

    def _audible(self, raw: np.ndarray) -> bool:
        """Say whether there is loud, low sound, which any clipping would fold into the band."""
        low = uniform_filter1d(uniform_filter1d(raw, self._smoothing), self._smoothing)
        return bool(np.ptp(low[:, self._smoothing : -self._smoothing], axis=1).max() > _AUDIBLE)


def _flat(size: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Say which channels' absolute samples reach full scale, or a lower rail of their own."""
    flat = peaks > _RAIL
    for channel in np.flatnonzero(~flat & (peaks > _LOWEST_RAIL)):
        # A round crest, unlike a rail, is four times as wide 16 times as far down.
        below = peaks[channel] - size[channel]
        top, near = (np.count_nonzero(below < depth) for depth in (5e-5, 8e-4))
        flat[channel] = top >= max(_FLAT, 0.6 * near)
    return flat
