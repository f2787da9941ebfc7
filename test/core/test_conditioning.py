import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rigs import ARRAY, CHIRP, changed

from ultrasonic_core.conditioning import Conditioner, band_response
from ultrasonic_core.ping import Rig

PULSE = {"kind": "chirp", "start": 16000, "stop": 23000, "duration": 0.002}
LOWEST = changed(CHIRP, name="lowest", sample_rate=48000, band=(16000, 23000), pulse=PULSE)
profiles = pytest.mark.parametrize("profile", [ARRAY, CHIRP, LOWEST], ids=lambda p: p.name)


def condition(profile, wave, emission):
    def read(start, count):
        t = (start + np.arange(count)) / profile.sample_rate
        return np.tile(wave(t), (profile.channels, 1)).astype(np.float32)

    ping = Conditioner(Rig(profile))(read, emission, 0)
    return ping.samples[0] * ping.scale


@profiles
@given(frequency=st.floats(0, 14_000), emission=st.floats(1000, 2000))
def test_dc_and_audible_sound_are_100_db_down(profile, frequency, emission):
    left = condition(profile, lambda t: 0.5 * np.cos(2 * np.pi * frequency * t) - 0.3, emission)
    assert np.abs(left).max() < 0.5e-5


@pytest.mark.parametrize(("profile", "audible"), [(ARRAY, 20_000), (CHIRP, 16_000)])
def test_the_built_in_sensors_stop_higher_still(profile, audible):
    assert band_response(profile, np.linspace(0, audible, 200)).max() < 1e-5


@profiles
@given(share=st.floats(0, 1), emission=st.floats(1000, 2000))
def test_the_band_passes_and_is_moved_to_the_emission(profile, share, emission):
    frequency = profile.band[0] + share * (profile.band[1] - profile.band[0])
    passed = condition(profile, lambda t: np.cos(2 * np.pi * frequency * t), emission)
    t = (emission + np.arange(len(passed))) / profile.sample_rate
    np.testing.assert_allclose(passed, np.cos(2 * np.pi * frequency * t), atol=0.012)
