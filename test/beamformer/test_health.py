from dataclasses import replace

import numpy as np
import pytest
from rigs import ARRAY, CHIRP, Samples, open_air, place, room_scene

from human_perception.segmentation.segmenter import Segmenter
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_core.health import PingMeter, Report
from ultrasonic_core.odometry import Odometry
from ultrasonic_driver.driver import Driver
from ultrasonic_sim.neighbour import pings_beside
from ultrasonic_sim.simulator import Simulator


def listen(pings, odometry=None):
    beamformer, segmenter, report = Beamformer(), Segmenter(odometry=odometry), Report()
    beamformer.image_wanted = beamformer.points_wanted = False
    sightings = [segmenter(beamformer(ping)) for ping in pings]
    beamformer.check(report)
    segmenter.check(report)
    return sightings, report


@pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=["array", "chirp"])
@pytest.mark.parametrize("cover", [(), (place(0.12),)], ids=["soft", "hard"])
def test_a_covered_sensor_stops_within_half_a_second(profile, cover):
    count = round(1 / profile.period)
    room = list(Simulator(room_scene(1), profile).pings())
    covered = list(open_air(profile, cover, 0.05, pings=2 * count, board=0.3).pings())
    sightings, report = listen(room + covered[count:])
    assert all(sightings[:count]) and not any(sightings[3 * count // 2 :])
    assert "blocked" in report.message and report.level == 2
    assert not any(listen(covered)[0][1:])


def test_a_wall_just_ahead_is_no_cover_and_open_space_can_be_allowed():
    assert all(
        listen(Simulator(room_scene(1, room={"x": (-3, 0.35)}, furniture=()), ARRAY).pings())[0]
    )
    beamformer = Beamformer()
    beamformer.open_space = True
    assert not beamformer(open_air(ARRAY).ping(0)).fault


@pytest.mark.parametrize(
    ("longer", "later", "level"),
    [(4e-5, 0.006, 2), (-6e-4, 0.004, 2), (0.01, 0.002, 2), (0.12, 0.004, 1)],
)
def test_a_neighbour_is_named_and_makes_no_ghost_of_a_person(longer, later, level):
    own = Simulator(room_scene(3, at=(1.5, 0)), ARRAY)
    sightings, report = listen(pings_beside(own, 0.3, longer, later))
    assert "crosstalk" in report.message and report.level == level
    assert max(len(sighting.people) for sighting in sightings if sighting) <= 1
    assert level == 2 or sightings[-1].people


def test_somebody_who_sways_before_a_quiet_sensor_is_no_neighbour():
    quiet = {"hardware": {"noise": 2e-5}, "air": {"turbulence": 0.003}}
    sightings, report = listen(
        Simulator(room_scene(10, (1.193, -0.5), seed=25, **quiet), ARRAY).pings()
    )
    assert all(sightings) and report.level == 0


def test_a_robot_that_drives_evenly_at_a_wall_hears_no_neighbour():
    for speed in (0.03, 0.5):
        scene = room_scene(2.5, robot={"legs": [{"seconds": 4, "speed": speed}]})
        simulator, odometry = Simulator(scene, ARRAY), Odometry()
        for index in range(simulator.count):
            odometry.add(simulator.stamp(index), simulator.odometry(index))
        sightings, report = listen(simulator.pings(), odometry)
        assert all(sightings) and report.level == 0


@pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=["array", "chirp"])
def test_a_change_of_sound_speed_keeps_the_tracks(profile):
    simulator = Simulator(room_scene(2.4, at=(1.4, 0), label="hand-waving"), profile)
    driver = Driver(Samples(simulator.recording(0.01)), simulator.rig)

    def warming():
        for ping in driver:
            driver.cutter.sound_speed = 346.0 if ping.stamp > 1.6e9 else ping.rig.sound_speed
            yield ping

    late = listen(warming())[0][round(1.4 / profile.period) :]
    assert late.count(None) <= 1 and late[-1].frame.rig.sound_speed == 346
    assert {tuple(person.id for person in each.people) for each in late if each} == {(1,)}


def test_the_meter_counts_drops_and_notices_silence_and_another_clock():
    meter, ping = PingMeter(), open_air(ARRAY).ping(0)
    assert meter.silent(0)
    for sequence in np.delete(np.arange(60), [7, 8, 30]):
        meter.add(replace(ping, sequence=int(sequence)), sequence * 0.05, 0.03)
    report = meter.report(3.0)
    assert report.level == 0 and not meter.silent(3.3) and meter.silent(3.4)
    assert [report.values[key] for key in ("rate (Hz)", "latency (ms)", "dropped pings")] == [
        "19.0",
        "30",
        "3",
    ]
    meter.add(replace(ping, sequence=0), 9, 1.7e9)
    assert "use_sim_time" in meter.report(9).message
    assert meter.report(9).values["dropped pings"] == "3"
    assert meter.report(9).values["rate (Hz)"] == "20.0"


@pytest.mark.parametrize("dead", [8, 13, 15])
def test_mostly_dead_microphones_that_still_hiss_are_a_fault(dead):
    rng, pings = np.random.default_rng(0), list(Simulator(room_scene(0.3), ARRAY).pings())
    for ping in pings:
        ping.samples[:dead] = rng.integers(-1, 2, ping.samples[:dead].shape)
    sightings, report = listen(pings)
    assert not any(sightings) and "half the microphones" in report.message
