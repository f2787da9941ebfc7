import csv
from copy import deepcopy
from dataclasses import replace
from threading import Thread

import numpy as np
import pytest
import soundfile
from bags import cloud_points
from rigs import ARRAY, CHIRP, open_air, room_scene

from ultrasonic_core.documents import write_document
from ultrasonic_core.messages import topics
from ultrasonic_core.messages.standard import stamp_of
from ultrasonic_lab.cli import main
from ultrasonic_sim.device import Device
from ultrasonic_sim.emulator import USB, Faults, emulate
from ultrasonic_sim.simulator import Simulator
from ultrasonic_sim.terminal import Terminal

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

    graph.listen([*OUTPUTS, *topics.TRUTH, topics.ODOMETRY])
    graph.start("beamformer", reference_seconds=0.5)
    graph.start("segmentation")
    graph.start("action")
    simulator = graph.start("simulator", seconds=6, wait_for=READY)
    graph.until(lambda: simulator.poll() is not None)
    assert simulator.returncode == 0
    assert everything_arrived(graph, [*OUTPUTS, *topics.TRUTH, topics.ODOMETRY])

    heard = {
        name: by_stamp(messages) for name, messages in graph.heard.items() if name != "markers"
    }
    assert all(stamps.keys() <= heard["echo"].keys() for stamps in heard.values())
    shared = sorted(set.intersection(*map(set, heard.values())))
    assert len(shared) > 80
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


def test_a_looping_replay_gives_the_people_of_process_and_starts_afresh(graph, tmp_path):
    driving = {"legs": [{"seconds": 3, "speed": 0.3, "turn": 8}], "vibration": 1}
    write_document(room_scene(3, at=(2.6, 0.3), robot=driving), scene := tmp_path / "scene.yaml")
    assert main(["simulate", str(scene), "--out", str(tmp_path / "made")]) == 0
    bag = tmp_path / "made/0/bag"
    assert main(["process", str(bag), "--out", str(tmp_path / "out")]) == 0
    with (tmp_path / "out" / "people.csv").open() as file:
        rows = [(float(row["x"]), float(row["y"]), row["action"]) for row in csv.DictReader(file)]

    graph.listen([topics.ECHO, topics.PEOPLE, topics.ACTIONS])
    graph.start("pipeline", file=bag, loop="true", wait_for="people,actions")
    graph.until(lambda: len(graph.heard["actions"]) > 120 and len(graph.heard["echo"]) > 120)
    people, actions = by_stamp(graph.heard["people"]), by_stamp(graph.heard["actions"])
    stamps, ids = [*by_stamp(graph.heard["echo"])], []
    # After a jump in time, the first ping has nothing to be compared with.
    for turn in (stamps[:60], stamps[61:120]):
        found = [
            (person, actions[stamp].actions) for stamp in turn for person in people[stamp].people
        ]
        assert len(found) > 20
        ids.append({person.id for person, _ in found})
    assert not ids[0] & ids[1] and not any(people[stamp].people for stamp in stamps[61:66])
    first = [(p, actions[stamp].actions) for stamp in stamps[:60] for p in people[stamp].people]
    assert [labels[0].label if labels else "" for _, labels in first] == [row[2] for row in rows]
    np.testing.assert_allclose(
        [(p.position.x, p.position.y) for p, _ in first], [row[:2] for row in rows], atol=2e-3
    )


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
    assert [message.sequence for message in graph.heard["echo"][:9]] == [0, 1, 2, 3, 0, 1, 2, 3, 0]
    assert (np.diff([stamp_of(message) for message in graph.heard["echo"]]) > 0).all()


def test_malformed_messages_are_dropped_and_counted_and_the_person_stays(graph):
    from ultrasonic_core.ros_types import make, message_class

    pings = list(Simulator(room_scene(4, at=(1.8, 0)), ARRAY).pings())
    graph.listen([topics.PEOPLE, topics.ECHO, topics.FRAME, topics.SIGHTING])
    graph.sensor(pings)
    pipeline, people = graph.start("pipeline", source="none"), graph.heard["people"]
    graph.until(lambda: any(message.people for message in graph.heard["sighting"][-1:]))
    other = open_air(CHIRP).ping(0)
    faults = {
        topics.ECHO: [
            lambda m: setattr(m, "samples", m.samples[:99]),
            lambda m: setattr(m, "scale", np.nan),
            lambda m: setattr(m.rig, "sound_speed", np.nan),
            lambda m: setattr(m.rig, "profile", "{"),
            lambda m: setattr(m.header.stamp, "sec", 5),
            lambda m: setattr(m.header.stamp, "sec", 2**31 - 1),
            lambda m: topics.ECHO.build(make, replace(other, stamp=graph.now())),
        ],
        topics.FRAME: [
            lambda m: setattr(m, "moving", [np.nan] * 9),
            lambda m: setattr(m, "echoes", m.echoes[:4]),
        ],
        topics.SIGHTING: [lambda m: setattr(m.people[0].position, "x", np.inf)],
    }
    good = {topic: graph.heard[topic.name][-1] for topic in faults}
    for (topic, spoilers), node in zip(faults.items(), STAGES, strict=True):
        publisher = graph.node.create_publisher(message_class(topic.type), topic.name, 10)
        graph.wait(1)
        for spoil in spoilers:
            publisher.publish(spoil(message := deepcopy(good[topic])) or message)
            graph.wait(0.15)
        assert graph.status(node).values["malformed messages"] == str(len(spoilers))
    assert {person.id for message in people for person in message.people} == {1}
    assert people[-1].people and pipeline.poll() is None
    assert "Dropped a message on echo" in graph.output("pipeline")


def test_work_is_done_only_for_topics_with_subscribers(graph):
    graph.sensor(list(Simulator(room_scene(2, at=(1.8, 0)), ARRAY).pings()))
    graph.listen([topics.FRAME])
    pipeline, frames = graph.start("pipeline", source="none"), graph.heard["frame"]
    graph.until(lambda: len(frames) > 20)
    assert not any(frame.image or frame.has_points for frame in frames)
    graph.listen([topics.OVERLAY])
    graph.until(lambda: graph.heard["overlay"] and frames[-1].image)
    assert not frames[-1].has_points and pipeline.poll() is None


def test_a_serial_sensor_comes_through_damage_and_an_unplug(graph, tmp_path):
    device, link = Device(Simulator(room_scene(2), ARRAY), baseband=True), tmp_path / "port"
    graph.listen([topics.ECHO])
    graph.start("driver", device=f"serial:{link}")
    graph.told("driver", 2, "plugged in")
    graph.wait(1)
    faults, sent = Faults(0.03, 0.3, 0.002, 2), []
    pings = emulate(device, Terminal(link, USB["full"]), faults, range(140))
    (thread := Thread(target=sent.extend, args=[pings])).start()
    graph.until(lambda: not thread.is_alive())
    intact = [sequence for sequence, _, whole in sent if whole]
    assert len(graph.heard["echo"]) == len(intact) and 60 < len(intact) < 120
    assert np.diff([stamp_of(message) for message in graph.heard["echo"]]).max() < (1.3 + 2) * 1e9
    assert graph.status("driver").values["reconnections"] == "1"


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "parameter file"),
        ({"file": "absent.wav"}, "No such file"),
        ({"file": "silent.wav"}, "no pings"),
        ({"file": "silent.wav", "sensor": "chirp30k"}, "channel count"),
        ({"file": "silent.wav", "height": "tall"}, "parameter height"),
        ({"file": "silent.wav", "height": 80}, "80 is not from 0 to 5"),
        ({"file": "silent.wav", "heigth": 0.5}, "did you mean height"),
    ],
)
def test_bad_input_stops_the_driver_with_one_line(graph, tmp_path, parameters, cause):
    soundfile.write(tmp_path / "silent.wav", np.zeros((50000, 16)), 192000)
    assert graph.start("driver", **parameters).wait(60) == 1
    (line,) = graph.output("driver").splitlines()
    assert cause in line
