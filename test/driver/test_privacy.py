"""Speech as loud as the direct wave must not reach a ping, from which all else is made."""

from dataclasses import replace

import numpy as np
import pytest
from rigs import ARRAY, CHIRP, Samples, packet_pings, room_scene
from speech import needs_speech, speech

from ultrasonic_core.calibration import Calibration
from ultrasonic_driver.driver import find_pings
from ultrasonic_sim.device import Device
from ultrasonic_sim.simulator import Simulator

pytestmark = [
    needs_speech,
    pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=["array", "chirp"]),
]


def simulators(profile, loud=1.0, gain=0.3, rail=1.0):
    """Return a sensor's scene without speech and with it, and the speech."""
    scene = room_scene(1.0, hardware={"gain": gain, "noise": 1e-5})
    quiet, talking = Simulator(scene, profile), Simulator(scene, profile)
    words = speech(profile.sample_rate) * np.abs(quiet.read(0, 400)).max() * loud
    talking.read = lambda start, count: np.clip(
        quiet.read(start, count) + words.take(round(start) + np.arange(count), mode="wrap"),
        -rail,
        rail,
    ).astype(np.float32)
    return quiet, talking, words[: round(profile.sample_rate)]


def pings_of(source, simulator):
    rig = simulator.rig
    if source == "calibrated":
        errors = np.linspace(-3, 3, rig.profile.channels).tolist()
        found = Calibration(gains=errors, phases=errors, equaliser=[(4, -1), (1, 0), (4, 1)])
        rig = replace(rig, profile=rig.profile.changed(calibration=found))
    if source in ("stream", "calibrated"):
        return list(find_pings(Samples(simulator.recording(0.01)), rig))
    device = Device(simulator, source == "baseband")
    return packet_pings(device, [device.packet(i, i) for i in range(simulator.count)])


def leak(without, with_speech, words, steady=False):
    """Return what speech changed in the pings, and the rounding noise, in dB of the speech.

    With `steady`, what is the same in every ping does not count.
    """
    ours, theirs = (
        np.array([p.samples * p.scale for p in each]) for each in (without, with_speech)
    )
    ours -= (ours - theirs).mean(axis=0) * steady
    rounding = np.hypot(max(ping.scale for ping in with_speech), 2**-15) / np.sqrt(6)
    return (20 * np.log10(level / words.std()) for level in ((ours - theirs).std(), rounding))


@pytest.mark.parametrize("source", ["stream", "calibrated", "raw packets", "baseband"])
def test_speech_is_80_db_down_or_under_the_rounding(profile, source):
    quiet, talking, words = simulators(profile)
    left, rounding = leak(pings_of(source, quiet), pings_of(source, talking), words)
    print(profile.name, source, round(left, 1), round(rounding, 1))
    assert left < max(-80, rounding + 1)


@pytest.mark.parametrize("source", ["stream", "raw packets"])
@pytest.mark.parametrize("loud", [2.5, 6, 30])
def test_pings_into_which_clipping_folds_speech_are_left_out(profile, source, loud):
    quiet, talking, words = simulators(profile, loud)
    without = {ping.sequence: ping for ping in pings_of(source, quiet)}
    kept = [ping for ping in pings_of(source, talking) if ping.sequence in without]
    left, rounding = leak([without[ping.sequence] for ping in kept], kept, words)
    print(profile.name, source, loud, len(kept), len(without), round(left, 1), round(rounding, 1))
    assert (len(kept) < len(without)) == (loud > 3)
    if loud < 10:
        assert left < max(-80, rounding + 1)
    else:
        # Speech 20 dB past full scale also upsets the timing of the few pings in its pauses.
        assert len(kept) < len(without) / 5 and left < -45


@pytest.mark.parametrize(
    ("source", "loud", "gain", "rail"),
    [("baseband", 30, 0.3, 1), ("raw packets", 6, 0.3, 0.9), ("raw packets", 0.25, 2.2, 1)],
    ids=["unseen by the host", "below full scale", "the direct wave"],
)
def test_other_clipping_carries_no_speech_either(profile, source, loud, gain, rail):
    quiet, talking, words = simulators(profile, loud, gain, rail)
    without = {ping.sequence: ping for ping in pings_of(source, quiet)}
    kept = pings_of(source, talking)[3:]
    left, rounding = (
        leak([without[ping.sequence] for ping in kept], kept, words, gain > 1) if kept else (-99, 0)
    )
    print(profile.name, source, loud, len(kept), round(left, 1), round(rounding, 1))
    assert left < max(-80, rounding + 1)
