import numpy as np
import pytest
from rigs import ARRAY, CHIRP, Samples, open_air, place

from ultrasonic_core.errors import InputError
from ultrasonic_core.ping import Rig
from ultrasonic_driver.driver import find_pings


def listen(samples, profile=ARRAY):
    return list(find_pings(Samples(samples), Rig(profile)))


def recording(profile=ARRAY, pings=10, **hardware):
    return open_air(profile, [place(1.0, 10)], 0.3, pings, **hardware).recording(0.01)


@pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=["array", "chirp"])
def test_an_echo_never_takes_over_from_a_direct_wave_that_stays_away(profile, caplog):
    count = round(1.5 / profile.period)
    whole, echoes = recording(profile, count), recording(profile, count, leak=0)
    cut = round((0.01 + 7.8 * profile.period) * profile.sample_rate)
    assert len(listen(np.hstack([whole[:, :cut], echoes[:, cut:]]), profile)) == 8
    assert "No pings were heard after" in caplog.text


@pytest.mark.parametrize(
    "miswire",
    [
        lambda x: x * (np.arange(16) == 3)[:, None],
        lambda x: x[np.random.default_rng(0).permutation(16)],
        lambda x: x[[0] * 16],
        lambda x: recording(leak=0),
    ],
    ids=["dead", "shuffled", "copied", "no direct wave"],
)
def test_a_miswired_array_is_an_error(miswire):
    with pytest.raises(InputError, match="not from the emitter's place"):
        listen(miswire(recording()))


def test_ruined_pings_are_left_out(caplog):
    samples, start = recording(), round(0.01 * 192000)
    samples[:, start + 3 * 9600 + 500 : start + 4 * 9600 - 300] = 0
    loud = slice(start + 6 * 9600 + 1000, start + 7 * 9600 - 1000)
    samples[:, loud] = np.clip(samples[:, loud] + 1.4 * np.sin(np.arange(7600) / 30), -1, 1)
    assert [ping.sequence for ping in listen(samples)] == [0, 1, 2, 4, 5, 7, 8, 9]
    assert "clipped" in caplog.text and "digital silence" in caplog.text
