"""Raw samples in which no pings were found, and what they hold instead."""

from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.signal import hilbert, welch

from ultrasonic_core.profile import SensorProfile
from ultrasonic_core.pulse import LOWEST_FREQUENCY
from ultrasonic_driver.driver import Source

_REPEATS, _SAME = 0.4, 0.015


@dataclass
class Stream:
    """A source's first seconds, which only ever lie in memory."""

    name: str
    samples: np.ndarray

    @classmethod
    def of(cls, source: Source, profile: SensorProfile, seconds: float) -> "Stream":
        """Listen."""
        blocks, count = [np.zeros((profile.channels, 0), np.float32)], 0
        for block in source.blocks():
            blocks.append(block)
            if (count := count + block.shape[1]) >= seconds * profile.sample_rate:
                break
        return cls(source.name, np.hstack(blocks))

    def blocks(self) -> list[np.ndarray]:
        """Return the samples again."""
        return np.array_split(self.samples, self.samples.shape[1] // 2**14 + 1, axis=1)

    def spectrum(self, rate: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the inaudible frequencies and their mean power."""
        frequencies, power = welch(self.samples, rate, "blackmanharris", 1024)
        inaudible = frequencies >= LOWEST_FREQUENCY
        return frequencies[inaudible], power.mean(axis=0)[inaudible]

    def other_pulses(self, profile: SensorProfile) -> str | None:
        """Describe pulses that repeat otherwise than the profile's, and the cure."""
        rate, size = profile.sample_rate, self.samples.shape[1]
        spectrum = fft.rfft(
            self.samples[self.samples.std(axis=1).argmax()] * np.hanning(size) ** 0.1
        )
        spectrum[: round(LOWEST_FREQUENCY / rate * size)] = 0
        envelope = np.abs(hilbert(fft.irfft(spectrum, size))) ** 2
        likeness = fft.irfft(np.abs(fft.rfft(envelope - envelope.mean(), 2 * size)) ** 2)[
            : size // 2
        ]
        lags = np.flatnonzero(np.minimum.accumulate(likeness) < 0.1 * likeness[0])
        if not len(lags) or likeness[lags].max() < _REPEATS * likeness[0]:
            return None
        period = lags[likeness[lags].argmax()] / rate
        frequencies, power = self.spectrum(rate)
        pitch = np.average(frequencies, weights=np.maximum(power - power.max() / 10, 0))
        slower, higher = period / profile.period, pitch / profile.carrier
        heard = f"pulses of {pitch / 1e3:.1f} kHz repeat every {period * 1e3:.2f} ms"
        if abs(slower - 1) > _SAME and abs(slower * higher - 1) < 3 * _SAME:
            return (
                f"Wrong rate: {heard}, so the recorder runs at about {rate * slower:.0f} Hz. "
                f"Set it to {rate:.0f} Hz, or change the profile's sample_rate."
            )
        if abs(slower - 1) > 0.002 or abs(higher - 1) > 4 * _SAME:
            return (
                f"Wrong pulse: {heard}, not {profile.carrier / 1e3:g} kHz every "
                f"{profile.period * 1e3:g} ms. Change the emitter, or the profile."
            )
        return None
