"""Look for people in a sensor's frames: in an array's points, or along one microphone's range."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit

from human_perception.action.ranges import MODEL_STEPS, RangeWindows
from human_perception.cloud import Cloud, CloudMemory, within_a_track
from human_perception.model import Model
from human_perception.point_batch import batched
from human_perception.tracking.detector import (
    FAINTEST,
    GRID,
    Detection,
    bands,
    detections,
    plan_view,
)
from human_perception.tracking.range_motion import RangeMotion
from human_perception.tracking.verifier import Verifier
from ultrasonic_core.frame import Frame
from ultrasonic_core.people import Person
from ultrasonic_core.pose import Pose

_EVERY_SECONDS = 0.09
_FIRST_SECONDS, _FIRST_STEPS = 0.29, 4
_CLOUD_SECONDS = 1.0
_EDGE_SLOPE, _WIDEST_SLOPE = np.tan(np.radians([39, 54]))
"""Where the edge of the view begins, and past where the detector has never seen anybody."""
_CEASED_SECONDS, _CEASED_SHARE = 0.28, 0.07
"""Echoes have ceased if no more than this share of their points, and a stray one, is so young."""
_REACH, _REACH_LYING, _LYING = 0.45, 1.0, 0.7


class PlanSearch:
    """Runs the detector on an array's recent points, about ten times a second."""

    def __init__(self, model: Model) -> None:
        self._model, self._memory, self._searched = model, CloudMemory(), 0.0
        self._verifier = model.verifier and Verifier(model.verifier)
        self.cloud: Cloud

    @property
    def afresh(self) -> bool:
        """Whether the last frame was the first, or could not be joined to those before."""
        return self._memory.seconds == 0

    def __call__(self, frame: Frame, sensor: Pose) -> list[Detection] | None:
        """Take in a frame. `None` means that no search was due."""
        self._memory.add(frame, sensor)
        if self._verifier and self.afresh:
            self._verifier.reset()
        self.cloud, t = self._memory.cloud(), frame.stamp * 1e-9
        if self._memory.seconds < _FIRST_SECONDS or 0 <= t - self._searched < _EVERY_SECONDS:
            return None
        self._searched = t
        far = frame.rig.profile.range[1]
        views = [plan_view(self.cloud, pull) for pull, _, _ in bands(far)]
        found = detections(self._model(*batched(views, GRID)), self.cloud, far)
        found = [each for each in found if not self._gone(each.position, far)]
        return self._verifier(found, self.cloud) if self._verifier else found

    def _gone(self, position: np.ndarray, far: float) -> bool:
        """Say whether echoes have ceased at the edge of the view: old points outlast a person."""
        x, y, _ = self.cloud.ground.from_parent(position)
        if abs(y) < _EDGE_SLOPE * x and np.hypot(x, y) < far - _REACH:
            return False
        if abs(y) > _WIDEST_SLOPE * x:
            return True
        near = np.hypot(*(self.cloud.places - position)[:, :2].T) < 1.5 * _REACH
        ages = self.cloud.ages[near]
        return int(np.count_nonzero(ages < _CEASED_SECONDS)) <= 1 + _CEASED_SHARE * len(ages)

    def points_of(self, people: Sequence[Person]) -> Iterator[np.ndarray]:
        """Yield the last second of each person's points, carried along with them."""
        cloud = self.cloud.newest(_CLOUD_SECONDS)
        for person in people:
            x, y, z = places = cloud.places.T + cloud.ages * person.velocity[:, None]
            reach = _REACH_LYING if person.height < _LYING else _REACH
            own = (x - person.position[0]) ** 2 + (y - person.position[1]) ** 2 < reach**2
            own &= (z > cloud.floor) & (z < cloud.floor + person.height + 0.2)
            yield places.compress(own, axis=1).T


class RangeSearch:
    """Looks for one person, straight ahead of a microphone that stands still.

    Without a `model`, the nearest motion is taken for a person.
    """

    cloud = None

    def __init__(self, model: Model | None) -> None:
        self._model, self._motion, self._windows = model, RangeMotion(), RangeWindows()
        self._before: Frame | None = None
        self.afresh = True

    def __call__(self, frame: Frame, sensor: Pose) -> list[Detection] | None:
        """Take in a frame. `None` means that no search was due."""
        self.afresh, self._before = not within_a_track(frame, self._before), frame
        found = self._ask(self._model, frame) if self._model else self._nearest(frame)
        if found is None:
            return None
        floor = sensor.position[2] - frame.rig.mount.position[2]
        places = [(sensor.to_parent(np.array([distance, 0, 0])), p) for distance, p in found]
        return [Detection(place, place[2] - floor, p) for place, p in places]

    def points_of(self, people: Sequence[Person]) -> Iterator[np.ndarray]:
        """Yield no points: one microphone has none."""
        yield from ()

    def _ask(self, model: Model, frame: Frame) -> list[tuple[float, float]] | None:
        """Return ranges with their probabilities."""
        if not self._windows.listen(frame) or len(self._windows.steps) < _FIRST_STEPS:
            return None
        logit, share = model(self._windows.window()[None, :, -MODEL_STEPS:]).ravel().tolist()
        distance = float(np.interp(share, (0, 1), frame.rig.profile.range))
        return [(distance, float(expit(logit)))] if logit > FAINTEST else []

    def _nearest(self, frame: Frame) -> list[tuple[float, float]] | None:
        if self.afresh:
            self._motion.reset()
        change = self._motion(frame)
        return [(distance, 1.0) for distance in change.nearest()] if change else None
