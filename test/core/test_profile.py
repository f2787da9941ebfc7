import re

import numpy as np
import pytest
from rigs import ARRAY, CHIRP

from ultrasonic_core.errors import InputError
from ultrasonic_core.profile import BUILT_IN, load_profile

TEXT = (BUILT_IN / "chirp30k.yaml").read_text()


def load(tmp_path, data):
    (path := tmp_path / "sensor.yaml").write_bytes(data)
    return load_profile(path)


def test_array62k_runs_from_top_left_to_bottom_right():
    microphones = np.reshape(ARRAY.microphones, (4, 4, 3))
    np.testing.assert_allclose(np.diff(microphones[..., 1], axis=1), -0.00325)
    np.testing.assert_allclose(np.diff(microphones[..., 2], axis=0), -0.00325)


def test_the_chirp_gate_ends_after_the_next_ping_has_left():
    assert CHIRP.gate_samples(343) > CHIRP.period * CHIRP.sample_rate


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("96000", "96e3").encode(),
        TEXT.replace("96000", "96_000").encode(),
        TEXT.replace("0.0118", "'0.0118'").encode(),
        CHIRP.model_dump_json().encode(),
    ],
)
def test_a_file_as_people_save_it(tmp_path, data):
    assert load(tmp_path, data) == CHIRP


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("96000", "96", "sample_rate"),
        ("96000", "96 kHz", "sample_rate"),
        ("96000", "48000", "band"),
        (
            "band: [20000",
            "band: [15000",
            "band[0]: 15000 Hz is below 16000 Hz and would let speech",
        ),
        ("[20000, 40000]", "[40000, 20000]", "band"),
        ("[20000, 40000]", "[32000, 40000]", "pulse"),
        ("start: 20000", "start: 20", "start"),
        ("duration: 0.0015", "duration: 1.5", "pulse"),
        ("kind: chirp", "kind: click", "pulse"),
        ("0.0225, 0.036", "22.5, 36", "emitter"),
        ("- [0, 0, 0]", "- [0, 0]", "microphones[0]"),
        ("- [0, 0, 0]", "- [0, 0, .nan]", "microphones[0]"),
        ("- [0, 0, 0]", "[]", "microphones"),
        ("- [0, 0, 0]", "- [0, 0, 0]\n  - [0, 0, 0]", "microphones"),
        ("0.0118", "11.8", "period"),
        ("period: 0.0118", "", "period"),
        ("period:", "periods:", "periods: no such field"),
        ("[0.3, 2.0]", "[300, 2000]", "range"),
        ("[0.3, 2.0]", "[0.3, 4.0]", "range"),
        ("sync: direct", "sync: auto", "sync"),
        ("sync: direct", "period: 0.05", 'duplicate key "period"'),
        ("sync: direct", "format: 2", "format"),
        ("  - [0, 0, 0]", "\t- [0, 0, 0]", "line 5"),
    ],
)
def test_an_error_names_the_field(tmp_path, old, new, named):
    with pytest.raises(InputError, match=re.escape(named)) as raised:
        load(tmp_path, TEXT.replace(old, new).encode())
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("data", [b"", b"- 1", b"\xff\x00\x81", b"a: " + b"1" * 200_000])
def test_what_is_no_profile_is_refused(tmp_path, data):
    with pytest.raises(InputError, match=r"sensor\.yaml"):
        load(tmp_path, data)


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(InputError, match="array62k or chirp30k"):
        load_profile("array63k")
