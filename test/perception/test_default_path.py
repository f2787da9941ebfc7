"""What a robot needs of the shipped models, each in a scene made for it."""

from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from rigs import ARRAY, CHIRP, changed, room_scene, square_array

from human_perception.action.recogniser import Recogniser
from human_perception.cloud import CloudMemory
from human_perception.model import ModelChoice
from human_perception.segmentation.segmenter import Segmenter
from human_perception.tracking.detector import Detection
from human_perception.tracking.verifier import Verifier
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.pose import ORIGIN
from ultrasonic_lab.scoring.matching import match_people
from ultrasonic_lab.scoring.measures import instance_ious
from ultrasonic_lab.stages import Pipeline
from ultrasonic_sim.random_hardware import noise_for
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.simulator import Simulator

FURNITURE = [{"kind": "table", "at": (3, 1.8)}, {"kind": "pillar", "at": (3.3, -1.6)}]
DRIVING = {"legs": [{"seconds": 9, "speed": 0.35, "turn": 4}], "vibration": 1, "slip": 0.02}


def somebody(x, y, *acts, **traits):
    acts = [{"label": act, "seconds": 3} if isinstance(act, str) else act for act in acts]
    return {"at": (x, y), "acts": acts} | traits


def run(*people, profile=ARRAY, odometry_until=np.inf, pipeline=None, **fields):
    """Return the truth, the sighting and the activity at each ping."""
    hardware = {"noise": noise_for(profile, 28), "gain_error": 0.5, "phase_error": 3}
    usual = {"seconds": 3, "room": {}, "furniture": FURNITURE, "air": {"turbulence": 0.003}}
    simulator = Simulator(Scene(people=people, hardware=hardware, **usual | fields), profile)
    pipeline, results = pipeline or Pipeline(), []
    for ping in simulator.pings():
        if ping.stamp * 1e-9 < odometry_until:
            pipeline.segmenter.odometry.add(ping.stamp, simulator.odometry(ping.sequence))
        results.append((simulator.truth(ping.sequence), *pipeline(ping)[1:]))
    return results


def ids(results):
    """Return, per ping, the ids found for everybody in view, after checking for false people."""
    found = []
    for truth, sighting, _ in results:
        found.append(tuple(p and p.id for _, _, p in match_people(truth, sighting.people)))
        assert len(sighting.people) <= len(truth.people)
    return found


def test_people_who_overlap_in_the_image_get_their_own_masks():
    truth, sighting, _ = run(somebody(1.5, 0.15, "standing"), somebody(2.6, -0.15, "standing"))[-1]
    (near, _, first), (far, _, second) = match_people(truth, sighting.people)
    assert np.any((truth.mask[:, :-1] == 1) & (truth.mask[:, 1:] == 2))
    assert min(instance_ious(sighting.mask, truth.mask, [1, 2])) > 0.45
    for true, found in ((near, first), (far, second)):
        assert np.median(sighting.mask[truth.mask == true.mask_value]) == found.mask_value


@pytest.mark.parametrize("label", ["standing", "sitting", "lying-down"])
def test_somebody_who_only_breathes_is_found_from_the_start(label):
    results = run(somebody(2.2, 0.3, {"label": label, "seconds": 3, "facing": 120}, restless=0))
    assert set(ids(results[20:])) == {(1,)}


@pytest.mark.parametrize("label", ["standing", "sitting", "lying-down"])
def test_a_held_posture_is_labelled(label):
    results = run(somebody(2.2, 0.3, {"label": label, "seconds": 3, "facing": 120}))
    assert {activity.actions[0].label for _, _, activity in results[40:]} == {label}


def test_somebody_who_stops_sits_and_lies_down_keeps_their_id():
    walk = {"label": "walking", "seconds": 2, "to": (2.3, 0)}
    results = run(somebody(1.6, 1.2, walk, "standing", "sitting", "lying-down"), seconds=11)
    for truth, sighting, _ in results[15:]:
        (found,) = sighting.people
        assert found.id == 1 and np.hypot(*(found.position - truth.people[0].position)[:2]) < 0.5
    assert found.position[2] < 0.3
    assert (
        np.linalg.norm(results[25][1].people[0].velocity - results[25][0].people[0].velocity) < 0.3
    )


def test_somebody_who_has_left_is_gone_within_a_second():
    walk = {"label": "walking", "seconds": 4, "to": (0.2, -2.7)}
    results = run(somebody(2.2, 0.5, walk, "standing"), seconds=5)
    left = max(i for i, (truth, _, _) in enumerate(results) if truth.mask.any())
    assert results[left - 10][1].people
    assert not any(sighting.people for _, sighting, _ in results[left + 20 :])


def test_hard_walls_and_floors_make_no_ghosts():
    hard = {"specular": 0.97, "diffuse": 0.005}
    room = {"x": (-1, 3.2), "y": (-2.5, 1.0), "walls": hard, "floor": hard}
    results = run(somebody(1.6, 0.3, "hand-waving"), room=room, furniture=[], mount={"height": 0.3})
    assert set(ids(results[15:])) == {(1,)}


def test_a_driving_robot_sees_a_still_person_stay_put():
    results = run(somebody(3.0, 0.2, "standing"), robot=DRIVING)
    assert set(ids(results[25:])) == {(1,)}
    assert max(np.linalg.norm(s.people[0].velocity) for _, s, _ in results[25:]) < 0.2


def test_when_odometry_stops_people_are_unknown_and_never_the_room():
    pipeline = Pipeline()
    results = run(robot=DRIVING, odometry_until=1.5, pipeline=pipeline)
    assert all(sighting.people == () for _, sighting, _ in results[:38])
    assert all(sighting is None for _, sighting, _ in results[42:])
    assert pipeline.segmenter.problem == "odometry has stopped"


def test_driving_with_no_odometry_at_all_does_not_fill_the_room():
    assert not any(sighting.people for _, sighting, _ in run(robot=DRIVING, odometry_until=0))


def test_a_microphone_with_a_loose_contact_hides_nobody():
    class Loose(Beamformer):
        def __call__(self, ping):
            ping.samples[5] *= ping.sequence % 2
            return super().__call__(ping)

    results = run(somebody(1.6, 0, "hand-waving"), pipeline=Pipeline(Loose()))
    assert set(ids(results[20:])) == {(1,)}


def test_odometry_on_another_clock_is_no_odometry_at_rest():
    pipeline = Pipeline()
    pipeline.segmenter.odometry.add(1_800_000_000 * 10**9, ORIGIN)
    assert run(seconds=0.2, odometry_until=0, pipeline=pipeline)[-1][1] is None
    assert "ahead" in pipeline.segmenter.problem


def test_one_microphone_on_a_moving_robot_knows_nothing():
    assert run(profile=CHIRP, robot=DRIVING, seconds=1)[-1][1] is None


FORTY = {"pulse": {"kind": "burst", "frequency": 40e3, "cycles": 10}, "band": (35e3, 45e3)}
OTHER_ARRAYS = {
    "14 microphones at 40 kHz": (FORTY | {"microphones": square_array(4, 0.0043)[1:-1]}, 2.2),
    "a row": (FORTY | {"microphones": [(0, 0.004 * (i - 3.5), 0) for i in range(8)]}, 2.2),
    "a long range": (FORTY | {"microphones": square_array(4, 0.0043), "range": (0.3, 7)}, 5.5),
}


@pytest.mark.parametrize("name", OTHER_ARRAYS)
def test_an_array_that_no_model_was_trained_for_gets_people(name):
    fields, distance = OTHER_ARRAYS[name]
    person, room = somebody(distance, 0.4, "hand-waving"), {"x": (-1, 8)}
    results = run(person, profile=changed(ARRAY, **fields), room=room)
    truth, sighting, activity = results[-1]
    assert set(ids(results[25:])) == {(1,)}
    assert sighting.mask is None and activity is None
    assert len(sighting.cloud) > 20
    assert np.hypot(*(sighting.cloud - truth.people[0].position)[:, :2].T).max() < 0.8


def test_a_recording_in_runs_gives_what_it_does_ping_by_ping():
    pings = [*Simulator(Scene(seconds=2.3, people=[somebody(1.6, 0.3, "kicking")]), ARRAY).pings()]
    singly, together = [*map(Pipeline(), pings)], [*Pipeline().over(pings)]
    assert singly[-1][1].people and singly[-1][2].actions
    for (_, seen, done), (_, _, seen_too, done_too) in zip(singly, together, strict=True):
        np.testing.assert_equal(
            [each and astuple(each) for each in (seen, done)],
            [each and astuple(each) for each in (seen_too, done_too)],
        )


def test_the_papers_methods_are_shipped_and_chosen_by_name():
    segmenter = Segmenter(Path("cl-vae"), Odometry())
    results = run(somebody(1.6, 0.3, "standing"), pipeline=Pipeline(Beamformer(), segmenter))
    assert segmenter.model.card.method == "cl-vae" and results[-1][1].mask.any()
    labelling = Pipeline(recogniser=Recogniser(Path("vgg")))
    results = run(somebody(1.2, 0, "kicking"), profile=CHIRP, pipeline=labelling, seconds=2)
    assert labelling.recogniser.model.card.method == "vgg" and results[-1][2].actions


def test_a_folder_of_results_does_not_hide_the_method_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("vgg").mkdir()
    assert ModelChoice("action", Path("vgg")).for_sensor(CHIRP).card.method == "vgg"


def test_the_verifier_only_lowers_and_doubts_a_coat_stand_more_than_a_person():
    driving = {"legs": [{"seconds": 3, "speed": 0.3}], "vibration": 1}
    things = [{"kind": "coat-stand", "at": (2.4, -0.7)}]
    simulator = Simulator(room_scene(2, (2.4, 0.7), robot=driving, furniture=things), ARRAY)
    beamformer, memory = Beamformer(), CloudMemory()
    for ping in simulator.pings():
        memory.add(beamformer(ping), simulator.odometry(ping.sequence) @ ping.rig.mount)
    found = [Detection(np.array([2.4, y, 1.1]), 1.7, 0.7) for y in (0.7, -0.7)]
    verifier = ModelChoice("detection").for_sensor(ARRAY).verifier
    person, stand = (each.probability for each in Verifier(verifier)(found, memory.cloud()))
    assert person == pytest.approx(0.7) and stand < 0.5
