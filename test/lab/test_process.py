import csv
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from bags import cloud_points, read_bag
from PIL import Image
from rigs import ARRAY, RECORDINGS, changed, needs_recordings, open_air, place, polar, square_array

from ultrasonic_core.bag_writer import BagWriter
from ultrasonic_core.messages.standard import stamp_of
from ultrasonic_core.messages.topics import ECHO
from ultrasonic_lab.cli import main
from ultrasonic_sim.demo_scene import demo_scene
from ultrasonic_sim.simulator import Simulator

IMAGING = {"echo", "sound_image", "camera_info", "points", "scan"}
MARKERS = {"markers", "action_markers"}
EVERY = IMAGING | {"mask", "people", "people_cloud", "overlay", "actions", *MARKERS}


def process(*arguments):
    return main(["process", *map(str, arguments)])


def record(path, simulator):
    rate = round(simulator.rig.profile.sample_rate)
    soundfile.write(path, simulator.recording(0.2).T, rate, "PCM_24")
    return path


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """A person who walks in and stands, heard from 0.7 m up, and its results."""
    folder = tmp_path_factory.mktemp("room")
    scene = demo_scene(ARRAY).changed(seconds=5.5, mount={"height": 0.7, "pitch": 6})
    simulator = Simulator(scene, ARRAY)
    wav = record(folder / "<i>room.wav", simulator)
    empty = record(folder / "empty.wav", Simulator(scene.changed(seconds=0.4), ARRAY, vacant=True))
    options = ["--height", 0.7, "--pitch", 6, "--reference", empty]
    assert process(wav, "--out", folder / "out", *options) == 0
    return simulator, wav, empty, folder / "out"


def test_every_topic_has_every_ping_under_its_stamp(room):
    simulator, _, _, out = room
    assert {path.name for path in out.iterdir()} == {"bag", "people.csv", "report.html"}
    assert list((out / "bag").glob("*.mcap"))
    topics = read_bag(out / "bag")
    assert topics.keys() == EVERY
    stamps = [stamp_of(message) for message in topics["echo"]]
    np.testing.assert_allclose(
        np.array(stamps) * 1e-9, 0.2 + 0.05 * np.arange(simulator.count), atol=5e-4
    )
    for name in EVERY - MARKERS:
        assert [stamp_of(message) for message in topics[name]] == stamps
    assert all(len(topics[name]) == len(stamps[::2]) for name in MARKERS)


def test_the_table_follows_the_person(room):
    simulator, _, _, out = room
    with (out / "people.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert ",".join(rows[0]) == "t,id,x,y,z,vx,vy,action,confidence"
    last = [row for row in rows if row["id"] == "1"][-1]
    true = simulator.truth(round((float(last["t"]) - 0.2) / 0.05)).people[0]
    np.testing.assert_allclose([float(last[axis]) for axis in "xy"], true.position[:2], atol=0.2)
    assert "walking" in {row["action"] for row in rows}


def test_the_report_is_self_contained_and_names_stay_text(room):
    page = (room[3] / "report.html").read_text()
    assert "data:image/gif;base64," in page and "http" not in page.split("base64")[0]
    assert "&lt;i&gt;room.wav" in page and "<i>" not in page


def test_a_bag_gives_the_same_people_as_its_recording(room, tmp_path, capsys):
    _, _, empty, out = room
    assert process(out / "bag", "--out", tmp_path, "--reference", empty) == 0
    assert (tmp_path / "people.csv").read_text() == (out / "people.csv").read_text()
    assert process(out / "bag", "--out", tmp_path / "b", "--height", 1) == 1
    assert "--height" in capsys.readouterr().err


def test_a_sensor_without_models_gets_the_rest_and_one_line(tmp_path, capsys):
    profile = changed(ARRAY, name="small", microphones=square_array(3, 0.0027))
    (tmp_path / "small.yaml").write_text(profile.model_dump_json())
    wav = record(tmp_path / "a.wav", open_air(profile, [place(1, 10)], pings=4))
    assert process(wav, "--sensor", tmp_path / "small.yaml", "--out", tmp_path / "out") == 0
    topics = read_bag(tmp_path / "out" / "bag")
    assert topics.keys() >= IMAGING and not topics.keys() & {"mask", "actions"}
    lines = [line for line in "".join(capsys.readouterr()).splitlines() if "no model" in line]
    assert len(lines) == 1 and "No masks or labels" in lines[0] and "small" in lines[0]


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (
            lambda path: soundfile.write(path, np.zeros((9000, 2)), 192000),
            "channel count is 2, not 16",
        ),
        (lambda path: soundfile.write(path, np.zeros((9000, 16)), 48000), "sample rate is 48000"),
        (lambda path: soundfile.write(path, np.zeros((90000, 16)), 192000), "no pings"),
        (lambda path: soundfile.write(path, np.zeros((0, 16)), 192000), "no pings"),
        (lambda path: None, "No such file"),
        (lambda path: path.write_text("not sound"), "not a readable audio file"),
        (lambda path: path.touch(), "not a readable audio file"),
        (lambda path: path.mkdir(), "not a readable bag"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(tmp_path, capsys, write, cause):
    write(tmp_path / "a.wav")
    assert process(tmp_path / "a.wav", "--out", tmp_path / "out") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and "a.wav" in line
    assert not (tmp_path / "out").exists()


def test_a_failure_half_way_leaves_nothing(tmp_path):
    samples = open_air(ARRAY, pings=20).recording().T
    samples[-9000] = np.inf
    soundfile.write(tmp_path / "a.wav", samples, 192000, "FLOAT")
    assert process(tmp_path / "a.wav", "--out", tmp_path / "out") == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", [["process", "any.wav"], ["demo"]])
def test_an_existing_folder_is_never_overwritten(tmp_path, capsys, command):
    (tmp_path / "people.csv").write_text("mine")
    assert main([*command, "--out", str(tmp_path)]) == 1
    assert "already exists" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@needs_recordings
@pytest.mark.parametrize(
    ("name", "expected"), [("array-ahead", (0.38, -1, 1)), ("array-left", (0.24, 28.5, -4.5))]
)
def test_real_array_recordings(tmp_path, name, expected):
    assert (
        process(
            RECORDINGS / f"{name}.wav", "--sensor", RECORDINGS / "array40k.yaml", "--out", tmp_path
        )
        == 0
    )
    (cloud,) = read_bag(tmp_path / "bag")["points"]
    points = cloud_points(cloud)
    distance, *angles = polar(points[points[:, 3].argmax()])
    assert distance == pytest.approx(expected[0], abs=0.05)
    np.testing.assert_allclose(angles, expected[1:], atol=5)
    others = [0.73] if name == "array-ahead" else []
    np.testing.assert_allclose(np.sort(polar(points)[0])[1:], others, atol=0.05)


@needs_recordings
def test_real_phone_recording(tmp_path):
    assert (
        process(
            RECORDINGS / "phone-gesture.wav",
            "--sensor",
            RECORDINGS / "phone20k.yaml",
            "--out",
            tmp_path,
        )
        == 0
    )
    topics = read_bag(tmp_path / "bag")
    stamps = np.array([stamp_of(message) for message in topics["echo"]]) * 1e-9
    assert len(stamps) == 1000
    assert stamps[0] == pytest.approx(0.546, abs=0.001)
    np.testing.assert_allclose(np.diff(stamps) * 48000, 1922, atol=0.2)
    movers = [person.position.x for message in topics["people"] for person in message.people]
    assert len(movers) > 100 and np.median(movers) < 0.5


def test_the_demo_needs_no_torch_and_no_ros(tmp_path):
    loaded = "{'torch', 'rclpy'} & sys.modules.keys()"
    code = f"import sys; from ultrasonic_lab.cli import main; sys.exit(main() or {loaded} or 0)"
    arguments = [sys.executable, "-c", code, "demo", "--out", tmp_path]
    told = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout
    assert "appears" in told and "hand-waving" in told and "is gone" in told
    assert Image.open(tmp_path / "demo.gif").n_frames > 100
    assert read_bag(tmp_path / "bag").keys() == EVERY | {
        "/odom",
        "truth/mask",
        "truth/people",
        "truth/actions",
    }


def test_a_trajectory_on_another_clock_is_refused(room, tmp_path, capsys):
    (tmp_path / "odom.txt").write_text("1700000000 0 0 0 0 0 0 1\n")
    assert process(room[1], "--odom", tmp_path / "odom.txt", "--out", tmp_path / "out") == 1
    assert "same moment" in capsys.readouterr().err


def test_a_gap_and_a_malformed_tail_of_a_bag_are_both_unknown_time(room, tmp_path, capsys):
    with BagWriter(tmp_path / "bag") as bag:
        for ping in map(room[0].ping, [*range(5), *range(10, 20)]):
            kept = replace(ping, scale=np.nan) if ping.sequence >= 15 else ping
            bag.write([ECHO], kept, ping.stamp)
    assert process(tmp_path / "bag", "--out", tmp_path / "out") == 0
    assert "unknown for 0.50 s" in capsys.readouterr().out


def test_a_sensor_that_dies_is_no_empty_room_in_the_report(room, tmp_path, capsys):
    samples, rate = soundfile.read(room[1], frames=2 * 192000)
    samples[rate // 2 :] = np.random.default_rng(0).normal(0, 4e-5, samples[rate // 2 :].shape)
    soundfile.write(tmp_path / "a.wav", samples, rate, "PCM_24")
    assert process(tmp_path / "a.wav", "--out", tmp_path / "out") == 0
    assert "0 tracked; unknown for 1.70 s" in capsys.readouterr().out
    page = (tmp_path / "out" / "report.html").read_text()
    assert "unknown for 1.70 s" in page and "No pings were heard after 0.45 s" in page
