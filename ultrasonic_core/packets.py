"""The serial protocol: a packet for each ping. docs/protocol.md describes it for firmware."""

import math
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ultrasonic_core.conditioning import stop_edges
from ultrasonic_core.errors import InputError
from ultrasonic_core.profile import MAX_MICROPHONES, SensorProfile

SYNC, VERSION = b"\xa5\x5aUP", 1
_HEADER = struct.Struct("<4sBBHIQIIIHH")
_CRC = struct.Struct("<I")
_HEAD = _HEADER.size + _CRC.size
_MOST_BYTES = 4_000_000
SPEECH = 11_000.0
"""The highest frequency of speech, in Hz."""


@dataclass(frozen=True, eq=False)
class Packet:
    """One ping, which left at `micros` on the device's clock, `lead` samples into the packet.

    `samples` is int16 `(samples, microphones)`. If they have been mixed down by `centre` Hz, a
    last axis holds I and Q, and only the device knows whether its converter `clipped`.
    """

    sequence: int
    micros: int
    geometry: int
    rate: int
    centre: int
    lead: int
    samples: np.ndarray
    clipped: bool = False

    def encoded(self) -> bytes:
        """Return the packet as it is sent."""
        count, channels = self.samples.shape[:2]
        fields = self.sequence, self.micros, self.geometry, self.rate, self.centre, self.lead
        parts = (
            _HEADER.pack(SYNC, VERSION, self.clipped, channels, *fields, count),
            self.samples.astype("<i2"),
        )
        return b"".join(bytes(part) + _CRC.pack(zlib.crc32(bytes(part))) for part in parts)


def geometry_of(profile: SensorProfile) -> int:
    """Return the checksum by which a device shows that it is the profile's sensor."""
    micrometres = np.rint(np.array([*profile.microphones, profile.emitter]) * 1e6)
    return zlib.crc32(micrometres.astype("<i4").tobytes())


def lead_seconds(profile: SensorProfile) -> float:
    """Return how long a fade must be, so that it spreads no speech into the band."""
    return 45 / (2 * math.pi * max(stop_edges(profile)[0] - SPEECH, 3000))


class Parser:
    """Finds the intact packets in a stream of bytes, and counts what else there is."""

    def __init__(self) -> None:
        self.damaged = self.skipped = 0
        """Packets whose samples fail their checksum, and bytes that are in no intact packet."""
        self._buffer = bytearray()
        self._began: float | None = None
        self.missing = 1
        """Bytes that are still to come of a packet whose header is in, or else 1."""

    def reset(self) -> None:
        """Forget an unfinished packet."""
        self._skip(len(self._buffer))
        self.missing = 1

    def feed(self, data: bytes, now: float = 0.0) -> Iterator[tuple[Packet, float]]:
        """Yield each packet that `data` completes, with the `now` at which its header came."""
        buffer, self.missing = self._buffer, 1
        buffer += data
        while True:
            start = buffer.find(SYNC)
            if start:
                self._skip(start if start > 0 else max(len(buffer) - len(SYNC) + 1, 0))
            if len(buffer) < _HEAD:
                return
            if not self._intact(0, _HEADER.size):
                self._skip(1)
                continue
            _, version, flags, channels, *fields, centre, lead, count = _HEADER.unpack_from(buffer)
            shape = (count, channels, 2) if centre else (count, channels)
            size = 2 * math.prod(shape)
            if version != VERSION:
                raise InputError(
                    f"the device speaks version {version} of the protocol, not {VERSION}"
                )
            if not 0 < size <= _MOST_BYTES or channels > MAX_MICROPHONES:
                raise InputError(f"the device sends {count} samples of {channels} channels")
            began = self._began = now if self._began is None else self._began
            if len(buffer) < _HEAD + size + _CRC.size:
                self.missing = _HEAD + size + _CRC.size - len(buffer)
                return
            if not self._intact(_HEAD, size):
                # It may have been cut short, with the next packet's start among its samples.
                self.damaged += 1
                self._skip(1)
                continue
            samples = np.frombuffer(buffer[_HEAD : _HEAD + size], "<i2").reshape(shape)
            del buffer[: _HEAD + size + _CRC.size]
            self._began = None
            sequence, micros, geometry, rate = fields
            yield (
                Packet(sequence, micros, geometry, rate, centre, lead, samples, bool(flags & 1)),
                began,
            )

    def _intact(self, start: int, size: int) -> bool:
        (wanted,) = _CRC.unpack_from(self._buffer, start + size)
        return zlib.crc32(self._buffer[start : start + size]) == wanted

    def _skip(self, count: int) -> None:
        del self._buffer[:count]
        self.skipped, self._began = self.skipped + count, None
