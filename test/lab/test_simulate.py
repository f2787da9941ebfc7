import csv

import numpy as np
import pytest
import soundfile
from bags import read_bag
from rigs import ARRAY, changed

from ultrasonic_core.bag import Bag
from ultrasonic_core.documents import read_document, write_document
from ultrasonic_core.messages.standard import stamp_of
from ultrasonic_core.people import LABELS
from ultrasonic_core.ping import Rig
from ultrasonic_lab.benchmark import BENCHMARKS, Suite
from ultrasonic_lab.cli import main
from ultrasonic_lab.recording import open_pings
from ultrasonic_sim.library import Clip, write_library
from ultrasonic_sim.motion import perform
from ultrasonic_sim.random_scene import Mix, random_scene
from ultrasonic_sim.scene import Actor, Scene
from ultrasonic_sim.simulator import Simulator

SHORT = ("--seconds", 0.1)
DRIVE = """
seconds: 0.4
mount: {height: 0.7, pitch: -4}
air: {celsius: 30}
robot: {legs: [{seconds: 1, speed: 0.8, turn: 20}], slip: 0.02}
people: [{at: [2, 0], acts: [{label: kicking, seconds: 1}]}]
hardware: {drift: 100, ringing: 0}
"""


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "drive.yaml").write_text(DRIVE)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def library(tmp_path):
    joints = perform(Actor(at=(0, 0), acts=[{"label": "standing", "seconds": 1}]), 0).joints
    (folder := tmp_path / "clips").mkdir()
    write_library(folder, [(Clip(label, label, "ann", "train"), joints) for label in LABELS])
    return folder


def simulate(out, *arguments, jobs=1):
    return main(["simulate", "--out", str(out), "--jobs", str(jobs), *map(str, arguments)])


def contents(folder):
    return {p.relative_to(folder): p.is_dir() or p.read_bytes() for p in folder.rglob("*")}


def names(folder):
    return {path.name for path in folder.iterdir()}


def refusal(capsys):
    (line,) = capsys.readouterr().err.splitlines()
    return line


def test_a_bag_holds_the_seeds_echoes_and_truth(out):
    assert simulate(out, "--seeds", "3-4", "--driving", *SHORT) == 0
    assert names(out) == {"simulation.yaml", "3", "4"}
    assert names(out / "4") == {"bag", "scene.yaml", "sensor.yaml"}
    simulator = Simulator(random_scene(4, ARRAY, Mix(seconds=0.1, driving=1)), ARRAY)
    for read, made in zip(Bag(out / "4/bag").pings(), simulator.pings(), strict=True):
        assert np.array_equal(read.samples, made.samples)
    topics = read_bag(out / "4/bag")
    assert topics.keys() == {"echo", "/odom", "truth/mask", "truth/people", "truth/actions"}
    assert len({tuple(map(stamp_of, messages)) for messages in topics.values()}) == 1


def test_the_bytes_do_not_depend_on_the_jobs(tmp_path):
    for jobs in (1, 2):
        assert simulate(jobs, "--seeds", "0-2", *SHORT, jobs=jobs) == 0
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


@pytest.mark.parametrize("source", [["--driving"], ["--sensor", "chirp30k"], ["drive.yaml"]])
@pytest.mark.parametrize("kind", ["--format=bag", "--format=wav"])
def test_a_scene_replays_from_its_folder(tmp_path, out, source, kind):
    assert simulate(out, "--seeds", 5, kind, *SHORT, *source) == 0
    assert simulate("again", out / "5/scene.yaml", kind, "--sensor", out / "5/sensor.yaml") == 0
    assert contents(out / "5") == contents(tmp_path / "again/5")


def test_clips_need_their_library_and_the_same_one(out, library, capsys):
    assert simulate(out, "--seeds", "0-3", "--motions", library, *SHORT) == 0
    file = next(f for f in sorted(out.glob("*/scene.yaml")) if "clip: " in _set_fields(f))
    assert simulate("again", file) == 1
    assert "give its motion library" in refusal(capsys)
    assert simulate("again", file, "--motions", library) == 0
    assert contents(file.parent) == contents(out.parent / "again" / file.parent.name)
    index = library / "index.csv"
    index.write_text(index.read_text().replace("ann", "bob"))
    assert simulate(out, "--motions", library, *SHORT) == 1
    assert "other settings (motions)" in refusal(capsys)


def _set_fields(file):
    return file.read_text().replace("clip: null", "")


def test_process_agrees_with_a_wavs_tables(tmp_path, out):
    assert simulate(out, "drive.yaml", "--format", "wav") == 0
    assert soundfile.info(out / "0/echo.wav").subtype == "PCM_24"
    options = (out / "0/options.txt").read_text().split()
    assert main(["process", "out/0/echo.wav", "--odom=out/0/odom.txt", "--out=seen", *options]) == 0
    simulator = Simulator(read_document(Scene, out / "0/scene.yaml"), ARRAY)
    rig = next(Bag(tmp_path / "seen/bag").pings()).rig
    assert rig.sound_speed == pytest.approx(simulator.rig.sound_speed)
    assert rig.mount.rotation == pytest.approx(simulator.rig.mount.rotation)
    with (out / "0/truth.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert ",".join(rows[0]) == "t,id,x,y,z,vx,vy,action,confidence"
    assert rows[0]["action"] == "kicking"
    seen = read_bag(tmp_path / "seen/bag")
    for index, (row, echo, odom) in enumerate(zip(rows, seen["echo"], seen["/odom"], strict=True)):
        assert float(row["t"]) == pytest.approx(stamp_of(echo) * 1e-9, abs=1e-5)
        assert odom.pose.pose.position.x == pytest.approx(simulator.odometry(index).position[0])
        assert float(row["x"]) == pytest.approx(2, abs=0.2)


def test_a_wav_keeps_time_for_a_sensor_that_is_not_synchronised_by_ear(tmp_path, out):
    profile = changed(ARRAY, sync="start")
    write_document(profile, tmp_path / "start.yaml")
    assert simulate(out, "--sensor", "start.yaml", "--format", "wav", *SHORT) == 0
    hardware = read_document(Scene, out / "0/scene.yaml").hardware
    assert hardware.drift == hardware.jitter == 0
    pings = open_pings(out / "0/echo.wav", Rig(profile))[0]
    assert [ping.stamp for ping in pings] == [0, 50_000_000]


def test_a_benchmark_is_written_by_suite(out, monkeypatch):
    mix = Mix(seconds=0.05)
    suites = {"array": Suite("array62k", mix, 0), "chirp": Suite("chirp30k", mix, 1000)}
    monkeypatch.setitem(BENCHMARKS, "small", suites)
    assert simulate(out, "--benchmark", "small", "--suite", "chirp", "--scenes", 1) == 0
    assert names(out) == {"simulation.yaml", "chirp"}
    assert simulate(out, "--benchmark", "small", "--scenes", 2) == 0
    for name, suite in suites.items():
        assert names(out / name) == set(map(str, suite.seeds()[:2]))
        seed = suite.seeds()[1]
        assert read_document(Scene, out / f"{name}/{seed}/scene.yaml") == suite.scene(seed)


def test_an_interrupted_run_keeps_whole_scenes_and_resumes(tmp_path, out, monkeypatch, capsys):
    truth = Simulator.truth

    def interrupted(self, index):
        if (self.scene.seed, index) == (1, 1):
            raise KeyboardInterrupt
        return truth(self, index)

    with monkeypatch.context() as patch:
        patch.setattr(Simulator, "truth", interrupted)
        assert simulate(out, "--seeds", "0-2", *SHORT) == 130
    assert names(out) == {"simulation.yaml", "0"}
    (out / ".unfinished-1-killed/scene").mkdir(parents=True)
    written = (out / "0/scene.yaml").stat().st_mtime_ns
    assert simulate(out, "--seeds", "0-2", *SHORT) == 0
    assert "Wrote 2 scenes" in capsys.readouterr().out
    assert (out / "0/scene.yaml").stat().st_mtime_ns == written
    assert simulate("at-once", "--seeds", "0-2", *SHORT) == 0
    assert simulate(out, "--seeds", "0-2", *SHORT, jobs=2) == 0
    assert contents(out) == contents(tmp_path / "at-once")


@pytest.mark.parametrize(
    ("others", "setting"),
    [
        (["--seconds", 0.2], "seconds"),
        (["--format", "wav"], "format"),
        (["--driving", 0.5], "driving"),
        (["--sensor", "chirp30k"], "sensor"),
        (["drive.yaml"], "scene"),
    ],
)
def test_other_settings_are_refused(out, capsys, others, setting):
    assert simulate(out, *SHORT) == 0
    before = contents(out)
    assert simulate(out, "--seeds", 1, *SHORT, *others) == 1
    assert f"other settings ({setting}" in refusal(capsys)
    assert contents(out) == before


@pytest.mark.parametrize("resumed", [False, True])
def test_foreign_files_are_left_alone(out, capsys, resumed):
    assert not resumed or simulate(out, *SHORT) == 0
    (out / "2").mkdir(parents=True)
    (out / "2/notes.txt").write_text("mine")
    before = contents(out)
    assert simulate(out, "--seeds", "0-2", *SHORT) == 1
    assert "never overwritten" in refusal(capsys)
    assert contents(out) == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--seeds 9-3", "rising range"),
        ("--seeds -1", "rising range"),
        ("--seeds 0-99999999999", "at most"),
        ("--seconds 0", "--seconds"),
        ("--seconds nan", "--seconds"),
        ("--driving 2", "share from 0 to 1"),
        ("--driving --sensor chirp30k", "needs an array"),
        ("--format wav --seconds 470", "4 GB"),
        ("--suite fixed", "--suite needs --benchmark"),
        ("--scenes 3", "--scenes needs --benchmark"),
        ("--motions nowhere", "No such file"),
        ("--motions clips --seeds 2000000", "no clips for seeds of `test`"),
        ("--benchmark v0", "not one of v1"),
        ("--benchmark v1 --suite nope", "not one of fixed"),
        ("--benchmark v1 --scenes 9999", "has only"),
        ("--benchmark v1 --sensor array62k", "--sensor is fixed"),
        ("--benchmark v1 --seeds 1", "--seeds is fixed"),
        ("--benchmark v1 drive.yaml", "not both"),
        ("missing.yaml", "No such file"),
        ("drive.yaml --driving", "for random scenes"),
        ("drive.yaml --motions clips", "has no effect"),
        ("drive.yaml --seconds -1", "--seconds"),
        ("crash.yaml", "leaves the room"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(tmp_path, out, library, capsys, arguments, cause):
    (tmp_path / "crash.yaml").write_text(
        "{seconds: 3, room: {}, robot: {legs: [{seconds: 3, speed: 3}]}}"
    )
    assert simulate(out, *arguments.split()) in (1, 2)
    assert cause in refusal(capsys)
    assert not out.exists()
