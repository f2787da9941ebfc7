"""What a sensor has heard of late, against which anything that moves stands out."""

import numpy as np

from ultrasonic_core.ping import Emission, follows

_FADING_SECONDS = 0.4
_GAP_SECONDS = 0.25


class EchoMemory:
    """Keeps the last echoes and their fading, coherent mean."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget the past."""
        self._last: Emission | None = None

    def __call__(self, ping: Emission, echoes: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """Take in echoes, and return those before and the usual ones; `None` after a long gap."""
        period, last, self._last = ping.rig.profile.period, self._last, ping
        most = max(round(_GAP_SECONDS / period), 1)
        if not (last and follows(ping, last, most) and ping.rig == last.rig):
            self._before, self._usual, self._count = echoes, echoes, 1
            return None
        past, self._count = (self._before, self._usual), self._count + 1
        rate = np.float32(min(max(period / _FADING_SECONDS, 1 / self._count), 0.5))
        self._before, self._usual = echoes, self._usual + rate * (echoes - self._usual)
        return past
