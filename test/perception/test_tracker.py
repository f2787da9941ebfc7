import numpy as np
import pytest

from human_perception.tracking.detector import Detection
from human_perception.tracking.tracker import Tracker

TIMES = np.arange(60) / 10


def at(x, y, probability=0.95):
    return Detection(np.array([x, y, 1.1]), 1.7, probability)


def follow(found):
    tracker = Tracker()
    return [tracker(t, found(t)) for t in TIMES]


def test_two_people_who_cross_keep_their_ids_and_velocities():
    def found(t):
        both = [at(2, t - 3), at(2.3, 3 - t)]
        return both[: 1 if abs(t - 3) < 0.15 else 2]

    people = follow(found)
    assert [(p.id, round(p.velocity[1])) for p in people[10]] == [(1, 1), (2, -1)]
    assert [(p.id, round(p.velocity[1])) for p in people[-1]] == [(1, 1), (2, -1)]


def test_a_track_coasts_through_an_occlusion_with_growing_covariance():
    people = follow(lambda t: [] if 3 < t < 3.35 else [at(2, 0.8 * t)])
    assert {person.id for each in people[10:] for person in each} == {1}
    assert all(people[10:])
    assert people[33][0].position[1] == pytest.approx(0.8 * 3.3, abs=0.15)
    assert people[33][0].covariance[0, 0] > 3 * people[30][0].covariance[0, 0]


def test_somebody_hidden_for_longer_is_withheld_and_comes_back_under_their_id():
    people = follow(lambda t: [] if 2 < t < 3.5 else [at(2, 0)])
    assert not people[33] and [person.id for person in people[-1]] == [1]


def test_somebody_who_has_left_is_dropped_within_a_second():
    people = follow(lambda t: [at(2, 0)] * int(t <= 3))
    assert people[30] and not any(people[40:])


@pytest.mark.parametrize(
    "found", [lambda t: [at(2, 0)] * int(3 <= t < 3.15), lambda t: [at(2, 0, probability=0.3)]]
)
def test_a_brief_or_doubtful_detection_is_nobody(found):
    assert not any(follow(found))
