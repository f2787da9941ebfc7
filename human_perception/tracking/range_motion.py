"""Motion along range, which is all that one microphone can tell."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ultrasonic_core.detection import local_noise
from ultrasonic_core.echo_memory import EchoMemory
from ultrasonic_core.frame import Frame

_REVERBERATION_SECONDS = 0.06
"""When an emitter starts, each ping holds more late echoes than the last for this long."""
_STILL_AIR = 10 ** (-27 / 10)
_LOUD = 12.0
_CHEST_DEPTH = 0.08


@dataclass(frozen=True, eq=False)
class RangeChange:
    """Per range cell, power over what a still room leaves: since the last ping, and of late.

    `still` is the usual echo's power over the noise. `turn` is the change times the conjugate of
    the last ping's, on the scale of `slow`: its angle is the Doppler shift, wrapped.
    """

    ranges: np.ndarray
    fast: np.ndarray
    slow: np.ndarray
    still: np.ndarray
    turn: np.ndarray

    def nearest(self) -> list[float]:
        """Return the range of the nearest motion, if there is any."""
        smooth = uniform_filter1d(self.slow, 7)
        loud = self.ranges[smooth > max(_LOUD, 0.1 * smooth.max(initial=0))]
        return [float(np.quantile(loud, 0.3)) + _CHEST_DEPTH] if len(loud) else []


class RangeMotion:
    """Compares each frame's echoes with the last one's and with a fading mean."""

    def __init__(self) -> None:
        self._memory = EchoMemory()
        self.reset()

    def reset(self) -> None:
        """Forget the past."""
        self._memory.reset()
        self._heard = 0.0

    def __call__(self, frame: Frame) -> RangeChange | None:
        """Return the change, or `None` after a long gap."""
        profile = frame.rig.profile
        self._heard += profile.period
        if self._heard < _REVERBERATION_SECONDS + profile.period:
            self._memory.reset()
        first = int(np.ceil(profile.range[0] / frame.cell_size))
        if not (past := self._memory(frame, now := frame.echoes[first:])):
            return None
        before, usual = past
        fast, slow, still = np.abs([now - before, now - usual, usual]) ** 2
        noise = local_noise(fast, len(fast), 1)
        floor = noise + _STILL_AIR * maximum_filter1d(still, 9)
        turn = (now - usual) * (before - usual).conj() / floor
        ranges = (first + np.arange(len(now))) * frame.cell_size
        return RangeChange(ranges, fast / floor, slow / floor, still / noise, turn)
