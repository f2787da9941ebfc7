import csv
import importlib.util
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from bags import cloud_points
from rigs import ARRAY, open_air, place

from ultrasonic_core.messages import topics
from ultrasonic_core.messages.standard import stamp_of
from ultrasonic_lab.cli import main
from ultrasonic_sim.demo_scene import demo_scene
from ultrasonic_sim.simulator import Simulator

OUTPUTS = [topics.ECHO, *topics.BEAMFORMER, *topics.SEGMENTATION, topics.ACTIONS]
STAGES = ("beamformer", "segmentation", "action")
READY = "echo,frame,sighting,actions"


def everything_arrived(graph, wanted):
    heard = graph.heard
    return all(heard[topic.name] for topic in wanted) and any(m.actions for m in heard["actions"])


def by_stamp(messages):
    return {stamp_of(message): message for message in messages}


def test_separate_nodes_publish_every_topic_about_the_simulated_person(graph):
    from cv_bridge import CvBridge

    graph.listen([*OUTPUTS, *topics.TRUTH])
    graph.start("beamformer", reference_seconds=0.5)
    graph.start("segmentation")
    graph.start("action")
    simulator = graph.start("simulator", seconds=6, wait_for=READY)
    graph.until(lambda: simulator.poll() is not None)
    assert simulator.returncode == 0
    assert everything_arrived(graph, [*OUTPUTS, *topics.TRUTH])

    heard = {
        name: by_stamp(messages) for name, messages in graph.heard.items() if name != "markers"
    }
    assert all(stamps.keys() <= heard["echo"].keys() for stamps in heard.values())
    shared = sorted(set.intersection(*map(set, heard.values())))
    assert len(shared) > 100
    last = {name: messages[shared[-1]] for name, messages in heard.items()}
    true, found = last["truth/people"].people[0], last["people"].people[0]
    assert np.hypot(true.position.x - found.position.x, true.position.y - found.position.y) < 0.25
    assert last["actions"].actions[0].id == found.id
    assert len(cloud_points(last["people_cloud"])) > 4
    assert graph.heard["markers"][-1].markers[0].id == found.id

    image, mask, true_mask, overlay = (
        CvBridge().imgmsg_to_cv2(last[name])
        for name in ("sound_image", "mask", "truth/mask", "overlay")
    )
    assert (image.shape, image.dtype, image.max()) == ((120, 180), np.float32, 1)
    assert overlay.shape == (120, 180, 3)
    assert np.mean(true_mask[mask == found.mask_value] == true.mask_value) > 0.4
    frames = {name: message.header.frame_id for name, message in last.items()}
    assert frames["mask"] == frames["sound_image"] == frames["camera_info"] == "ultrasonic_optical"
    assert (frames["points"], frames["scan"], frames["people"]) == (
        "ultrasonic",
        "ultrasonic",
        "odom",
    )

    for name in STAGES:
        assert graph.stop(name) == 0
        assert "Traceback" not in graph.output(name)


def test_the_pipeline_gives_the_same_people_as_process(graph, tmp_path):
    recording = Simulator(demo_scene(ARRAY).changed(seconds=5), ARRAY).recording(0.03)
    soundfile.write(wav := tmp_path / "room.wav", recording.T, 192000, "PCM_24")
    assert main(["process", str(wav), "--out", str(tmp_path / "out")]) == 0
    with (tmp_path / "out" / "people.csv").open() as file:
        rows = list(csv.DictReader(file))

    graph.listen([topics.SEGMENTATION[0], topics.ACTIONS])
    pipeline = graph.start("pipeline", file=wav, height=1, wait_for="people,actions")
    graph.until(lambda: pipeline.poll() is not None)
    assert pipeline.returncode == 0
    assert len(graph.heard["people"]) == len(graph.heard["actions"]) == 100
    live = [
        (
            str(person.id),
            f"{person.position.x:.3f}",
            {a.id: a.label for a in actions.actions}.get(person.id, ""),
        )
        for people, actions in zip(graph.heard["people"], graph.heard["actions"], strict=True)
        for person in people.people
    ]
    assert rows and live == [(row["id"], row["x"], row["action"]) for row in rows]


def test_one_microphone_gets_people_and_labels_but_no_images(graph):
    graph.listen(OUTPUTS)
    graph.start("pipeline", source="simulator", sensor="chirp30k", wait_for="actions")
    graph.until(lambda: any(message.actions for message in graph.heard["actions"]))
    assert not any(graph.heard[name] for name in ("sound_image", "points", "mask"))
    assert graph.output("pipeline").count("No masks") == 1


def test_a_looping_driver_never_turns_time_back(graph, tmp_path):
    soundfile.write(wav := tmp_path / "a.wav", open_air(ARRAY, pings=4).recording().T, 192000)
    graph.listen([topics.ECHO])
    graph.start("driver", file=wav, loop="true")
    graph.until(lambda: len(graph.heard["echo"]) >= 9)
    assert [message.sequence for message in graph.heard["echo"][:9]] == [0, 1, 2, 3, 5, 6, 7, 8, 10]
    assert (np.diff([stamp_of(message) for message in graph.heard["echo"]]) > 0).all()


def test_a_malformed_ping_is_dropped_and_the_node_lives(graph):
    from ultrasonic_core.node import make, message_class

    graph.listen(topics.BEAMFORMER)
    graph.start("beamformer")
    publisher = graph.node.create_publisher(message_class(topics.ECHO.type), "echo", 10)
    ping = open_air(ARRAY, [place(2, 10)]).ping(0)

    def send():
        publisher.publish(topics.ECHO.build(make, replace(ping, samples=ping.samples[:3])))
        publisher.publish(topics.ECHO.build(make, ping))

    graph.node.create_timer(0.2, send)
    graph.until(lambda: len(graph.heard["points"]) >= 2)
    np.testing.assert_allclose(
        cloud_points(graph.heard["points"][0])[0, :3], place(2, 10), atol=0.05
    )
    assert "Dropped a message on echo" in graph.output("beamformer")


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "parameter file"),
        ({"file": "absent.wav"}, "No such file"),
        ({"file": "silent.wav"}, "no pings"),
        ({"file": "silent.wav", "sensor": "chirp30k"}, "channel count"),
        ({"file": "silent.wav", "height": "tall"}, "parameter height"),
    ],
)
def test_bad_input_stops_the_driver_with_one_line(graph, tmp_path, parameters, cause):
    soundfile.write(tmp_path / "silent.wav", np.zeros((50000, 16)), 192000)
    assert graph.start("driver", **parameters).wait(60) == 1
    (line,) = graph.output("driver").splitlines()
    assert cause in line


@pytest.mark.skipif(
    not (importlib.util.find_spec("launch_ros") and shutil.which("ros2")), reason="needs launch_ros"
)
def test_ros2_launch_publishes_every_topic(graph):
    wanted = [*OUTPUTS, *topics.TRUTH]
    graph.listen(wanted)
    graph.spawn(
        "launch", ["ros2", "launch", "--noninteractive", "ultrasonic_perception", "demo.launch.py"]
    )
    graph.until(lambda: everything_arrived(graph, wanted))
    assert graph.stop("launch") == 0
    assert "person 1 appears" in graph.output("launch")
    assert "Traceback" not in graph.output("launch")


def test_diagnostics_say_when_odometry_stops(graph, tmp_path):
    from ultrasonic_core.node import make, message_class
    from ultrasonic_core.pose import ORIGIN

    soundfile.write(wav := tmp_path / "a.wav", open_air(ARRAY, pings=40).recording().T, 192000)
    graph.listen([topics.Topic("/diagnostics", "diagnostic_msgs/DiagnosticArray", None)])
    publisher = graph.node.create_publisher(message_class(topics.ODOMETRY.type), "/odom", 10)

    def send():
        now = graph.node.get_clock().now().nanoseconds
        publisher.publish(topics.ODOMETRY.build(make, (now, ORIGIN)))

    def said():
        return [message.status[0].message for message in graph.heard["/diagnostics"][-2:]]

    timer = graph.node.create_timer(0.05, send)
    graph.start("pipeline", file=wav, loop="true")
    graph.until(lambda: said() == ["OK", "OK"])
    timer.cancel()
    graph.until(lambda: "odometry has stopped" in said()[-1])
    assert graph.heard["/diagnostics"][-1].status[0].level == b"\x02"
