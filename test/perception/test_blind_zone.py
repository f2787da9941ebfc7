import numpy as np
import pytest

from human_perception.tracking.blind_zone import BlindZone
from human_perception.tracking.footprint import footprint
from ultrasonic_core.people import Person
from ultrasonic_core.pose import mount_pose


def person(x, y=0.0, velocity=(0, 0), height=1.7, id=1):
    place = np.array([x, y, 0.6 * height])
    return Person(id, id, place, np.array([*velocity, 0.0]), np.eye(3), height, 1.0)


def seconds_held(last, then=lambda t: (), robot=lambda t: 0.0):
    zone = BlindZone()
    zone(0, (last,), mount_pose())
    times = np.arange(1, 700) * 0.1
    return 0.1 * sum(bool(zone(t, then(t), mount_pose(x=robot(t)))) for t in times)


@pytest.mark.parametrize(
    ("last", "seconds"),
    [
        (person(0.4), 60),
        (person(0.6, velocity=(-1, 0)), 60),
        (person(1.1, height=0.3), 60),
        (person(0.6, 0.7, velocity=(0, 1)), 1),
        (person(1.3), 1.5),
        (person(2.5), 0),
    ],
    ids=["too near", "coming", "under the view", "passing", "in plain view", "far"],
)
def test_who_is_lost_is_kept_for_as_long_as_they_may_be_in_the_way(last, seconds):
    assert seconds_held(last) == pytest.approx(seconds, abs=0.2)


def test_they_are_let_go_when_seen_again_or_left_behind():
    assert seconds_held(person(0.4), lambda t: (person(1.0, id=2),) * int(t > 2)) < 2.2
    assert seconds_held(person(0.3, 0.7), robot=lambda t: min(t / 2, 5)) < 4.5


@pytest.mark.parametrize(("height", "reach"), [(1.7, 0.25), (0.3, 0.9)])
def test_a_footprint_triggers_a_default_monitor_with_its_very_edge(height, reach):
    x, _, z = footprint(person(2.0, height=height), 0.0).T
    assert np.sum((x < 2.06 - reach) & (z > 0.05) & (z < 0.5)) >= 4
