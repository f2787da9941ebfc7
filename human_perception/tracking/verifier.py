"""A second, closer look at each detection.

The plan view's cells are as wide as a body, so a coat stand or a fan can pass for one. The verifier
reads the points around a detection as the action network does, by height and time.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from human_perception.action.points import GRID, history
from human_perception.cloud import Cloud
from human_perception.model import Model
from human_perception.point_batch import PointBatch, batched
from human_perception.tracking.detector import SHOWN, Detection
from ultrasonic_core.people import Person

_WEIGHT = 0.6
"""The verifier's share of the joint logit."""
_SURE, _HOLDS, _STEP = 0.8, 6, 0.25
"""A score over the first holds for that many searches, while the detection moves by fewer metres
from each to the next. A doubt never holds, so nobody is found later for it."""


def surroundings(cloud: Cloud, position: np.ndarray) -> PointBatch:
    """Return the verifier's input."""
    somebody = Person(0, 0, position, np.zeros(3), np.zeros((3, 3)), 0.0, 0.0)
    return history(cloud, somebody, ())


@dataclass(frozen=True)
class _Verdict:
    score: float
    searches: int = 1


class Verifier:
    """Lowers the probability of the detections that its model doubts. It raises none."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.reset()

    def reset(self) -> None:
        """Forget the searches before."""
        self._verdicts: dict[Detection, _Verdict] = {}

    def __call__(self, found: list[Detection], cloud: Cloud) -> list[Detection]:
        """Take in the next search's detections."""
        near = [d for d in found if math.dist(d.position[:2], cloud.eye.position[:2]) < SHOWN]
        self._verdicts = {
            each: _Verdict(verdict.score, verdict.searches + 1)
            for before, verdict in self._verdicts.items()
            if verdict.score > _SURE and verdict.searches < _HOLDS
            for each in near
            if math.dist(each.position[:2], before.position[:2]) < _STEP
        }
        if asked := [each for each in near if each not in self._verdicts]:
            batch = batched([surroundings(cloud, each.position) for each in asked], GRID)
            scores = self._model(*batch)[:, 1].tolist()
            self._verdicts.update(zip(asked, map(_Verdict, scores), strict=True))
        return [
            _weighed(each, self._verdicts[each].score) if each in near else each for each in found
        ]


def _weighed(found: Detection, score: float) -> Detection:
    own, second = (logit(min(max(each, 1e-5), 1 - 1e-5)) for each in (found.probability, score))
    joint = expit((1 - _WEIGHT) * own + _WEIGHT * second)
    return replace(found, probability=joint) if joint < found.probability else found
