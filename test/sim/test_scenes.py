"""Scene files, random scenes, the robot and the truth."""

import re
from typing import get_args

import numpy as np
import pytest
from rigs import ARRAY, CHIRP, ROOT, changed, decibels

from ultrasonic_core.documents import parse_document, read_document, write_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import LABELS
from ultrasonic_sim.furniture import KINDS
from ultrasonic_sim.motion import perform
from ultrasonic_sim.parts import RADIUS
from ultrasonic_sim.random_scene import SPLITS, Mix, random_scene, split_of
from ultrasonic_sim.robot import Journey
from ultrasonic_sim.scene import Actor, Furniture, Mount, Robot, Scene
from ultrasonic_sim.simulator import Simulator
from ultrasonic_sim.skeleton import JOINTS
from ultrasonic_sim.world import World

QUIET = {"noise": 0, "leak": 0}


def person(x=2.0, y=0.0, label="standing", seconds=1, to=None, **fields):
    return {"at": (x, y), "acts": [{"label": label, "seconds": seconds, "to": to}], **fields}


def simulate(seconds=0.1, profile=ARRAY, vacant=False, **scene):
    return Simulator(Scene(seconds=seconds, **scene), profile, vacant=vacant)


def echo(simulator, index=0):
    ping = simulator.ping(index)
    return ping.samples * ping.scale


def journey(seed=0, **robot):
    return Journey(Robot(**robot), 10, np.random.default_rng(seed))


def test_the_manuals_example_runs():
    (text,) = re.findall(
        r"```yaml\n(.*?)```", (ROOT / "docs/simulator.md").read_text("utf-8"), re.S
    )
    simulator = Simulator(parse_document(Scene, text, "the manual"), ARRAY)
    assert echo(simulator).any()
    labels = [action.label for i in (10, 100) for _, action in simulator.truth(i).in_view()]
    assert labels == ["walking", "hand-waving"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("peple: []", "peple: no such field"),
        ("air: {celsius: .nan}", "air.celsius"),
        ("mount: {pitch: 100}", "pitch: 100 is not from -90 to 90"),
        ("room: {x: [4, -1]}", r"room: give x and y as \[low, high\]"),
        ("room: {x: [1, 4]}", "the robot, at the origin, is outside"),
        ("room: {}\nmount: {height: 3}", "above the ceiling"),
        ("room: {}\nmount: {height: 0}", "above a room's floor"),
        ("room: {}\nmount: {x: -2}", "mount: the sensor is outside"),
        ("room: {}\nfurniture: [{kind: fan, at: [9, 0]}]", r"furniture\[0\].at is outside"),
        ("furniture: [{kind: sofa, at: [1, 0]}]", "'chair', 'table'"),
        ("people: [{at: [1, 0], acts: []}]", r"people\[0\].acts"),
        ("people: [{at: [1, 0], acts: [{label: jump, seconds: 1}]}]", "not one of hand-waving"),
        ("people: [{at: [1, 0], acts: [{label: sitting, seconds: 1, to: [2, 0]}]}]", "to: only"),
        ("hardware: {dead: [16]}", "channels 0 to 15"),
        ("interference: [{kind: tone, level: 1, hertz: 96000}]", "too high"),
        ("interference: [{kind: tone, level: 1, hertz: 60}]", "hertz is 60.*not kHz"),
        ("mount: {height: 800}", "mount: height: 800 is not from 0 to 5"),
        ("people: [{at: [1500, 0], acts: [{label: sitting, seconds: 1}]}]", r"people\[0\].at"),
        ("people: [", "not valid YAML"),
    ],
)
def test_a_bad_scene_is_one_line_that_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause) as error:
        Simulator(parse_document(Scene, f"seconds: 0.1\n{text}", "scene.yaml"), ARRAY).ping(0)
    assert "\n" not in str(error.value)


ODD = {
    "nothing at all": {"hardware": QUIET},
    "a crowd": {"people": [person(1 + i / 8, i % 5 - 2, LABELS[i % 9]) for i in range(20)]},
    "reflectors on the sensor": {"reflectors": [{"at": (0, 0, 1)}, {"at": (0, 0, 1.03)}]},
    "a walk to nowhere": {"people": [person(label="walking", to=(2, 0))]},
    "a person on the sensor": {"people": [person(0, 0)], "room": {}},
    "furniture on the sensor": {"furniture": [{"kind": k, "at": (0, 0)} for k in KINDS]},
    "an instant": {"seconds": 0.002, "people": [person(label="sitting", seconds=0.002)]},
    "just above the floor": {"mount": {"height": 0.01}, "room": {}},
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "profile", [ARRAY, changed(CHIRP, emitter=(0, 0, 0))], ids=["array", "one"]
)
@pytest.mark.parametrize("name", ODD)
def test_odd_scenes_stay_finite(name, profile):
    simulator = simulate(**{"seconds": profile.period} | ODD[name], profile=profile)
    assert np.isfinite(echo(simulator)).all()
    for one in simulator.truth(0).people:
        assert np.isfinite([*one.position, *one.velocity, one.height, one.confidence]).all()


@pytest.fixture(scope="module")
def drawn():
    return [random_scene(seed, ARRAY, Mix(driving=0.5)) for seed in range(200)]


def test_a_scene_is_its_seed_and_survives_its_file(drawn, tmp_path):
    for scene in drawn[:5]:
        write_document(scene, tmp_path / "scene.yaml")
        assert read_document(Scene, tmp_path / "scene.yaml") == scene
        assert random_scene(scene.seed, ARRAY, Mix(driving=0.5)) == scene


def test_random_scenes_fill_their_ranges(drawn):
    actors = [actor for scene in drawn for actor in scene.people]
    for values, low, high in [
        ([scene.mount.height for scene in drawn], 0.15, 1.5),
        ([scene.mount.pitch for scene in drawn], -10, 25),
        ([scene.hardware.offset for scene in drawn], -0.35, 0.35),
        ([scene.hardware.drift for scene in drawn], -100, 100),
        ([actor.stature for actor in actors], 1.05, 1.95),
    ]:
        slack = 0.08 * (high - low)
        assert low <= min(values) < low + slack
        assert high - slack < max(values) <= high
    assert {len(scene.people) for scene in drawn} == {0, 1, 2, 3, 4}
    assert 0.05 < np.mean([actor.stature < 1.5 for actor in actors]) < 0.2
    assert {actor.acts[0].label for actor in actors} == set(LABELS)
    kinds = {item.kind for scene in drawn for item in scene.furniture}
    assert kinds == set(get_args(Furniture.model_fields["kind"].annotation))
    assert 0.4 < np.mean([bool(scene.robot.legs) for scene in drawn]) < 0.6
    assert {len(scene.hardware.dead) for scene in drawn} == {0, 1, 2}
    assert len({source.kind for scene in drawn for source in scene.interference}) == 3


def test_a_single_microphone_stands_still_before_one_person_at_most():
    scenes = [random_scene(seed, CHIRP, Mix(driving=1)) for seed in range(20)]
    assert max(len(scene.people) for scene in scenes) == 1
    assert not any(scene.robot.legs for scene in scenes)


def test_seeds_name_their_split():
    assert [split_of(first) for first in SPLITS.values()] == list(SPLITS)
    assert split_of(SPLITS["test"] - 1) == "validation"


@pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=["burst", "chirp"])
def test_pings_are_the_same_in_any_order(profile):
    scene = random_scene(2, profile, Mix(seconds=40 * profile.period, people=(2,), driving=1))
    forward, jumping = Simulator(scene, profile), Simulator(scene, profile)
    expected = {index: echo(forward, index) for index in (0, 1, 31, 32, 39)}
    for index in (39, 1, 32, 0, 31, 39):
        assert np.array_equal(echo(jumping, index), expected[index])


def test_a_vacant_scene_keeps_all_else():
    scene = random_scene(3, ARRAY, Mix(seconds=0.1, people=(2,)))
    scene = scene.changed(people=[person(1.5), person(1.5, 0.4, "kicking")])
    full, vacant = Simulator(scene, ARRAY), Simulator(scene, ARRAY, vacant=True)
    assert np.array_equal(echo(vacant), echo(Simulator(scene.changed(people=[]), ARRAY)))
    assert vacant.truth(0).people == ()
    # Until the first echo off a person, even the noise is the same.
    change, before = full.recording() - vacant.recording(), round(2 * 0.6 / 343 * 192000)
    assert np.abs(change[:, :before]).max() < 1e-3 * np.abs(change).max()


@pytest.mark.parametrize("stature", [1.2, 1.9])
def test_a_sitter_has_a_seat_that_stays_behind(stature):
    sitter = person(label="sitting", stature=stature)
    motion = perform(Actor(**sitter), 0)
    (seat,), pelvis = motion.seats, motion.at(0.5)[JOINTS["pelvis"]]
    assert seat.at == pytest.approx(pelvis[:2], abs=0.02)
    assert 0.05 < pelvis[2] - seat.size[2] < 0.15
    assert echo(simulate(people=[sitter], hardware=QUIET, vacant=True)).any()
    assert not echo(simulate(people=[person()], hardware=QUIET, vacant=True)).any()


def test_a_chest_breathes_as_deep_and_as_often_as_told():
    scene = Scene(seconds=6, people=[person(breath=0.004, breaths_per_minute=20, restless=0)])
    world = World(scene, 0.1, None, False)
    radii = np.array([world.at(index).parts[:, RADIUS] for index in range(60)])
    chest = radii[:, np.ptp(radii, axis=0).argmax()]
    assert np.ptp(chest) == pytest.approx(0.008, rel=0.01)
    assert np.abs(np.fft.rfft(chest - chest.mean())).argmax() == 2


def test_a_robot_drives_its_arc_and_stops():
    robot = journey(legs=[{"seconds": 6, "speed": 0.5, "turn": 30}])
    radius = 0.5 / np.radians(30)
    quarter, stopped, later = robot.places(np.array([3.0, 8.0, 9.0]))
    assert quarter == pytest.approx((radius, radius, np.pi / 2), abs=0.01)
    assert stopped == pytest.approx((0, 2 * radius, np.pi), abs=0.02)
    assert later == pytest.approx(stopped)
    assert robot.odometry(3).position[:2] == pytest.approx(quarter[:2])


def test_odometry_errs_by_its_slip():
    legs = [{"seconds": 10, "speed": 0.5}]
    counted = [journey(seed, legs=legs, slip=0.02).odometry(4).position[0] for seed in range(60)]
    assert np.mean(counted) == pytest.approx(2, abs=0.02)
    assert np.std(counted) == pytest.approx(0.04, rel=0.3)


def test_the_sensor_shakes_only_while_driving():
    robot, t = journey(legs=[{"seconds": 6, "speed": 0.5}], vibration=2), np.arange(0, 10, 0.004)
    shake = robot.sensor(Mount().pose, t)[0] - robot.places(t) - (0, 0, 1)
    assert np.sqrt(np.sum(shake[t < 5] ** 2, axis=1).mean()) == pytest.approx(0.002, rel=0.15)
    assert np.abs(shake[t > 8]).max() < 1e-6


@pytest.mark.parametrize("mount", [{}, {"height": 0.3, "pitch": 15, "yaw": 20}])
def test_a_mask_lies_where_the_body_projects(mount):
    simulator = simulate(people=[person(3, 0.6, stature=1.8, restless=0)], mount=mount)
    truth = simulator.truth(0)
    (one,), (rows, columns) = truth.people, np.nonzero(truth.mask == 1)
    assert one.position == pytest.approx((3, 0.6, 0.6 * 1.8), abs=0.1)
    assert one.height == pytest.approx(1.8, abs=0.06)
    assert one.confidence > 0.9
    body = np.array([(3, 0.6, 1.8), (3, 0.6, 0), one.position])
    top, bottom, middle = IMAGE_GRID.project(simulator.rig.mount.from_parent(body))
    assert (rows.min(), rows.max()) == pytest.approx((top[1], bottom[1]), abs=2.5)
    assert columns.mean() == pytest.approx(middle[0], abs=2)


def test_a_walkers_truth_follows_their_acts():
    truth = simulate(3, people=[person(3, -1, "walking", 4, (1, 1))]).truth(40)
    assert truth.people[0].position[:2] == pytest.approx((2, 0), abs=0.1)
    assert truth.people[0].velocity[:2] == pytest.approx((-0.5, 0.5), abs=0.15)
    assert truth.actions[0].label == "walking"


def test_the_truth_is_where_odometry_would_put_it():
    def truth(slip):
        robot = {"legs": [{"seconds": 3, "speed": 0.5, "turn": 10}], "slip": slip}
        return simulate(2, robot=robot, people=[person(3)]).truth(39)

    exact, slipping = truth(0), truth(0.3)
    assert np.linalg.norm(exact.people[0].position - slipping.people[0].position) > 0.02
    seen = [each.base.from_parent(each.people[0].position) for each in (exact, slipping)]
    assert seen[0] == pytest.approx(seen[1], abs=1e-6)


def test_the_nearer_body_hides_the_farther():
    near, far = person(1.5), person(3, 0.2)
    both, alone = simulate(people=[near, far]).truth(0), simulate(people=[near]).truth(0)
    assert np.array_equal(both.mask == 1, alone.mask == 1)
    assert both.people[1].confidence < 0.5 < both.people[0].confidence


@pytest.mark.parametrize(
    "scene",
    [
        {"people": [person(3)], "furniture": [{"kind": "pillar", "at": (1, 0), "size": (1, 1, 3)}]},
        {"people": [person(4.5)]},
        {"people": [person(-2)]},
        {"people": [person(1, 2)]},
    ],
    ids=["behind a pillar", "out of range", "behind the sensor", "beside the image"],
)
def test_somebody_unseen_is_listed_but_does_not_count(scene):
    truth = simulate(**scene).truth(0)
    assert len(truth.people) == 1
    assert not truth.mask.any()
    assert not truth.in_view()


@pytest.mark.parametrize("kind", KINDS)
def test_only_carts_doors_and_fans_move_and_no_furniture_is_a_person(kind):
    simulator = simulate(furniture=[{"kind": kind, "at": (2, 0)}], hardware=QUIET)
    first, second = echo(simulator, 0), echo(simulator, 1)
    assert first.any()
    assert (decibels(second - first, first) > -30) == (kind in ("cart", "door", "fan"))
    truth = simulator.truth(0)
    assert truth.people == ()
    assert not truth.mask.any()
