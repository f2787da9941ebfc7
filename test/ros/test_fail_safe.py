"""A sensor or a node that has failed must never look like an empty room."""

import signal
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from rigs import ARRAY, open_air, room_scene

from ultrasonic_core.messages import topics
from ultrasonic_core.messages.standard import stamp_of
from ultrasonic_core.odometry import Base
from ultrasonic_core.pose import ORIGIN
from ultrasonic_sim.neighbour import pings_beside
from ultrasonic_sim.simulator import Simulator

OK, WARN, ERROR = range(3)
SCAN = topics.BEAMFORMER[-1]
OUTPUTS = [topics.PEOPLE, topics.PEOPLE_CLOUD, topics.CLEARING_CLOUD, topics.ACTIONS, SCAN]


@pytest.fixture(scope="module")
def somebody():
    return list(Simulator(room_scene(4, at=(1.8, 0)), ARRAY).pings())


def without(pings, channels):
    alive = ~np.isin(np.arange(16), channels)
    return [replace(ping, samples=ping.samples * alive[:, None]) for ping in pings]


def until_somebody_is_seen(graph, under=""):
    since, cloud = graph.now(), graph.heard[f"{under}people_cloud"]
    graph.until(lambda: cloud and stamp_of(cloud[-1]) > since and cloud[-1].width > 4)


def assert_stopped(graph, since, names):
    graph.until(lambda: graph.now() > since + 1.4e9)
    assert all(stamp_of(graph.heard[name][-1]) < since + 1e9 for name in names)


def test_each_fault_stops_the_outputs_and_is_named(graph, somebody):
    graph.listen(OUTPUTS)
    sensor, send = graph.sensor(somebody), graph.sender(topics.ODOMETRY)
    graph.start("pipeline", source="none", require_odometry="true")
    graph.told("segmentation", ERROR, "no odometry has arrived")
    assert not graph.heard["people"]
    odometry = graph.node.create_timer(0.05, lambda: send(Base(graph.now(), ORIGIN, "r1/odom")))
    until_somebody_is_seen(graph)
    assert graph.heard["people_cloud"][0].width > 4, "a start must not look like an empty room"
    assert graph.heard["people"][-1].header.frame_id == "r1/odom"
    assert "simulated scenes" in graph.told("segmentation", OK).values["detection training data"]

    faults = [
        ([], "no pings arrive"),
        (list(open_air(ARRAY, pings=20).pings()), "blocked"),
        (without(somebody, range(4, 13)), "half the microphones"),
    ]
    for sensor.pings, words in faults:
        since = graph.now()
        graph.told("beamformer", ERROR, words)
        graph.told("segmentation", ERROR, words)
        assert_stopped(graph, since, [topic.name for topic in OUTPUTS])
        sensor.pings = somebody
        until_somebody_is_seen(graph)

    sensor.pings = without(somebody, [5])
    assert graph.told("beamformer", WARN, "dead microphones").values["dead microphones"] == "5"
    odometry.cancel()
    graph.told("segmentation", ERROR, "odometry has stopped")
    assert_stopped(graph, graph.now() - 0.9e9, ["people", "people_cloud"])


def test_the_driver_names_a_lost_emitter_and_clipping(graph, tmp_path):
    good, rng = open_air(ARRAY, pings=30).recording()[:, :288_000], np.random.default_rng(0)
    stuck = good.copy()
    stuck[3] = 1
    noise = rng.normal(0, 1e-4, good.shape)
    soundfile.write(wav := tmp_path / "a.wav", np.hstack([good, noise, stuck]).T, 192000, "PCM_24")
    graph.start("driver", file=wav, loop="true", wait_for="''")
    assert float(graph.told("driver", OK).values["rate (Hz)"]) > 0
    graph.told("driver", ERROR, "lost sync")
    assert graph.told("driver", WARN, "clip").values["clipping microphones"] == "3"


def test_late_slow_and_killed_nodes(graph, somebody):
    graph.sensor(somebody)
    graph.start("action")
    graph.start("segmentation")
    graph.told("segmentation", ERROR, "no pings arrive")
    beamformer = graph.start("beamformer")
    graph.told("action", OK)
    graph.listen(OUTPUTS)
    until_somebody_is_seen(graph)

    dropped = int(graph.status("beamformer").values["dropped pings"])
    beamformer.send_signal(signal.SIGSTOP)
    paused = graph.now()
    graph.wait(2)
    beamformer.send_signal(signal.SIGCONT)
    resumed = graph.now()
    until_somebody_is_seen(graph)
    assert sum(paused < stamp_of(scan) < resumed for scan in graph.heard["scan"]) <= 12
    assert int(graph.status("beamformer").values["dropped pings"]) >= dropped + 25

    graph.processes["segmentation"].kill()
    killed = graph.now()
    graph.told("action", ERROR, "no pings arrive")
    assert_stopped(graph, killed, ["people_cloud", "actions"])
    graph.heard["people_cloud"].clear()
    graph.start("segmentation")
    until_somebody_is_seen(graph)
    assert graph.heard["people_cloud"][0].width > 4
    graph.until(lambda: stamp_of(graph.heard["actions"][-1]) > killed + 1e9)


def test_two_sensors_keep_apart_and_their_crosstalk_makes_nobody(graph, somebody):
    empty = Simulator(room_scene(4), ARRAY)
    graph.sensor(somebody, "/front/")
    rear = graph.sensor(list(pings_beside(empty, 0.3, 0.12, 0.004)), "/rear/")
    for name in ("front", "rear"):
        graph.listen([topics.PEOPLE, topics.PEOPLE_CLOUD], f"/{name}/")
        graph.start("pipeline", name, source="none")
    until_somebody_is_seen(graph, "/front/")
    graph.told("front/segmentation", OK)
    graph.told("rear/segmentation", WARN, "crosstalk")
    graph.until(lambda: len(graph.heard["/rear/people"]) > 60)
    rear.pings = list(pings_beside(empty, 0.3, 4e-5, 0.006))
    graph.told("rear/segmentation", ERROR, "crosstalk")
    assert not any(message.people for message in graph.heard["/rear/people"])
