import numpy as np
import pytest
from rigs import ARRAY, changed

from ultrasonic_core.bag_types import make
from ultrasonic_core.frame import Frame
from ultrasonic_core.messages.markers import action_markers, markers
from ultrasonic_core.messages.standard import read_pose
from ultrasonic_core.messages.topics import MARKERS, Builder
from ultrasonic_core.messages.transforms import Link, pose_in, read_links, sensor_links, transforms
from ultrasonic_core.people import Action, Activity, Person, Sighting
from ultrasonic_core.ping import Rig
from ultrasonic_core.pose import Pose, mount_pose


def test_tf_puts_the_optical_frame_at_the_arrays_centre_looking_ahead():
    profile = changed(ARRAY, microphones=np.add(ARRAY.microphones, (0, 0.1, 0)).tolist())
    rig = Rig(profile, mount_pose(height=0.5, yaw=90), frame_id="left")
    links = read_links(transforms(make, 0, sensor_links(rig, "base_link")))
    links.append(Link("base_link", "floor", Pose((0, 0, -0.1))))
    optical = pose_in("floor", "left_optical", links)
    np.testing.assert_allclose(optical.position, (-0.1, 0, 0.6), atol=1e-9)
    np.testing.assert_allclose(optical.rotation.T, [(1, 0, 0), (0, 0, -1), (0, 1, 0)], atol=1e-9)
    assert pose_in("map", "left", links) is None


def test_markers_keep_their_ids_and_show_the_way_and_the_label():
    rig = Rig(ARRAY)
    walker = Person(7, 7, np.array([2, 0, 1.0]), np.array([0, 0.8, 0]), np.eye(3), 1.7, 1.0)
    seen = Sighting(Frame(rig, 5, 0, np.zeros(1), 0.1), rig.mount, (walker,), np.empty((0, 3)))
    shown = markers(make, seen).markers
    activity = Activity(rig, 5, 0, (Action(7, np.eye(9)[4]),))
    shown += action_markers(make, (seen, activity)).markers
    by_space = {marker.ns: marker for marker in shown}
    assert {(marker.id, marker.action) for marker in shown} == {(7, 0)} and len(by_space) == 4
    assert (by_space["name"].text, by_space["action"].text) == ("#7", "walking")
    arrow = by_space["velocity"]
    np.testing.assert_allclose(
        read_pose(arrow.pose).rotation[:, 0] * arrow.scale.x, walker.velocity, atol=1e-9
    )


@pytest.mark.parametrize(
    ("pings", "shown"),
    [(range(6), [0, 2, 4]), ([1, 3, 5], [1, 3, 5]), ([8, 9, 0, 1], [8, 0])],
    ids=["every ping", "a node that skips", "a loop"],
)
def test_markers_come_ten_times_a_second_whichever_pings_arrive(pings, shown):
    build, rig = Builder(make), Rig(ARRAY)
    frames = (Frame(rig, n * 50_000_000, n, np.zeros(1), 0.1) for n in pings)
    seen = (Sighting(frame, rig.mount, (), np.empty((0, 3))) for frame in frames)
    assert [each.frame.sequence for each in seen if build(MARKERS, each)] == shown
