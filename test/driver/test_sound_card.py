"""Real PortAudio, on a PulseAudio server of the test's own whose output is its input."""

import os
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from rigs import ARRAY, CHIRP, decibels, room_scene
from scipy.signal import welch
from speech import needs_speech, speech

from ultrasonic_core.bag import Bag
from ultrasonic_core.errors import InputError
from ultrasonic_core.health import Report
from ultrasonic_core.ping import Rig
from ultrasonic_driver.sound_card import SoundCard, Wiring, pulse_train
from ultrasonic_sim.simulator import Simulator


@pytest.fixture
def loopback(tmp_path):
    if not shutil.which("pulseaudio"):
        pytest.skip("needs pulseaudio, libasound2-plugins and libportaudio2")
    socket, servers = tmp_path / "s", []
    (tmp_path / ".asoundrc").write_text("pcm.rig { type pulse }\n")
    environment = os.environ | {"HOME": str(tmp_path), "PULSE_SERVER": f"unix:{socket}"}
    environment |= {"XDG_RUNTIME_DIR": str(tmp_path), "DBUS_SESSION_BUS_ADDRESS": "disabled:"}

    def start(rate):
        modules = [
            f"module-null-sink sink_name=air rate={rate} format=float32le channels=2 norewinds=1",
            f"module-native-protocol-unix socket={socket} auth-anonymous=1",
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--disable-shm", "--use-pid-file=no"]
        command += [f"--load={module}" for module in modules]
        servers.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
        while not socket.exists():
            assert servers[-1].poll() is None
            time.sleep(0.05)
        return environment

    yield start
    for server in servers:
        server.terminate()
        server.wait()


def record(environment, out, *options):
    code = "import sys; from ultrasonic_lab.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "record", "sound-card:rig", "--sensor", "chirp30k"]
    command += ["--out", out, "--seconds", "1.5", *options]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def test_it_plays_the_pulse_and_finds_it_whatever_the_latency(loopback, tmp_path):
    began = time.time_ns()
    done = record(loopback(96_000), tmp_path / "bag", "--output", "2", "--inputs", "2")
    assert done.returncode == 0, done.stderr
    pings = list(Bag(tmp_path / "bag").pings())
    assert len(pings) > 40 and began < pings[0].stamp < pings[-1].stamp < time.time_ns()
    assert np.median(np.diff([ping.stamp for ping in pings])) == pytest.approx(11.8e6, rel=0.01)
    assert np.median([ping.scale * 32767 for ping in pings]) == pytest.approx(0.1, rel=0.1)
    assert (
        np.abs(pings[-1].samples[0, :150]).max() > 100 * np.abs(pings[-1].samples[0, 400:900]).max()
    )


def test_a_card_that_is_resampled_from_48_khz_is_refused(loopback, tmp_path):
    done = record(loopback(48_000), tmp_path / "bag")
    assert done.returncode == 1 and "does not reach 40 kHz" in done.stderr
    assert not (tmp_path / "bag").exists()


@needs_speech
def test_it_only_records_beside_an_emitter_of_its_own_and_keeps_no_speech(loopback, tmp_path):
    echoes = Simulator(room_scene(0.6), CHIRP).recording()[0, : 50 * 1133]
    words = np.resize(speech(96_000), 30 * len(echoes)) * np.abs(echoes).max()
    both = np.column_stack([np.tile(echoes, 30) + words] * 2)
    soundfile.write(tmp_path / "room.wav", both, 96_000, "FLOAT")
    environment = loopback(96_000)
    player = subprocess.Popen(
        ["paplay", "--latency-msec=200", tmp_path / "room.wav"], env=environment
    )
    try:
        done = record(environment, tmp_path / "bag", "--output", "0")
    finally:
        player.terminate()
        player.wait()
    assert done.returncode == 0, done.stderr
    samples = np.array([ping.samples[0] * ping.scale for ping in Bag(tmp_path / "bag").pings()])
    frequencies, power = welch(samples, 96_000, ("kaiser", 20), 512, detrend=False)
    audible = np.sqrt(power[:, frequencies < 14_000].sum(axis=1).mean() * frequencies[1])
    rounding = np.abs(samples).max() / 32767 / np.sqrt(12)
    assert len(samples) > 40 and audible < max(1e-4 * words.std(), rounding)


@pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=["array", "chirp"])
def test_the_pulse_has_no_audible_click(profile):
    spectrum = np.abs(np.fft.rfft(train := pulse_train(profile)))
    audible = np.fft.rfftfreq(len(train), 1 / profile.sample_rate) < 18_000
    assert decibels(spectrum[audible], spectrum) < -100 and np.abs(train[:20]).max() < 1e-4


@pytest.mark.parametrize("inputs", ["0", "1,2", "one"])
def test_a_wrong_channel_map_is_refused(inputs):
    with pytest.raises(InputError, match="give 1 different sockets"):
        Wiring(inputs).channels(CHIRP)


def test_an_overrun_costs_the_pings_that_it_cuts_and_no_more():
    samples = Simulator(room_scene(0.9), CHIRP).recording(0.01)[0, : 90 * 960].reshape(90, 960, 1)
    card = SoundCard("", Rig(CHIRP), Wiring(output=0))

    def stream():
        for index in np.delete(range(90), [50, 51]):
            card._take(samples[index].astype(np.float32), 960, None, index == 52)
        return SimpleNamespace(latency=0.0, close=lambda: None)

    card._stream, pings = stream, []
    for ping in card.connected():
        pings.append(ping)
        if card._waiting.empty():
            break
    card.check(report := Report(), silent=False)
    echoes = np.array([ping.samples[0] * ping.scale for ping in pings[12:]])
    assert report.values["overruns"] == "1" and 66 <= len(pings) <= 72
    assert np.abs(echoes - echoes[0]).max() < 0.05 * np.abs(echoes).max()
