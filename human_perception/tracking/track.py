"""One person's state: a Kalman filter of place and velocity on the floor plane."""

import math

import numpy as np

from human_perception.tracking.detector import Detection
from ultrasonic_core.people import Person

_ACCELERATION = 0.7
"""Spectral density of unforeseen acceleration, in m^2/s^3."""
_SLOWING_SECONDS = 1.5
_SCATTER, _FIRST_SPEED = 0.04, 0.7
"""Standard deviations of a sure detection's place, and of a new track's velocity."""
_BIAS = 0.08, 0.1
"""Metres of error that last from one detection to the next: on the floor, and in height."""
_SHAPE_SECONDS = 0.06
EVIDENCE_SECONDS = 0.3


class Track:
    """Follows one body in `odom`. `confidence` is a fading mean of its detections' probability."""

    def __init__(self, t: float, dt: float, found: Detection) -> None:
        self.id = 0
        """Zero until there is enough evidence of a person."""
        self.mask_value = 0
        self.reported = False
        self.seen = t
        self.confidence = _share(dt, EVIDENCE_SECONDS) * found.probability
        self._state = np.array([found.position[:2], np.zeros(2)])
        self._covariance = np.diag([2 * _SCATTER, _FIRST_SPEED]) ** 2
        self._shape = np.array([found.position[2], found.height])

    @property
    def place(self) -> np.ndarray:
        """X and y."""
        return self._state[0]

    def predict(self, dt: float) -> None:
        """Move on by `dt` seconds."""
        advance = np.array([[1.0, dt], [0.0, math.exp(-dt / _SLOWING_SECONDS)]])
        noise = _ACCELERATION * np.array([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]])
        self._state = advance @ self._state
        self._covariance = advance @ self._covariance @ advance.T + noise

    def update(self, t: float, dt: float, found: Detection | None) -> None:
        """Take in the outcome of a search, `dt` seconds after the last."""
        probability = found.probability if found else 0.0
        self.confidence += _share(dt, EVIDENCE_SECONDS) * (probability - self.confidence)
        if found is None:
            return
        gain = self._covariance[0] / (
            self._covariance[0, 0] + (_SCATTER / max(probability, 0.1)) ** 2
        )
        self._state = self._state + np.outer(gain, found.position[:2] - self.place)
        self._covariance = self._covariance - np.outer(gain, self._covariance[0])
        shape = np.array([found.position[2], found.height])
        self._shape += _share(dt, _SHAPE_SECONDS) * (shape - self._shape)
        self.seen = t

    def person(self) -> Person:
        """Describe the body."""
        (z, height), level = self._shape, self._covariance[0, 0] + _BIAS[0] ** 2
        return Person(
            self.id,
            self.mask_value,
            np.append(self.place, z),
            np.append(self._state[1], 0.0),
            np.diag([level, level, _BIAS[1] ** 2]),
            float(height),
            float(self.confidence),
        )


def _share(dt: float, seconds: float) -> float:
    return 1 - math.exp(-dt / seconds)
