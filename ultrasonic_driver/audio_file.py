"""An audio file as a source of raw samples."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from ultrasonic_core.errors import InputError
from ultrasonic_core.profile import SensorProfile
from ultrasonic_driver.audio_extent import Samples, frames_of, whole

_BLOCK = 12_000

logger = logging.getLogger(__name__)


class AudioFile:
    """A recording with one channel per microphone, in any format that libsndfile reads."""

    def __init__(self, path: Path, profile: SensorProfile) -> None:
        self.name = str(path)
        try:
            with self._opened() as (sound, frames):
                channels, rate = sound.channels, sound.samplerate
                if sound.format == "RAW":
                    logger.warning("%s has an unfinished header, and is read to its end.", path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except (soundfile.LibsndfileError, TypeError) as error:
            cause = getattr(error, "error_string", "It has no header.")
            raise InputError(f"{path}: not a readable audio file. {cause}") from error
        wrong = []
        if channels != profile.channels:
            wrong.append(f"its channel count is {channels}, not {profile.channels}")
        if abs(rate - profile.sample_rate) >= 1:
            wrong.append(f"its sample rate is {rate} Hz, not {profile.sample_rate:.0f}")
        if wrong:
            raise InputError(f"{path} does not fit the profile {profile.name}: {'; '.join(wrong)}")
        self.seconds = float(frames / rate)

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield float32 `(microphones, samples)` in units of full scale."""
        try:
            with self._opened() as (file, left):
                while len(block := file.read(min(_BLOCK, left), "float32", always_2d=True)):
                    left -= len(block)
                    if not np.vdot(block, block) < 1e24:
                        at = file.tell() / file.samplerate
                        raise InputError(f"{self.name}: NaN or infinite samples before {at:.2f} s")
                    yield block.T
        except soundfile.LibsndfileError as error:
            raise InputError(f"{self.name}: the audio is damaged. {error.error_string}") from error

    @contextmanager
    def _opened(self) -> Iterator[tuple[soundfile.SoundFile, int]]:
        # Python names the cause of a failed open; libsndfile says only "System error".
        with Samples(self.name) as file, soundfile.SoundFile(file.fileno(), closefd=False) as sound:
            yield (samples := whole(sound, file)), frames_of(samples, file)
