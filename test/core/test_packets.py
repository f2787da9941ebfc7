import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rigs import ARRAY, CHIRP, ROOT

from ultrasonic_core.errors import InputError
from ultrasonic_core.packets import SYNC, Packet, Parser, geometry_of


def packet(sequence, payload=bytes(24)):
    samples = np.frombuffer(payload + bytes(-len(payload) % 4 + 4), "<i2").reshape(-1, 2)
    return Packet(sequence, 50_000 * sequence, 7, 96_000, 0, 1, samples)


def parsed(data, step):
    parser = Parser()
    chunks = (data[start : start + step] for start in range(0, len(data), step))
    return [found for chunk in chunks for found, _ in parser.feed(chunk)], parser


BYTES = st.lists(st.binary(max_size=20) | st.sampled_from([SYNC, SYNC[:2]]), max_size=4).map(
    b"".join
)
HARM = st.tuples(st.sampled_from(["none", "flip", "cut", "hole"]), st.integers(0, 999))


@given(st.lists(st.tuples(BYTES, BYTES, HARM), max_size=12), st.integers(1, 300))
def test_exactly_the_intact_packets_come_through_whatever_lies_between(parts, step):
    stream, intact = b"", []
    for sequence, (junk, payload, (harm, at)) in enumerate(parts):
        data = packet(sequence, payload).encoded()
        at %= len(data) - 4
        flipped = data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :]
        ways = {
            "none": data,
            "flip": flipped,
            "cut": data[:at],
            "hole": data[: at + 4] + data[at + 5 :],
        }
        stream += junk + ways[harm] + b"\xee" * (harm != "none")
        intact += [data] * (harm == "none")
    found, parser = parsed(stream + bytes(200), step)
    assert [each.encoded() for each in found] == intact
    assert parser.skipped >= len(stream) - sum(map(len, intact))


def test_a_packet_has_the_time_of_its_header():
    parser, data = Parser(), packet(3).encoded()
    assert not list(parser.feed(b"xx", 1.0)) and not list(parser.feed(data[:45], 2.0))
    assert [time for _, time in parser.feed(data[45:] + data, 3.0)] == [2.0, 3.0]


def test_another_version_and_an_absurd_size_are_refused(monkeypatch):
    huge = replace(packet(0), samples=np.zeros((2, 65), np.int16)).encoded()
    with pytest.raises(InputError, match="2 samples of 65 channels"):
        parsed(huge, 99)
    with monkeypatch.context() as patch:
        patch.setattr("ultrasonic_core.packets.VERSION", 2)
        later = packet(0).encoded()
    with pytest.raises(InputError, match="version 2"):
        parsed(later, 99)


def test_the_documented_bytes_and_checks_hold():
    page = (ROOT / "docs/protocol.md").read_text()
    lines = re.search(r"```text\n(.*?)```", page, re.S)[1].splitlines()
    (found,), _ = parsed(bytes.fromhex("".join(line.partition("#")[0] for line in lines)), 5)
    assert (found.sequence, found.micros, found.rate, found.lead) == (7, 82_600, 96_000, 1)
    assert found.samples.tolist() == [[0], [1000], [-1000]] and found.geometry == geometry_of(CHIRP)
    assert f"0x{geometry_of(ARRAY):08x}" in page
