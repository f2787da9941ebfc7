from functools import cache

import numpy as np
import pytest
from rigs import ARRAY, CHIRP, changed, square_array

from human_perception.model import SHIPPED, Model, ModelChoice
from human_perception.segmentation.segmenter import Segmenter
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_core.errors import InputError
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.people import LABELS
from ultrasonic_core.pose import mount_pose
from ultrasonic_lab.scoring.measures import mean_iou
from ultrasonic_lab.stages import Pipeline
from ultrasonic_sim.demo_scene import EMPTY_SECONDS, demo_scene
from ultrasonic_sim.random_scene import Mix, random_scene
from ultrasonic_sim.simulator import Simulator


@cache
def demo(profile):
    simulator = Simulator(demo_scene(profile), profile)
    pipeline = Pipeline(Beamformer(reference_seconds=EMPTY_SECONDS))
    return [(simulator.truth(ping.sequence), *pipeline(ping)) for ping in simulator.pings()]


def nearest(person, sighting):
    gaps = [np.hypot(*(found.position - person.position)[:2]) for found in sighting.people]
    return sighting.people[np.argmin(gaps)] if gaps and min(gaps) < 0.5 else None


def test_each_person_is_followed_under_one_id():
    found = {1: [], 2: []}
    for truth, _, sighting, _ in demo(ARRAY):
        for person, _ in truth.in_view():
            found[person.id].append(nearest(person, sighting))
    for people in found.values():
        ids = [person.id for person in people if person]
        assert len(ids) > 0.8 * len(people)
        assert np.bincount(ids).max() > 0.9 * len(ids)
    assert demo(ARRAY)[5][2].people == () == demo(ARRAY)[-1][2].people


def test_masks_cover_people_and_carry_their_values():
    masks, true = zip(*((s.mask, truth.mask) for truth, _, s, _ in demo(ARRAY)), strict=True)
    assert mean_iou(np.array(masks), np.array(true)) > 0.25
    for _, _, sighting, _ in demo(ARRAY):
        assert set(np.unique(sighting.mask)) <= {0, *(p.mask_value for p in sighting.people)}


@pytest.mark.parametrize(("profile", "share"), [(ARRAY, 0.6), (CHIRP, 0.4)], ids=["array", "chirp"])
def test_labels_are_mostly_right(profile, share):
    right = []
    for truth, _, sighting, activity in demo(profile):
        labels = {action.id: action.label for action in activity.actions}
        assert labels.keys() <= {person.id for person in sighting.people}
        assert all(abs(action.scores.sum() - 1) < 1e-4 for action in activity.actions)
        for person, action in truth.in_view():
            found = nearest(person, sighting)
            right.append(found is not None and labels.get(found.id) == action.label)
    assert np.mean(right) > share


@pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=["array", "chirp"])
@pytest.mark.parametrize("seed", range(4))
def test_an_empty_room_has_no_people_masks_or_labels(profile, seed):
    pipeline = Pipeline()
    for ping in Simulator(random_scene(seed, profile, Mix(people=(0,))), profile).pings():
        _, sighting, activity = pipeline(ping)
        assert sighting.people == () == activity.actions
        assert sighting.mask is None or not sighting.mask.any()


def test_a_short_gap_keeps_ids_and_a_loop_does_not():
    frames, segmenter = [result[1] for result in demo(ARRAY)], Segmenter()

    def ids(stretch):
        return {person.id for person in [segmenter(frame) for frame in stretch][-1].people}

    before = ids(frames[160:200])
    assert len(before) == 2
    assert ids(frames[206:210]) == before
    assert ids(frames[160:161]) == set()
    assert len(ids(frames[161:200]) - before) == 2


def test_people_are_placed_in_odom():
    frames, parked = [result[1] for result in demo(ARRAY)][100:130], Odometry()
    for frame in frames:
        parked.add(frame.stamp, mount_pose(height=0, x=4, y=1, yaw=90))
    plain, moved = ([*map(Segmenter(None, each), frames)][-1] for each in (None, parked))
    x, y, z = plain.people[0].position
    np.testing.assert_allclose(moved.people[0].position, (4 - y, 1 + x, z), atol=0.02)


def test_shipped_models_are_small_and_whole():
    assert sum(path.stat().st_size for path in SHIPPED.glob("*/*")) < 15e6
    for folder in SHIPPED.iterdir():
        card = Model(folder).card
        assert card.classes in (LABELS, ("person",))
        assert card.scores and all(name.startswith("simulated") for name in card.scores)
        assert (folder / "weights.safetensors").is_file()


def test_a_model_fits_a_sensor_within_its_tolerance_only():
    near = changed(ARRAY, name="mine", microphones=square_array(4, 0.0033)[::-1], sample_rate=250e3)
    far = changed(ARRAY, period=0.1)
    model = ModelChoice("action").for_sensor(near)
    assert model.card.sensor == ARRAY
    assert ModelChoice("action").for_sensor(far) is None
    with pytest.raises(InputError, match="period"):
        ModelChoice("action", model.folder).for_sensor(far)
    with pytest.raises(InputError, match="not for segmentation"):
        ModelChoice("segmentation", model.folder)
