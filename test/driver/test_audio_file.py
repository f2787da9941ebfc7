import numpy as np
import pytest
import soundfile
from rigs import CHIRP, decibels, open_air, place

from ultrasonic_core.errors import InputError
from ultrasonic_core.ping import Rig
from ultrasonic_driver.audio_file import AudioFile
from ultrasonic_driver.driver import find_pings

SAMPLES = open_air(CHIRP, [place(1)], 0.3, pings=20).recording(0.05).T


def pings_of(path, samples=SAMPLES, **how):
    soundfile.write(path, samples, 96000, **how)
    return list(find_pings(AudioFile(path, CHIRP), Rig(CHIRP)))


def heard(pings):
    return np.array([ping.samples * ping.scale for ping in pings])


@pytest.mark.parametrize(
    ("format", "subtype"),
    [
        ("WAV", "PCM_16"),
        ("WAVEX", "PCM_24"),
        ("RF64", "PCM_32"),
        ("W64", "DOUBLE"),
        ("FLAC", "PCM_24"),
    ],
)
def test_every_encoding_gives_the_same_pings(tmp_path, format, subtype):
    clean = heard(pings_of(tmp_path / "clean.wav", subtype="FLOAT"))
    saved = heard(pings_of(tmp_path / "écho 1.dat", format=format, subtype=subtype))
    assert len(saved) == 20
    assert decibels(saved - clean, clean) < -55


def test_loud_speech_changes_nothing(tmp_path):
    t = np.arange(len(SAMPLES))[:, None] / 96000
    voice = sum(np.sin(2 * np.pi * 130 * n * t + n * n) for n in range(1, 61))
    voice *= 0.5 / np.abs(voice).max()
    clean = heard(pings_of(tmp_path / "clean.wav", subtype="FLOAT"))
    spoken = heard(pings_of(tmp_path / "spoken.wav", SAMPLES + voice, subtype="FLOAT"))
    assert np.std(spoken - clean) < 1e-4 * np.std(voice)


def test_nan_is_an_error(tmp_path):
    broken = SAMPLES.copy()
    broken[9000] = np.nan
    with pytest.raises(InputError, match="NaN"):
        pings_of(tmp_path / "broken.wav", broken, subtype="FLOAT")
