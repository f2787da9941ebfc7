"""Hear all of a WAV file whose recorder did not live to write its length into the header."""

import io
import re

import soundfile

_WIDTHS = {"PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4, "DOUBLE": 8}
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
    if sound.format not in ("WAV", "WAVEX", "RF64") or sound.subtype not in _WIDTHS:
        return sound
    start, size = file.tell(), sound.channels * _WIDTHS[sound.subtype]
    left = file.seek(0, io.SEEK_END) - file.seek(start + sound.frames * size)
    after = file.read(9)
    file.seek(start)
    chunk = _CHUNK.match(after)
    metadata = (chunk and int.from_bytes(chunk[1], "little") <= left) or after.startswith(_TAGS)
    if metadata or left <= max(size, 8):
        return sound
    file.origin = start
    file.seek(0)
    form = sound.samplerate, sound.channels, sound.subtype, sound.endian
    return soundfile.SoundFile(file, "r", *form, "RAW")
