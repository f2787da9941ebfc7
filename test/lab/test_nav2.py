import numpy as np
import pytest
import stopping
from bags import cloud_points
from rigs import ARRAY, room_scene
from ruamel.yaml import YAML

from ultrasonic_core.bag_types import make
from ultrasonic_core.messages import topics
from ultrasonic_lab.cli import main
from ultrasonic_lab.nav2_params import settings
from ultrasonic_lab.stages import Pipeline
from ultrasonic_sim.simulator import Simulator

COSTMAP = """# mine
local_costmap:
  local_costmap:
    ros__parameters:
      plugins: ["lidar", "pad"]
      lidar: {plugin: "nav2_costmap_2d::VoxelLayer", observation_sources: scan}
      pad: {plugin: "nav2_costmap_2d::InflationLayer"}
"""
MONITOR = """collision_monitor:
  ros__parameters:
    polygons: ["Mine"]
    observation_sources: ["laser"]
    Mine: {type: circle}
    laser: {type: scan, topic: scan}
"""


def merge(tmp_path, text, *options):
    (tmp_path / "in.yaml").write_text(text)
    (out := tmp_path / "out.yaml").unlink(missing_ok=True)
    status = main(["nav2", str(tmp_path / "in.yaml"), "--out", str(out), *options])
    assert out.exists() == (status == 0)
    return out.read_text() if status == 0 else None


def test_two_sensors_merge_beside_the_robots_lidar(tmp_path):
    text = merge(tmp_path, merge(tmp_path, COSTMAP + MONITOR), "--namespace", "/r1/rear", "--rear")
    robot = YAML().load(text)
    costmap = robot["local_costmap"]["local_costmap"]["ros__parameters"]
    assert text.startswith("# mine") and costmap["lidar"]["observation_sources"] == "scan"
    assert costmap["plugins"] == ["lidar", "ultrasonic_layer", "r1_rear_layer", "pad"]
    people = costmap["r1_rear_layer"]["people"]
    assert (people["topic"], people["sensor_frame"]) == ("/r1/rear/people_cloud", "r1_rear")
    monitor = robot["collision_monitor"]["ros__parameters"]
    assert monitor["observation_sources"] == ["laser", "ultrasonic_people", "r1_rear_people"]
    assert monitor["polygons"][:3] == ["Mine", "ultrasonic_stop", "ultrasonic_slow"]
    assert monitor["r1_rear_stop"]["sources_names"] == ["r1_rear_people"]
    backing = monitor["r1_rear_stop"]["towards"]
    assert backing["linear_max"] < 0 and np.min(YAML().load(backing["points"])) == -0.9
    assert monitor["Mine"]["sources_names"] == ["laser"]
    assert YAML().load(merge(tmp_path, text)) == robot


def test_humble_gets_a_monitor_of_the_same_zones(tmp_path):
    robot = YAML().load(merge(tmp_path, COSTMAP, "--distro", "humble"))
    humble, jazzy = robot["collision_monitor"]["ros__parameters"], stopping.MONITOR
    assert humble["observation_sources"] == ["ultrasonic_people"]
    for name, shape in (
        ("stop", jazzy["ultrasonic_stop"]["towards"]),
        ("slow", jazzy["ultrasonic_slow"]),
    ):
        corners = np.ravel(YAML().load(shape["points"]))
        np.testing.assert_array_equal(humble[f"ultrasonic_{name}"]["points"], corners)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a: [", "", "not valid YAML"),
        ("a: 2024-13-01", "", "not YAML"),
        ("local_costmap: {local_costmap: {ros__parameters: {plugins: }}}", "", "plugins: must be"),
        ("", "", "no local_costmap"),
        (COSTMAP, "", "try --distro humble"),
        (COSTMAP + MONITOR, "--distro humble", "second monitor"),
        (COSTMAP + MONITOR, "--namespace a:b", "not a ROS name"),
    ],
)
def test_a_file_that_does_not_fit_is_one_line(tmp_path, capsys, text, options, cause):
    assert merge(tmp_path, text, *options.split()) is None
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


class Layer:
    """The marks of Nav2's `ObstacleLayer`: it clears along Bresenham lines, and then marks."""

    def __init__(self, sources):
        layer = settings("jazzy")["local_costmap"]["local_costmap"]["ros__parameters"]
        self._sources = [layer["ultrasonic_layer"][name] for name in sources]
        self.marks = np.zeros((400, 400), bool)

    def update(self, sighting):
        origin = np.array(sighting.sensor.position[:2])
        for source in sorted(self._sources, key=lambda source: source["marking"]):
            points = self._points(source, sighting)
            heights = points[:, 2]
            points = points[
                (heights >= source["min_obstacle_height"])
                & (heights <= source["max_obstacle_height"]),
                :2,
            ]
            if source["clearing"]:
                self._clear(
                    self._cells(origin), self._cells(points), source["raytrace_max_range"] / 0.05
                )
            if source["marking"]:
                near = np.hypot(*(points - origin).T) <= source["obstacle_max_range"]
                self.marks[tuple(self._cells(points[near]).T)] = True

    def _points(self, source, sighting):
        if source["data_type"] == "PointCloud2":
            clouds = topics.PEOPLE_CLOUD, topics.CLEARING_CLOUD
            (topic,) = (each for each in clouds if source["topic"] == f"/ultrasonic/{each.name}")
            return cloud_points(topic.build(make, sighting))
        scan = topics.BEAMFORMER[-1].build(make, sighting.frame)
        ranges = np.where(scan.ranges == np.inf, scan.range_max - 1e-4, scan.ranges)
        rays = np.exp(1j * (scan.angle_min + scan.angle_increment * np.arange(len(ranges))))
        ends = (rays * ranges.clip(0))[ranges >= scan.range_min]
        return sighting.sensor.to_parent(np.column_stack([ends.real, ends.imag, 0 * ends.real]))

    def _cells(self, points):
        return np.floor(points / 0.05).astype(int) + 200

    def _clear(self, start, ends, longest):
        for step in ends - start:
            major = max(np.abs(step).max(), 1)
            count = int(min(1, longest / max(np.hypot(*step), 1)) * major)
            moves = (np.arange(count + 1)[:, None] * np.abs(step) + major // 2) // major
            self.marks[tuple((start + np.sign(step) * moves).T)] = False


def test_a_person_who_walks_through_leaves_no_mark():
    way = [
        {"label": "walking", "seconds": 5, "to": (2.1, -2.8)},
        {"label": "standing", "seconds": 3},
    ]
    robot = {"legs": [{"seconds": 7, "speed": 0.1, "turn": 3}], "vibration": 0.5}
    simulator = Simulator(
        room_scene(7, (2.3, 2.5), acts=way, robot=robot, mount={"pitch": -10}), ARRAY
    )
    shipped, without = Layer(["people", "scan", "all_round"]), Layer(["people", "scan"])
    pipeline, most = Pipeline(), 0
    for ping in simulator.pings():
        pipeline.segmenter.odometry.add(ping.stamp, simulator.odometry(ping.sequence))
        sighting = pipeline(ping)[1]
        if ping.sequence % 4 == 3:
            shipped.update(sighting)
            without.update(sighting)
            most = max(most, shipped.marks.sum())
    assert 25 < most < 400
    assert not shipped.marks.any()
    assert without.marks.any(), "or the all-round clearing is not needed"


@pytest.mark.parametrize(("height", "posture"), [(0.2, "standing"), (1.0, "lying-down")])
def test_the_zones_stop_a_robot_short_of_an_adult(height, posture):
    run = stopping.drive((height, posture, 1_200_002), ahead=3.2)
    assert run.marked > run.stopped and 0.1 < run.stopped < 1.6
