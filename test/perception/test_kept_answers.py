"""When the answer of a network is used again, and when it must be asked anew."""

from types import SimpleNamespace

import numpy as np
import pytest
from rigs import ARRAY

from human_perception.cloud import TRAITS, Cloud
from human_perception.segmentation.masks import Masks
from human_perception.tracking.detector import Detection
from human_perception.tracking.verifier import Verifier
from ultrasonic_core.frame import Frame
from ultrasonic_core.people import Person, Sighting
from ultrasonic_core.ping import Rig

RIG = Rig(ARRAY)
CLOUD = Cloud(np.empty((0, 3)), np.empty(0), np.empty((0, TRAITS)), RIG.mount, 0.0)


class Counting:
    card = SimpleNamespace(input="points")

    def __init__(self, answer):
        self.answer, self.asked = answer, 0

    def __call__(self, points, context):
        self.asked += len(context)
        return np.array([self.answer] * len(context), np.float32)


@pytest.mark.parametrize(("score", "step", "asked"), [(0.99, 0.1, 2), (0.99, 1, 12), (0.2, 0, 12)])
def test_only_a_sure_verdict_holds_and_only_near_its_place(score, step, asked):
    verifier = Verifier(model := Counting([1 - score, score]))
    for search in range(12):
        (found,) = verifier([Detection(np.array([2, step * (search % 2), 1.0]), 1.7, 0.9)], CLOUD)
        assert (found.probability < 0.6) == (score < 0.5)
    assert model.asked == asked


def test_a_shape_follows_its_person_until_it_is_drawn_anew():
    masks, columns = (
        Masks(model := Counting(np.pad(np.ones((1, 40, 10)), [(0,), (20,), (35,)]))),
        [],
    )
    for ping in range(6):
        place, velocity = np.array([2, 0.05 * ping, 1]), np.array([0, 1, 0])
        frame = Frame(RIG, ping * 50_000_000, ping, np.zeros(1), 0.1)
        person = Person(3, 3, place, velocity, np.eye(3), 1.7, 1.0)
        mask = masks(Sighting(frame, RIG.mount, (person,), np.empty((0, 3))), CLOUD)
        assert np.count_nonzero(mask == 3) == pytest.approx(400 * (2.56 * 45 / 80) ** 2, rel=0.1)
        columns.append(mask.nonzero()[1].mean())
    assert model.asked == 3
    np.testing.assert_allclose(columns, 89.5 - 45 * 0.05 * np.arange(6), atol=0.6)
