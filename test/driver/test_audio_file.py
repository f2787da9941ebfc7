import io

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


def saved(samples, format):
    soundfile.write(file := io.BytesIO(), samples, 96000, "PCM_24", format=format)
    return file.getvalue()


def pings_in(path, data):
    path.write_bytes(data)
    return heard(find_pings(AudioFile(path, CHIRP), Rig(CHIRP)))


@pytest.mark.parametrize("format", ["WAV", "WAVEX", "RF64", "W64", "AIFF", "CAF"])
@pytest.mark.parametrize("counted", [0, 4000])
def test_a_header_that_a_power_cut_left_unfinished_loses_nothing(tmp_path, format, counted):
    samples = SAMPLES[: len(SAMPLES) // 8 * 8]
    clean = saved(samples, format)
    start = len(clean) - 3 * len(samples)
    stale = saved(samples[:counted], format)[:start] + clean[start:-2]
    np.testing.assert_array_equal(pings_in(tmp_path / "a", stale), pings_in(tmp_path / "b", clean))


@pytest.mark.parametrize("odd", [0, 1])
def test_metadata_is_not_taken_for_sound(tmp_path, caplog, odd):
    clean = saved(SAMPLES[: len(SAMPLES) // 2 * 2 - odd], "WAV")
    bext, ixml = (name + (9000).to_bytes(4, "little") + b"x" * 9000 for name in (b"bext", b"iXML"))
    body = b"WAVE" + bext + clean[12:] + ixml
    tagged = b"RIFF" + len(body).to_bytes(4, "little") + body
    np.testing.assert_array_equal(pings_in(tmp_path / "a", tagged), pings_in(tmp_path / "b", clean))
    assert not caplog.text


def test_nor_is_the_metadata_of_w64(tmp_path):
    clean = saved(SAMPLES[: len(SAMPLES) // 8 * 8], "W64")
    tagged = clean + b"list" + bytes(12) + (9024).to_bytes(8, "little") + b"x" * 9000
    lengths = []
    for data in (clean, tagged[:16] + len(tagged).to_bytes(8, "little") + tagged[24:]):
        (tmp_path / "a").write_bytes(data)
        lengths.append(sum(each.shape[1] for each in AudioFile(tmp_path / "a", CHIRP).blocks()))
    assert lengths == [len(SAMPLES) // 8 * 8] * 2


@pytest.mark.parametrize("peak", [0.9, 2])
def test_the_round_crests_of_a_loud_hum_are_no_clipping(tmp_path, peak):
    hum = np.sin(2 * np.pi * 137 * np.arange(len(SAMPLES))[:, None] / 96000)
    loud = SAMPLES + 20 * np.abs(SAMPLES).max() * hum
    assert len(pings_of(tmp_path / "a.wav", loud * peak / loud.max(), subtype="FLOAT")) == 20
