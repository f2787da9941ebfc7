"""Life cycles, parameters, the service and the temperature input."""

import importlib.util
from pathlib import Path

import numpy as np
import pytest
import soundfile
from bags import cloud_points
from rigs import ARRAY, open_air, place, room_scene

from ultrasonic_core.bag import Bag
from ultrasonic_core.messages import topics
from ultrasonic_core.messages.standard import stamp_of
from ultrasonic_sim.simulator import Simulator

CONFIGURE, CLEANUP, ACTIVATE, DEACTIVATE, SHUTDOWN = 1, 2, 3, 4, 7
IMAGE, _, POINTS, _ = topics.BEAMFORMER


def change(graph, node, transition):
    from lifecycle_msgs.msg import Transition
    from lifecycle_msgs.srv import ChangeState

    request = Transition(id=transition)
    return graph.call(ChangeState, f"{node}/change_state", transition=request).success


def set_parameter(graph, node, name, value):
    from rcl_interfaces.srv import SetParameters
    from rclpy.parameter import Parameter

    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return graph.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]


def test_a_manager_steps_a_node_through_its_life(graph):
    from rcl_interfaces.srv import DescribeParameters

    graph.listen([POINTS])
    graph.sensor(list(open_air(ARRAY, [place(2)], pings=4).pings()))
    node = graph.start("beamformer", autostart="false", reference="absent")
    graph.told("beamformer", 1, "unconfigured")
    assert not change(graph, "beamformer", CONFIGURE)
    graph.told("beamformer", 2, "absent: No such file")
    assert (
        "is not from 0 to 60" in set_parameter(graph, "beamformer", "reference_seconds", 99).reason
    )
    assert set_parameter(graph, "beamformer", "reference", "").successful
    assert change(graph, "beamformer", CONFIGURE) and not graph.heard["points"]
    assert change(graph, "beamformer", ACTIVATE)
    graph.until(lambda: graph.heard["points"])

    assert "cleanup" in set_parameter(graph, "beamformer", "reference_seconds", 1).reason
    assert set_parameter(graph, "beamformer", "open_space", True).successful
    names = ["reference_seconds"]
    (described,) = graph.call(
        DescribeParameters, "beamformer/describe_parameters", names=names
    ).descriptors
    assert described.description and described.floating_point_range[0].to_value == 60

    assert change(graph, "beamformer", DEACTIVATE)
    stopped = graph.now()
    assert change(graph, "beamformer", CLEANUP) and change(graph, "beamformer", CONFIGURE)
    assert stamp_of(graph.heard["points"][-1]) < stopped
    assert change(graph, "beamformer", ACTIVATE)
    graph.until(lambda: stamp_of(graph.heard["points"][-1]) > stopped)
    assert change(graph, "beamformer", SHUTDOWN) and node.wait(30) == 0


def test_the_service_saves_a_reference_and_subtracts_it(graph, tmp_path):
    from std_srvs.srv import Trigger

    graph.listen([IMAGE])
    graph.start("beamformer", reference_folder=tmp_path / "maps")
    assert "no usable pings" in graph.call(Trigger, "capture_reference").message
    sensor = graph.sensor(list(open_air(ARRAY, [place(1.5, 25)], 0.3, pings=8).pings()))
    graph.told("beamformer", 0)
    answer = graph.call(Trigger, "capture_reference")
    assert answer.success and len(list(Bag(Path(answer.message)).pings())) == 20

    both = open_air(ARRAY, [place(1.5, 25), place(1.5, -20)], [0.3, 0.1], pings=8)
    sensor.pings, since = list(both.pings()), graph.now()
    graph.until(lambda: stamp_of(graph.heard["sound_image"][-1]) > since + 1e8)
    image = np.frombuffer(graph.heard["sound_image"][-1].data, np.float32).reshape(120, 180)
    assert image.max(axis=0).argmax() > 110


def test_a_temperature_corrects_the_range(graph, tmp_path):
    from sensor_msgs.msg import Temperature

    scene = open_air(ARRAY, [place(3)], 0.3, pings=40).scene.changed(air={"celsius": 0})
    soundfile.write(wav := tmp_path / "a.wav", Simulator(scene, ARRAY).recording().T, 192000)
    graph.listen([POINTS])
    graph.start("pipeline", file=wav, loop="true")
    publisher = graph.node.create_publisher(Temperature, "temperature", 1)

    def distance():
        graph.heard["points"].clear()
        graph.until(lambda: len(graph.heard["points"]) > 5)
        return cloud_points(graph.heard["points"][-1])[0, 0]

    assert distance() > 3.1
    reading = Temperature(temperature=273.15)
    graph.node.create_timer(0.1, lambda: publisher.publish(reading))
    graph.told("driver", 1, "Celsius")
    reading.temperature = 0.0
    assert graph.told("driver", 0).values["temperature (C)"] == "0.0"
    assert distance() == pytest.approx(3, abs=0.03)


@pytest.mark.skipif(not importlib.util.find_spec("tf2_msgs"), reason="needs tf2_msgs")
def test_a_mount_from_tf_reaches_the_pings(graph, tmp_path):
    from ultrasonic_core.messages.custom import read_ping
    from ultrasonic_core.messages.transforms import Link, transforms
    from ultrasonic_core.node import LATCHED
    from ultrasonic_core.pose import mount_pose
    from ultrasonic_core.ros_types import make, message_class

    soundfile.write(wav := tmp_path / "a.wav", open_air(ARRAY, pings=9).recording().T, 192000)
    graph.listen([topics.ECHO])
    graph.start("driver", file=wav, loop="true", mount_from_tf="true")
    graph.told("driver", 2, "does not join base_link and ultrasonic")
    mast, head = mount_pose(height=0.5, yaw=90), mount_pose(height=0.2, x=0.1)
    links = [Link("base_link", "mast", mast), Link("mast", "ultrasonic", head)]
    publisher = graph.node.create_publisher(
        message_class("tf2_msgs/TFMessage"), "/tf_static", LATCHED
    )
    assert not graph.heard["echo"]
    publisher.publish(transforms(make, 0, links))
    graph.until(lambda: graph.heard["echo"])
    mount = read_ping(graph.heard["echo"][0]).rig.mount
    np.testing.assert_allclose(mount.position, (0, 0.1, 0.7), atol=1e-9)


@pytest.mark.skipif(not importlib.util.find_spec("vision_msgs"), reason="needs vision_msgs")
def test_people_come_again_as_detections(graph):
    graph.listen([topics.DETECTIONS])
    graph.sensor(list(Simulator(room_scene(3, at=(1.8, 0.4)), ARRAY).pings()))
    graph.start("pipeline", source="none")
    graph.start("detections")
    graph.until(lambda: any(message.detections for message in graph.heard["detections"][-1:]))
    (found,) = graph.heard["detections"][-1].detections
    centre = found.bbox.center.position
    np.testing.assert_allclose((centre.x, centre.y, found.bbox.size.z), (1.8, 0.4, 1.72), atol=0.3)
    assert found.results[0].hypothesis.class_id == "person" and found.id.isdigit()
