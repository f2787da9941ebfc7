"""Describe the motion around each tracked person, step by step."""

from collections import deque

import numpy as np
from scipy.spatial.distance import cdist

from human_perception.tracking.range_motion import RangeChange, RangeMotion
from human_perception.tracking.tracker import within_a_track
from ultrasonic_core.frame import Frame
from ultrasonic_core.people import Person, Sighting

STEP_SECONDS = 0.05
STEPS = 40
"""Steps in a window, which is at most 2 s."""
MIN_STEPS = 12
"""Steps before a person's first window."""
_REACH = 1.1
_RANGE_EDGES = np.linspace(-0.72, 0.96, 29)


def _histogram(values: np.ndarray, low: float, high: float, bins: int) -> np.ndarray:
    index = np.clip((values - low) * (bins / (high - low)), 0, bins - 1).astype(int)
    return np.bincount(index, minlength=bins)


def _context(sighting: Sighting, person: Person) -> list[float]:
    """Return a flag for a filled step, the person's range, speed and bearing, and the mount."""
    x, y, _ = sighting.sensor.from_parent(person.position)
    speed, height = np.hypot(*person.velocity[:2]), sighting.frame.rig.mount.position[2]
    return [1.0, np.hypot(x, y) / 2, speed, abs(np.arctan2(y, x)), height]


def _shape(points: np.ndarray, sighting: Sighting, person: Person) -> np.ndarray:
    """Count the person's points by height, depth, width, and by height against spread."""
    away = person.position[:2] - sighting.sensor.position[:2]
    away /= max(np.hypot(*away), 1e-6)
    offsets = points[:, :2] - person.position[:2]
    depth, width, height = offsets @ away, offsets @ [-away[1], away[0]], points[:, 2]
    ring = np.digitize(np.hypot(depth, width), (0.25, 0.5))
    counts = [_histogram(height, 0, 2.2, 16), _histogram(depth, -0.9, 0.9, 14)]
    counts += [
        _histogram(width, -0.9, 0.9, 12),
        _histogram(ring * 2.2 + np.clip(height, 0, 2.19), 0, 6.6, 21),
    ]
    return np.sqrt(np.concatenate(counts))


def _range_shape(change: RangeChange, sighting: Sighting, person: Person) -> np.ndarray:
    """Average the fast and the slow change in bins of range around the person."""
    distance = np.linalg.norm(person.position - sighting.sensor.position)
    edges = np.searchsorted(change.ranges, distance + _RANGE_EDGES)
    sums = np.pad(np.cumsum([change.fast, change.slow], axis=1), ((0, 0), (1, 0)))
    means = np.diff(sums[:, edges]) / np.maximum(np.diff(edges), 1)
    return np.log10(1 + np.maximum(means, 0)).ravel() / 2


class MotionWindows:
    """Keeps the last `STEPS` steps of features for everybody who is tracked."""

    def __init__(self) -> None:
        self._range_motion = RangeMotion()
        self.reset()

    def reset(self) -> None:
        """Forget everybody."""
        self._steps: dict[int, deque[np.ndarray]] = {}
        self._pings: dict[int, list[np.ndarray]] = {}
        self._before: Frame | None = None
        self._range_motion.reset()

    def __call__(self, sighting: Sighting) -> dict[int, np.ndarray]:
        """Return float32 `(features, STEPS)` by id, for those whose step has just ended.

        The newest step is last, and the steps before a person was found are zero.
        """
        frame = sighting.frame
        if not within_a_track(frame, self._before):
            self.reset()
        self._before = frame
        ids = [person.id for person in sighting.people]
        self._steps = {id: self._steps.get(id, deque(maxlen=STEPS)) for id in ids}
        self._pings = {id: self._pings.get(id, []) for id in ids}
        windows = {}
        for person, shape in zip(sighting.people, self._shapes(sighting), strict=False):
            pings, steps = self._pings[person.id], self._steps[person.id]
            pings.append(np.concatenate([_context(sighting, person), shape]))
            if len(pings) >= round(STEP_SECONDS / frame.rig.profile.period):
                steps.append(np.mean(pings, axis=0))
                pings.clear()
            if not pings and len(steps) >= MIN_STEPS:
                windows[person.id] = np.zeros((len(steps[0]), STEPS), np.float32)
                windows[person.id][:, -len(steps) :] = np.transpose(steps)
        return windows

    def _shapes(self, sighting: Sighting) -> list[np.ndarray]:
        """Return each person's features, or none at all after a gap."""
        frame, people = sighting.frame, sighting.people
        if frame.rig.profile.channels == 1:
            change = self._range_motion(frame)
            return [_range_shape(change, sighting, person) for person in people] if change else []
        if frame.moving is None or not people:
            return []
        points = sighting.sensor.to_parent(frame.moving[:, :3])
        gaps = cdist(points[:, :2], [person.position[:2] for person in people])
        owners = np.where(gaps.min(axis=1) < _REACH, gaps.argmin(axis=1), -1)
        return [_shape(points[owners == i], sighting, person) for i, person in enumerate(people)]
