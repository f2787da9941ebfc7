"""The emitter's clock, as the converter's clock sees it."""

import numpy as np

MAX_DRIFT = 1e-3
_WANDER = np.diag([1e-3, 1e-4]) ** 2
"""How much the time and the period, in samples, change by themselves from ping to ping."""


class EmitterClock:
    """A Kalman filter over the last ping's arrival and the period, in samples."""

    def __init__(self, arrival: float, period: float) -> None:
        self.arrival, self.period = arrival, period
        self._covariance = np.diag([0.0, (MAX_DRIFT * period) ** 2])

    @property
    def settled(self) -> bool:
        """Whether the period is known well enough to predict a carrier cycle."""
        return bool(self._covariance[1, 1] < 0.25)

    def update(self, arrival: float, variance: float) -> int:
        """Take in a measured arrival; return how many periods have passed."""
        periods = max(round((arrival - self.arrival) / self.period), 1)
        advance = np.array([[1.0, periods], [0.0, 1.0]])
        covariance = advance @ self._covariance @ advance.T + periods * _WANDER
        predicted = self.arrival + periods * self.period
        surprise = arrival - predicted
        # Jitter and dropped samples are real jumps, to be followed at once.
        jumped = surprise**2 > 9 * (covariance[0, 0] + variance)
        if jumped:
            covariance[0, 0] += 100 * surprise**2
        gain = covariance[0] / (covariance[0, 0] + variance)
        self.arrival = float(predicted + gain[0] * surprise)
        self.period += float(gain[1] * surprise)
        self._covariance = covariance - np.outer(gain, covariance[0])
        if jumped:
            self._covariance[1, 1] += min(surprise**2, 1.0) / 100
        return periods
