"""One person's state: a constant-velocity Kalman filter on the floor plane."""

from collections import deque

import numpy as np

from ultrasonic_core.people import Person

_ACCELERATION = 0.8
"""Spectral density of unforeseen acceleration, in m^2/s^3."""
_SCATTER = 0.16
"""How far the middle of one ping's points lies from the body's, in metres."""
_MEMORY_SECONDS = 1.0
_EVIDENCE_SECONDS = 0.35
_CHEST_DEPTH = 0.08
LYING = 0.6
"""A body whose top is lower than this many metres lies on the floor."""


class Track:
    """Follows the points of one body, in `odom`."""

    def __init__(self, t: float, points: np.ndarray) -> None:
        self.id = 0
        """Zero until there is enough evidence of a person."""
        self.mask_value = 0
        self.born = self.seen = t
        self.confidence = 0.0
        self.height = 0.0
        self._state = np.array([np.median(points[:, :2], axis=0), [0.0, 0.0]])
        self._covariance = np.diag([_SCATTER**2, 0.7**2])
        self._recent: deque[tuple[float, np.ndarray]] = deque()
        self._remember(t, points)

    @property
    def place(self) -> np.ndarray:
        """X and y."""
        return self._state[0]

    @property
    def lying(self) -> bool:
        """Whether the body is spread over the floor."""
        return self.height < LYING

    def predict(self, dt: float) -> None:
        """Move on by `dt` seconds."""
        advance = np.array([[1.0, dt], [0.0, np.exp(-dt / 2)]])
        noise = _ACCELERATION * np.array([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]])
        self._state = advance @ self._state
        self._covariance = advance @ self._covariance @ advance.T + noise

    def update(self, t: float, dt: float, points: np.ndarray) -> None:
        """Take in this ping's `(n, 3)` points, which may be none."""
        self.confidence += (1 - np.exp(-dt / _EVIDENCE_SECONDS)) * (
            bool(len(points)) - self.confidence
        )
        if not len(points):
            return
        variance = (_SCATTER * (2 if self.lying else 1)) ** 2 * (0.5 + 1 / len(points))
        gain = self._covariance[0] / (self._covariance[0, 0] + variance)
        self._state = self._state + np.outer(gain, points[:, :2].mean(axis=0) - self.place)
        self._covariance = self._covariance - np.outer(gain, self._covariance[0])
        self.seen = t
        self._remember(t, points)

    def cloud(self) -> np.ndarray:
        """Return the last second's points, carried along with the body."""
        return np.vstack([points for _, points in self._recent]) + np.append(self.place, 0.0)

    def person(self, sensor: np.ndarray) -> Person:
        """Describe the body. Echoes come from its near side, so its middle lies a little beyond."""
        away = self.place - sensor[:2]
        place = self.place + _CHEST_DEPTH * away / max(float(np.hypot(*away)), 1e-6)
        position = np.append(place, (0.45 if self.lying else 0.66) * self.height)
        covariance = np.diag([self._covariance[0, 0]] * 2 + [0.15**2])
        velocity = np.append(self._state[1], 0.0)
        return Person(
            self.id,
            self.mask_value,
            position,
            velocity,
            covariance,
            self.height,
            float(self.confidence),
        )

    def _remember(self, t: float, points: np.ndarray) -> None:
        self._recent.append((t, points - np.append(self.place, 0.0)))
        while self._recent[0][0] < t - _MEMORY_SECONDS:
            self._recent.popleft()
        heights = np.sort(np.concatenate([points[:, 2] for _, points in self._recent]))
        # The crown of the head mirrors sound upward, so the highest points fall short of it.
        self.height = 1.08 * float(heights[int(0.95 * len(heights))]) + 0.05
