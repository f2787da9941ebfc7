"""Tell pings that the recorder has ruined."""

import logging

import numpy as np

_CLIPPED = 0.02
"""The share of samples at full scale beyond which distortion makes ghosts."""

logger = logging.getLogger(__name__)


class Damage:
    """Judges each ping by its far half, where echoes are faint and noise is always present."""

    def __init__(self) -> None:
        self.cause = ""
        """What was wrong with the last ping that was refused."""
        self.clipping = np.zeros(0, bool)
        """Which microphones clipped in the last ping."""
        self._noisy = False

    def __call__(self, raw: np.ndarray) -> bool:
        """Say whether raw `(microphones, samples)` are clipped or have dropped out."""
        level, cause = np.abs(raw), ""
        peak = level.max()
        self.clipping = (level > 0.99).mean(axis=1) > _CLIPPED if peak > 0.99 else np.zeros(0, bool)
        # The median spares a ping with one microphone stuck at its rail.
        if peak > 0.99 and np.median((level > 0.999 * peak).mean(axis=1)) > _CLIPPED:
            cause = "clipped by a loud sound; lower the gain"
        elif self._noisy and peak == 0:
            cause = "cut short by digital silence"
        else:
            self._noisy = np.count_nonzero(raw) > raw.size / 2
        if cause and cause != self.cause:
            logger.warning("Leaving out pings that are %s.", cause)
            self.cause = cause
        return bool(cause)
