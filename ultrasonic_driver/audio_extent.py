"""Hear just the samples of an audio file: all of them, even if its header was left unfinished."""

import io
import os
import re

import soundfile

_WIDTHS = {"PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4, "DOUBLE": 8}
_ORDERS = {"WAV": "LITTLE", "WAVEX": "LITTLE", "RF64": "LITTLE", "AIFF": "BIG", "CAF": "BIG"}
_CHUNK = re.compile(rb"\0?[A-Za-z_][\w ]{3}(....)", re.DOTALL)
_TAGS = (b"ID3", b"TAG")


class Samples(io.FileIO):
    """A file that seems to begin at `origin`."""

    origin = 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """Move."""
        return super().seek(offset + self.origin * (whence == io.SEEK_SET), whence) - self.origin

    def tell(self) -> int:
        """Say where."""
        return super().tell() - self.origin


def whole(sound: soundfile.SoundFile, file: Samples) -> soundfile.SoundFile:
    """Return `sound`, just opened on `file`, or if samples follow its stated end, all of them."""
    if sound.format not in _ORDERS or sound.subtype not in _WIDTHS:
        return sound
    start, size = file.tell(), sound.channels * _WIDTHS[sound.subtype]
    order = _ORDERS[sound.format] if sound.endian == "FILE" else sound.endian
    left = file.seek(0, io.SEEK_END) - file.seek(start + sound.frames * size)
    after = file.read(9)
    file.seek(start)
    chunk = _CHUNK.match(after)
    metadata = (chunk and _length(chunk[1]) <= left) or after.startswith(_TAGS)
    if metadata or left <= max(size, 8):
        return sound
    file.origin = start
    file.seek(0)
    form = sound.samplerate, sound.channels, sound.subtype, order
    return soundfile.SoundFile(file, "r", *form, "RAW")


def frames_of(sound: soundfile.SoundFile, file: Samples) -> int:
    """Count the frames of `sound`, just opened. libsndfile takes W64's last chunks for samples."""
    if sound.format != "W64" or sound.subtype not in _WIDTHS:
        return sound.frames
    start = file.seek(-8, io.SEEK_CUR) + 8
    stated = int.from_bytes(file.read(8), "little") - 24
    end = start + (stated + 7) // 8 * 8  # Chunks begin at every eighth byte.
    left = file.seek(0, io.SEEK_END) - end
    after = os.pread(file.fileno(), 24, end) if stated > 0 and left > 0 else b""
    file.seek(start)
    if len(after) == 24 and 24 <= int.from_bytes(after[16:], "little") <= left:
        return stated // (sound.channels * _WIDTHS[sound.subtype])
    return sound.frames


def _length(field: bytes) -> int:
    return min(int.from_bytes(field, "little"), int.from_bytes(field, "big"))
