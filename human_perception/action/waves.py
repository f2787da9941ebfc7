"""The features F_ref and F_env of Tanigawa and Ishii: reflected waves, ping after ping."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from human_perception.cloud import within_a_track
from ultrasonic_core.frame import Frame
from ultrasonic_core.people import Person, Sighting

WINDOW_SECONDS = 1.51
"""128 pings of the paper's sensor."""


def envelope(waves: np.ndarray) -> np.ndarray:
    """Turn F_ref into F_env, along the last axis."""
    from scipy.signal import hilbert  # slow to import, and only for the paper's method

    return np.abs(hilbert(waves.astype(np.float32))).astype(np.float32)


class WaveWindows:
    """Keeps the last `pings` waves of `samples` each, or with `envelopes`, their envelopes."""

    def __init__(self, pings: int, samples: int, envelopes: bool) -> None:
        self._waves: deque[np.ndarray] = deque(maxlen=pings)
        self._samples, self._envelopes = samples, envelopes
        self._before: Frame | None = None

    def reset(self) -> None:
        """Forget the past."""
        self._waves.clear()

    def add(self, sighting: Sighting) -> bool:
        """Take in a sighting, and say whether the window is full."""
        frame = sighting.frame
        periods = frame.sequence - self._before.sequence if self._before else 1
        if not within_a_track(frame, self._before):
            self.reset()
            periods = 1
        self._before, wave = frame, frame.wave
        assert wave is not None
        if len(wave) != self._samples:
            from scipy.signal import resample

            wave = resample(wave, self._samples)
        self._waves.extend([envelope(wave) if self._envelopes else wave] * periods)
        return len(self._waves) == self._waves.maxlen

    def inputs(self, people: Sequence[Person]) -> tuple[np.ndarray]:
        """Return `(people, pings, samples)`: the whole range is the one person's."""
        return (np.array([self._waves] * len(people)),)
