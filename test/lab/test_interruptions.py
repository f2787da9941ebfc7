"""Ctrl-C, a kill and a full disk leave nothing that passes for whole, and lose nothing finished."""

import resource
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest
import soundfile
from labelled import run
from rigs import ARRAY, open_air

from human_perception.model import Model
from ultrasonic_core.errors import InputError
from ultrasonic_lab.output_folder import output_folder

MAIN = "import sys; from ultrasonic_lab.cli import main; sys.exit(main())"


def started(*words, most_bytes=resource.RLIM_INFINITY):
    def prepare():
        # A shell's background job inherits a deafness to Ctrl-C.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    return subprocess.Popen(
        [sys.executable, "-c", MAIN, *map(str, words)],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=prepare,
    )


def stopped_once(process, folder, pattern, how):
    """Send a signal when a file shows, and return what every process of the run has said."""
    while not any(folder.glob(pattern)):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    process.send_signal(how)
    return process.communicate(timeout=60)[1]


@pytest.fixture(scope="module")
def wav(tmp_path_factory):
    path = tmp_path_factory.mktemp("heard") / "a.wav"
    soundfile.write(path, open_air(ARRAY, pings=30).recording().T, 192000)
    return path


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_process_leaves_no_results_and_runs_again(wav, tmp_path, how):
    words = "process", wav, "--out", (out := tmp_path / "out")
    said = stopped_once(started(*words), out, "*/people.csv", how)
    assert "Traceback" not in said
    assert [p.name for p in out.glob("*")] == ["ultrasonic-unfinished"] * (how == signal.SIGKILL)
    assert run(*words) == 0
    assert {path.name for path in out.iterdir()} == {"bag", "people.csv", "report.html"}


@pytest.mark.parametrize("command", ["process", "simulate"])
def test_a_full_disk_is_one_line_and_leaves_nothing(wav, tmp_path, command):
    words = [wav] if command == "process" else ["--seconds", 1.5]
    process = started(command, *words, "--out", tmp_path / "out", most_bytes=2_000_000)
    assert process.communicate()[1].splitlines()[-1].endswith("File too large")
    assert process.returncode == 1 and not any(tmp_path.iterdir())


def test_a_killed_simulation_takes_its_workers_along_and_goes_on(tmp_path):
    words = "simulate", "--seeds", "0-5", "--seconds", 0.5, "--out", tmp_path
    stopped_once(started(*words, "--jobs", 2), tmp_path, "0/scene.yaml", signal.SIGKILL)
    finished = Path(tmp_path, "0/scene.yaml").stat().st_mtime_ns
    assert run(*words, "--jobs", 1) == 0
    assert {path.name for path in tmp_path.iterdir()} == {*"012345", "simulation.yaml"}
    assert Path(tmp_path, "0/scene.yaml").stat().st_mtime_ns == finished


@pytest.mark.skipif(not find_spec("torch"), reason="needs PyTorch")
def test_training_goes_on_after_a_kill_and_a_full_disk(tmp_path):
    out, data = tmp_path / "model", tmp_path / "data"
    words = (
        "train",
        "action",
        "--scenes",
        8,
        "--epochs",
        3,
        "--jobs",
        1,
        "--data",
        data,
        "--out",
        out,
    )
    stopped_once(started(*words), data, "checkpoints/*.safetensors", signal.SIGKILL)
    simulated = {path: path.stat().st_mtime_ns for path in data.rglob("*.np?")}
    said = started(*words, most_bytes=20_000).communicate()[1]
    assert said.splitlines()[-1].endswith("File too large") and "Traceback" not in said
    with pytest.raises(InputError):
        Model(out)
    assert run(*words) == 0 and Model(out).card.task == "action"
    assert simulated and simulated == {path: path.stat().st_mtime_ns for path in simulated}


def test_two_runs_never_share_a_folder(tmp_path):
    with output_folder(tmp_path) as folder:
        (folder / "mine").touch()
        with pytest.raises(InputError, match="another run"), output_folder(tmp_path):
            pass
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


def test_half_a_record_does_not_stop_the_next_simulation(tmp_path):
    (tmp_path / "simulation.yaml.1.unfinished").touch()
    assert run("simulate", "--seconds", 0.1, "--jobs", 1, "--out", tmp_path) == 0
    assert (tmp_path / "0" / "scene.yaml").is_file()
