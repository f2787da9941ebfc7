"""`doctor` and `calibrate`."""

import numpy as np
import pytest
import soundfile
from bags import cloud_points, read_bag
from rigs import ARRAY, CHIRP, Samples, degrees_between, open_air, place, room_scene
from scipy.signal import hilbert, resample_poly

from human_perception.model import ModelChoice
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_core.ping import Rig
from ultrasonic_core.profile import load_profile
from ultrasonic_driver.driver import find_pings
from ultrasonic_lab.cli import main
from ultrasonic_sim.simulator import Simulator

ROOM = Simulator(room_scene(0.8, hardware={"phase_error": 8, "gain_error": 1}), ARRAY).recording(
    0.02
)
NOISE = np.random.default_rng(0).normal(size=ROOM.shape)


def write(path, samples, rate=192_000):
    soundfile.write(path, np.clip(samples, -1, 1).T, rate, "PCM_24")
    return str(path)


def scaled(channel, factor):
    return ROOM * np.where(np.arange(16) == channel, factor, 1)[:, None]


def exchanged(*pair):
    order = np.arange(16)
    order[[*pair]] = pair[::-1]
    return ROOM[order]


@pytest.mark.parametrize(
    ("samples", "told"),
    [
        (lambda: ROOM, None),
        (lambda: 1e-4 * NOISE, "check the emitter's power"),
        (lambda: resample_poly(ROOM, 10, 9, axis=1), "the recorder runs at about 2133"),
        (lambda: scaled(9, 0), "Dead channels: 9."),
        (lambda: exchanged(2, 13), "Swapped channels: 2 and 13."),
        (lambda: exchanged(4, 7), "Swapped channels: 4 and 7."),
        (lambda: scaled(6, 300), "Clipping channels: 6."),
        (lambda: ROOM + 1.5e-2 * NOISE, "Poor signal-to-noise"),
    ],
    ids=["sound", "silent", "rate", "dead", "swapped", "mirrored", "clipping", "noisy"],
)
def test_the_doctor_names_the_one_thing_that_is_wrong(tmp_path, capsys, samples, told):
    status = main(["doctor", write(tmp_path / "a.wav", samples()), "--out", str(tmp_path / "out")])
    problems = [line for line in capsys.readouterr().out.splitlines() if "PROBLEM" in line]
    assert (status, len(problems)) == ((1, 1) if told else (0, 0)), problems
    assert not told or told in problems[0]
    assert (tmp_path / "out/doctor.png").read_bytes().startswith(b"\x89PNG")


def test_the_doctor_explains_a_port_that_it_may_not_open(tmp_path, capsys, monkeypatch):
    def forbidden(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("os.open", forbidden)
    assert main(["doctor", f"serial:{tmp_path / 'port'}", "--out", str(tmp_path / "out")]) == 1
    assert "usermod -aG dialout" in capsys.readouterr().out


def faulty(places, seed, profile=ARRAY):
    """Record reflectors through channels that err by up to 3 dB and 25 degrees."""
    rng, count = np.random.default_rng(seed), profile.channels
    errors = 10 ** (rng.uniform(-3, 3, count) / 20) * np.exp(
        1j * np.radians(rng.uniform(-25, 25, count))
    )
    hardware = {"ringing": 4e-4, "detuning": 0.5, "tilt": -5}
    samples = open_air(profile, places, 0.1, pings=12, seed=seed, **hardware).recording(0.01)
    return (hilbert(samples) * errors[:, None]).real, errors


def calibrated(folder, ball, empty, at, *more, rate=192_000):
    """Calibrate into `mine.yaml`, and return the status."""
    ball, empty = write(folder / "a.wav", ball, rate), write(folder / "empty.wav", empty, rate)
    words = ball, "--empty", empty, "--reflector", *at, *more, "--out", folder / "mine.yaml"
    return main(["calibrate", *map(str, words)])


@pytest.mark.parametrize("seed", range(3))
def test_calibration_puts_phases_directions_and_ranges_right(tmp_path, seed):
    samples, errors = faulty([at := place(1.2, 5, -4)], seed)
    assert calibrated(tmp_path, samples, faulty([], seed)[0], at) == 0
    profile = load_profile(tmp_path / "mine.yaml")
    left = np.angle(errors, deg=True) - profile.calibration.phases
    assert (
        np.std(left) < 3 and np.std(20 * np.log10(np.abs(errors)) - profile.calibration.gains) < 0.3
    )
    assert ModelChoice("segmentation").for_sensor(profile)

    places = [place(0.8, -35, 10), place(1.7, 30, 20), place(2.6, -15, -25)]
    *_, ping = find_pings(Samples(faulty(places, seed)[0]), Rig(profile))
    points = Beamformer()(ping).points
    for true in places:
        found = points[np.linalg.norm(points[:, :3] - true, axis=1).argmin(), :3]
        print(
            round(np.std(left), 2),
            degrees_between(found, true),
            np.linalg.norm(found) - np.linalg.norm(true),
        )
        assert degrees_between(found, true) < 0.4
        assert np.linalg.norm(found) == pytest.approx(np.linalg.norm(true), abs=0.01)


def heard(places, strength=0.05, **hardware):
    return open_air(ARRAY, places, strength, pings=12, **hardware).recording(0.01)


def test_ringing_and_the_floor_are_not_taken_for_errors_of_the_microphones(tmp_path, capsys):
    at, floor = place(1.2), place(1.2, 0, -50)
    hardware = {"ringing": 1.2e-3, "detuning": 2, "noise": 2e-5}
    ball = heard([at, floor], **hardware)
    assert calibrated(tmp_path, ball, heard([floor], noise=2e-5), at) == 1
    assert "more than the reflector differs" in capsys.readouterr().err
    assert calibrated(tmp_path, ball, heard([floor], **hardware), at) == 0
    assert np.std(load_profile(tmp_path / "mine.yaml").calibration.phases) < 1


def test_a_faint_echo_calibrates_or_is_called_faint(tmp_path, capsys):
    rng, told = np.random.default_rng(0), set()
    clean = heard([at := place(1.2)]), heard([])
    for noise in 1e-3 * 1.3 ** np.arange(8):
        status = calibrated(tmp_path, *(x + rng.normal(0, noise, x.shape) for x in clean), at)
        told.add(capsys.readouterr().err.partition(" within")[0] if status else "done")
        (tmp_path / "mine.yaml").unlink(missing_ok=True)
    assert told == {"done", "error: no clear echo"}


def test_a_bag_from_before_the_calibration_gains_by_it_too(tmp_path):
    samples, _ = faulty([at := place(1.2, 5, -4), other := place(2.2, -30, 15)], 7)
    mounted = "--height", "0.5", "--out", str(tmp_path / "a")
    assert main(["process", write(tmp_path / "a.wav", samples), *mounted]) == 0
    bag, mine = str(tmp_path / "a/bag"), str(tmp_path / "mine.yaml")
    empty = write(tmp_path / "empty.wav", faulty([other], 7)[0])
    words = "--reflector", *map(str, at), "--empty", empty, "--out", mine
    assert main(["calibrate", bag, *words]) == 0
    assert main(["process", empty, "--out", str(tmp_path / "at-another-height")]) == 0
    words = *words[:5], str(tmp_path / "at-another-height/bag"), "--out", mine + "2"
    assert main(["calibrate", bag, *words]) == 0
    assert main(["process", bag, "--sensor", mine, "--out", str(tmp_path / "b")]) == 0
    points = cloud_points(read_bag(tmp_path / "b/bag")["points"][-1])
    assert np.linalg.norm(points[:, :3] - other, axis=1).min() < 0.02


def test_one_microphone_gets_its_range_offset(tmp_path):
    ball, empty = (faulty(places, 0, CHIRP)[0] for places in ([place(1.03)], []))
    assert calibrated(tmp_path, ball, empty, (1, 0, 0), "--sensor", "chirp30k", rate=96_000) == 0
    assert load_profile(tmp_path / "mine.yaml").calibration.range_offset == pytest.approx(
        0.03, abs=3e-3
    )


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ((2, 0, 0), "no clear echo"),
        ((1.04, 0.6, 0), "comes from azimuth"),
        ((1200, 0, 0), "metres"),
    ],
)
def test_a_reflector_that_is_elsewhere_is_refused(tmp_path, capsys, stated, cause):
    assert calibrated(tmp_path, faulty([place(1.2)], 0)[0], faulty([], 0)[0], stated) == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "mine.yaml").exists()
