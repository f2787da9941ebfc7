import numpy as np
import pytest

from ultrasonic_core.errors import InputError
from ultrasonic_core.odometry import Odometry, read_trajectory
from ultrasonic_core.pose import ORIGIN, mount_pose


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


def test_the_base_rests_only_between_moves():
    odometry = Odometry()
    assert odometry.resting_pose(0) == ORIGIN
    for step, x in enumerate([0.0] * 10 + list(np.linspace(0, 1, 10)) + [1.0] * 10):
        odometry.add(step * 10**8, mount_pose(height=0, x=x))
    poses = [odometry.resting_pose(step * 10**8) for step in (5, 15, 28)]
    assert [pose and pose.position[0] for pose in poses] == [0.0, None, 1.0]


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
