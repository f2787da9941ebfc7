"""A second, closer look at each detection.

The plan view's cells are as wide as a body, so a coat stand or a fan can pass for one. The verifier
reads the points around a detection as the action network does, by height and time.
"""

from dataclasses import replace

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


def surroundings(cloud: Cloud, position: np.ndarray) -> PointBatch:
    """Return the verifier's input."""
    somebody = Person(0, 0, position, np.zeros(3), np.zeros((3, 3)), 0.0, 0.0)
    return history(cloud, somebody, ())


def verified(model: Model, found: list[Detection], cloud: Cloud) -> list[Detection]:
    """Lower the probability of the detections that the verifier doubts. It raises none."""
    near = [d for d in found if np.hypot(*(d.position - cloud.eye.position)[:2]) < SHOWN]
    if not near:
        return found
    scores = model(*batched([surroundings(cloud, each.position) for each in near], GRID))[:, 1]
    logits = logit(np.clip([[each.probability for each in near], scores], 1e-5, 1 - 1e-5))
    joint = dict(zip(near, expit((1 - _WEIGHT, _WEIGHT) @ logits), strict=True))
    return [replace(d, probability=min(d.probability, joint.get(d, 1.0))) for d in found]
