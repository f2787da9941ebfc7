"""An audio file as a source of raw samples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from ultrasonic_core.errors import InputError
from ultrasonic_core.profile import SensorProfile

_BLOCK = 16_384


class AudioFile:
    """A recording with one channel per microphone, in any format that libsndfile reads."""

    def __init__(self, path: Path, profile: SensorProfile) -> None:
        self.name = str(path)
        try:
            # Python names the cause of a failed open; libsndfile says only "System error".
            path.open("rb").close()
            info = soundfile.info(path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except (soundfile.LibsndfileError, TypeError) as error:
            cause = getattr(error, "error_string", "It has no header.")
            raise InputError(f"{path}: not a readable audio file. {cause}") from error
        wrong = []
        if info.channels != profile.channels:
            wrong.append(f"its channel count is {info.channels}, not {profile.channels}")
        if abs(info.samplerate - profile.sample_rate) >= 1:
            wrong.append(f"its sample rate is {info.samplerate} Hz, not {profile.sample_rate:.0f}")
        if wrong:
            raise InputError(f"{path} does not fit the profile {profile.name}: {'; '.join(wrong)}")
        self.seconds = float(info.duration)

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield float32 `(microphones, samples)` in units of full scale."""
        try:
            with soundfile.SoundFile(self.name) as file:
                while len(block := file.read(_BLOCK, "float32", always_2d=True)):
                    if not np.abs(block).max() < 1e10:
                        at = file.tell() / file.samplerate
                        raise InputError(f"{self.name}: NaN or infinite samples before {at:.2f} s")
                    yield block.T
        except soundfile.LibsndfileError as error:
            raise InputError(f"{self.name}: the audio is damaged. {error.error_string}") from error
