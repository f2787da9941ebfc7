"""Motion along range, which is all that one microphone can tell."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ultrasonic_core.detection import local_noise
from ultrasonic_core.frame import Frame
from ultrasonic_core.ping import follows

_MEMORY_SECONDS = 0.3
_REVERBERATION_SECONDS = 0.06
"""When an emitter starts, each ping holds more late echoes than the last for this long."""
_STILL_AIR = 10 ** (-27 / 10)
_LOUD = 12.0


@dataclass(frozen=True, eq=False)
class RangeChange:
    """Per range cell, power over what a still room leaves: since the last ping, and of late."""

    ranges: np.ndarray
    fast: np.ndarray
    slow: np.ndarray

    def points(self) -> np.ndarray:
        """Return the front of what moves as a point straight ahead, `(0 or 1, 3)`."""
        smooth = uniform_filter1d(self.slow, 7)
        loud = self.ranges[smooth > max(_LOUD, 0.1 * smooth.max(initial=0))]
        return np.array([[np.quantile(loud, 0.3), 0.0, 0.0]]) if len(loud) else np.empty((0, 3))


class RangeMotion:
    """Compares each frame's echoes with the last one's and with a fading mean."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget the past."""
        self._before: Frame | None = None

    def __call__(self, frame: Frame) -> RangeChange | None:
        """Return the change, or `None` after a gap."""
        before, self._before = self._before, frame
        if not (before and follows(frame, before)):
            self._since = frame.stamp
        if before is None or frame.stamp - self._since < _REVERBERATION_SECONDS * 1e9:
            self._mean = frame.echoes
            return None
        profile = frame.rig.profile
        fast, slow = (
            np.abs(frame.echoes - before.echoes) ** 2,
            np.abs(frame.echoes - self._mean) ** 2,
        )
        rate = min(profile.period / _MEMORY_SECONDS, 1.0)
        self._mean = self._mean + np.float32(rate) * (frame.echoes - self._mean)
        ranges = np.arange(len(fast)) * frame.cell_size
        gate = ranges >= profile.range[0]
        floor = local_noise(fast[gate], len(fast), 1)
        floor = floor + _STILL_AIR * maximum_filter1d(np.abs(self._mean) ** 2, 9)[gate]
        return RangeChange(ranges[gate], fast[gate] / floor, slow[gate] / floor)
