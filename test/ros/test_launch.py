import importlib.util
import os
import re
import shutil
import signal

import numpy as np
import pytest
import soundfile
from rigs import ARRAY, room_scene

from ultrasonic_core.documents import write_document
from ultrasonic_core.messages import topics
from ultrasonic_core.messages.custom import read_ping
from ultrasonic_core.messages.standard import stamp_of
from ultrasonic_core.messages.transforms import pose_in, read_links
from ultrasonic_lab.cli import main
from ultrasonic_sim.simulator import Simulator

pytestmark = pytest.mark.skipif(
    not (importlib.util.find_spec("launch_ros") and shutil.which("ros2")), reason="needs launch_ros"
)


def launch(graph, name, *arguments):
    command = ["ros2", "launch", "--noninteractive", "ultrasonic_perception", f"{name}.launch.py"]
    return graph.spawn("launch", [*command, *arguments])


def test_the_demo_publishes_every_topic(graph):
    wanted = [topics.ECHO, *topics.BEAMFORMER, *topics.SEGMENTATION, *topics.TRUTH]
    graph.listen([*wanted, topics.ACTION_MARKERS])
    launch(graph, "demo")
    graph.until(lambda: any(message.markers for message in graph.heard["action_markers"]))
    assert all(graph.heard[topic.name] for topic in wanted)
    assert graph.stop("launch") == 0
    assert "person 1 appears" in graph.output("launch")
    assert "Traceback" not in graph.output("launch") and "died" not in graph.output("launch")


def test_a_robots_mount_is_on_tf_and_a_killed_node_comes_back(graph, tmp_path):
    from ultrasonic_core.node import LATCHED

    scene = room_scene(14, at=(1.8, 0), mount={"height": 0.6, "pitch": 10})
    soundfile.write(wav := tmp_path / "a b.wav", Simulator(scene, ARRAY).recording().T, 192000)
    graph.listen([topics.ECHO, topics.PEOPLE], "/r1/front/")
    mount = "height:=0.6", "pitch:=10", "y:=0"
    launch(graph, "robot", f"source:={wav}", *mount, "odom:=none", "namespace:=r1/front")
    people = graph.heard["/r1/front/people"]
    graph.until(lambda: people and people[-1].people)
    graph.listen([topics.STATIC_TF], qos=LATCHED)
    graph.until(lambda: len(graph.heard["/tf_static"]) == 2)
    links = [link for message in graph.heard["/tf_static"] for link in read_links(message)]
    rig = read_ping(graph.heard["/r1/front/echo"][0]).rig
    assert rig.frame_id == "r1_front" and rig.mount == scene.mount.pose
    optical = pose_in("odom", "r1_front_optical", links)
    np.testing.assert_allclose(optical.rotation[:, 2], rig.mount.rotation[:, 0], atol=1e-9)
    np.testing.assert_allclose(optical.position, rig.mount.position, atol=1e-9)

    pid = re.search(r"segmentation-\d\]: process started with pid \[(\d+)", graph.output("launch"))
    os.kill(int(pid[1]), signal.SIGKILL)
    killed = graph.now()
    graph.until(lambda: stamp_of(people[-1]) > killed + 5e8 and people[-1].people)


def test_a_replay_plays_only_inputs_and_ends_with_its_bag(graph, tmp_path):
    write_document(room_scene(2, at=(1.8, 0)), scene := tmp_path / "scene.yaml")
    assert main(["simulate", str(scene), "--out", str(tmp_path / "made")]) == 0
    graph.listen([topics.PEOPLE, *topics.TRUTH, topics.ODOMETRY])
    arguments = f"bag:={tmp_path / 'made/0/bag'}", "one_process:=true", "segmentation_model:=cl-vae"
    process = launch(graph, "replay", *arguments)
    assert graph.told("segmentation", 0).values["segmentation model"].startswith("cl-vae")
    graph.until(lambda: process.poll() is not None)
    assert process.returncode == 0 and graph.heard["people"][-1].people
    assert not graph.heard["truth/people"] and not graph.heard["/odom"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("source:=absent.wav nodes:=driver", "absent.wav: No such file"),
        ("height:=tall", "height: expected a float"),
        ("nodes:=drvier", "nodes: choose from"),
    ],
)
def test_bad_input_fails_the_launch(graph, arguments, cause):
    assert launch(graph, "robot", *arguments.split()).wait(60) == 1
    assert cause in graph.output("launch")
