import os
from itertools import count

import numpy as np
import pytest

from ultrasonic_core.errors import InputError
from ultrasonic_core.odometry import Base, Odometry
from ultrasonic_core.pose import ORIGIN, Pose, mount_pose
from ultrasonic_core.trajectory import read_trajectory


@pytest.mark.parametrize(
    ("settings", "ahead"),
    [
        ({"pitch": 90}, (0, 0, 2)),
        ({"yaw": 90}, (0, 1, 1)),
        ({"x": 0.2, "height": 0.5}, (1.2, 0, 0.5)),
    ],
)
def test_a_mount_points_where_it_says(settings, ahead):
    pose = mount_pose(**settings)
    np.testing.assert_allclose(pose.to_parent(np.array([1.0, 0, 0])), ahead, atol=1e-12)
    np.testing.assert_allclose(pose.from_parent(np.array(ahead)), (1, 0, 0), atol=1e-12)


@pytest.mark.parametrize("settings", [{"height": 100}, {"height": float("nan")}, {"pitch": 120}])
def test_an_impossible_mount_is_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        mount_pose(**settings)


def test_the_base_moves_only_between_rests():
    odometry = Odometry()
    assert odometry.pose(0) == ORIGIN and not odometry.moves(0)
    for step, x in enumerate([0.0] * 10 + list(np.linspace(0, 1, 10)) + [1.0] * 10):
        odometry.add(step * 10**8, mount_pose(height=0, x=x))
    assert [odometry.moves(step * 10**8) for step in (5, 15, 28)] == [False, True, False]


def on_a_circle(t):
    return mount_pose(height=0, x=np.sin(0.6 * t), y=1 - np.cos(0.6 * t), yaw=np.degrees(0.6 * t))


@pytest.mark.parametrize("late", [0, 0.03, 0.09, 0.4])
def test_a_pose_is_carried_to_the_stamp_from_the_past_alone(late):
    live, offline, stamp = Odometry(), Odometry(), round((1 + late) * 1e9)
    for step in range(11):
        live.add(step * 10**8, on_a_circle(step / 10))
        offline.add(step * 10**8, on_a_circle(step / 10))
    offline.add(stamp + 1, ORIGIN)
    assert live.pose(stamp) == offline.pose(stamp)
    np.testing.assert_allclose(live.pose(stamp).position, on_a_circle(1 + late).position, atol=1e-3)
    np.testing.assert_allclose(live.pose(stamp).rotation, on_a_circle(1 + late).rotation, atol=1e-6)
    assert live.pose(round(1.6e9)) is None


def test_a_reset_of_the_odometry_is_not_carried_on():
    odometry = Odometry()
    odometry.add(0, mount_pose(height=0, x=4))
    odometry.add(10**8, ORIGIN)
    assert odometry.pose(15 * 10**7) == ORIGIN


def test_reads_a_tum_file(tmp_path):
    (path := tmp_path / "odom.txt").write_text("\ufeff# t x y z\r\n\r\n1.5\t2 3 0  0 0 1 0\r\n")
    assert read_trajectory(path).pose(2 * 10**9).position == (2, 3, 0)


@pytest.mark.parametrize(
    "line",
    ["2 0 0 0 0 0 1", "2,0,0,0,0,0,0,1", "0 0 0 0 0 0 0 1", "2 0 0 0 0 0 0 0", "2 nan 0 0 0 0 0 1"],
)
def test_a_bad_line_is_named(tmp_path, line):
    (path := tmp_path / "odom.txt").write_text(f"1 0 0 0 0 0 0 1\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        read_trajectory(path)


@pytest.mark.parametrize(("seconds", "metres", "field"), [(1000, 1, "t:"), (1, 1000, "x y z:")])
def test_milliseconds_and_millimetres_are_named(tmp_path, seconds, metres, field):
    lines = (f"{seconds * n / 20} {metres * max(n - 60, 0) / 100} 0 0 0 0 0 1" for n in range(99))
    (path := tmp_path / "odom.txt").write_text("\n".join(lines))
    with pytest.raises(InputError, match=f"{field} .* unit"):
        read_trajectory(path)


def test_recorded_poses_are_read_as_needed_and_forgotten():
    bases = (Base(n * 10**8, Pose((n / 100, 0, 0))) for n in count())
    odometry = Odometry(bases)
    assert odometry.pose(10**12).position == (100, 0, 0)
    assert not odometry.known(10**11) and next(bases).stamp < 1.001e12


def test_the_place_is_unknown_until_recorded_odometry_begins():
    odometry = Odometry([Base(10**9, Pose((10, 20, 0)))])
    assert odometry.pose(9 * 10**8) is None and odometry.pose(10**9).position == (10, 20, 0)


def test_a_last_line_that_a_power_cut_has_ended_is_left_out(tmp_path):
    (path := tmp_path / "odom.txt").write_text("1 2 3 0 0 0 0 1\n1.1 2 3")
    assert read_trajectory(path).pose(10**9).position == (2, 3, 0)


def test_a_pipe_is_refused_and_not_taken_for_empty(tmp_path):
    os.mkfifo(path := tmp_path / "odom.txt")
    with pytest.raises(InputError, match="no pipe"):
        read_trajectory(path)
