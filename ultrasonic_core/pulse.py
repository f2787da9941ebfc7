"""The pulses that an emitter can send."""

from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from ultrasonic_core.documents import Document

LOWEST_FREQUENCY = 16_000.0


def _inaudible(frequency: float) -> float:
    if frequency < LOWEST_FREQUENCY:
        raise ValueError(
            f"{frequency:g} Hz is below {LOWEST_FREQUENCY:g} Hz and would let speech through "
            "(the unit is Hz, not kHz)"
        )
    return frequency


Ultrasonic = Annotated[float, AfterValidator(_inaudible)]


class Burst(Document):
    """Some cycles of one frequency."""

    kind: Literal["burst"]
    frequency: Ultrasonic
    cycles: float = Field(ge=1)

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return self.cycles / self.frequency

    @property
    def span(self) -> tuple[float, float]:
        """First and last frequency in Hz."""
        return self.frequency, self.frequency

    def waveform(self, t: np.ndarray) -> np.ndarray:
        """Return the pulse at times `t` within it. The real part is what is sent."""
        return -1j * np.exp(2j * np.pi * self.frequency * t)


class Chirp(Document):
    """A linear sweep (Tanigawa and Ishii, eq. 1)."""

    kind: Literal["chirp"]
    start: Ultrasonic
    stop: Ultrasonic
    duration: float = Field(ge=1e-5)
    window: Literal["hann"] | None = None

    @property
    def span(self) -> tuple[float, float]:
        """First and last frequency in Hz."""
        return self.start, self.stop

    def waveform(self, t: np.ndarray) -> np.ndarray:
        """Return the pulse at times `t` within it. The real part is what is sent."""
        rate = (self.stop - self.start) / self.duration
        envelope = np.sin(np.pi * t / self.duration) ** 2 if self.window else 1.0
        return -1j * envelope * np.exp(2j * np.pi * (rate / 2 * t + self.start) * t)


Pulse = Annotated[Burst | Chirp, Field(discriminator="kind")]


def pulse_spectrum(pulse: Burst | Chirp, sample_rate: float, size: int) -> np.ndarray:
    """Return the `size`-point real FFT of the pulse, leaving at sample 0, free of aliases."""
    fine = 8
    t = np.arange(round(pulse.duration * sample_rate * fine)) / (sample_rate * fine)
    return np.fft.rfft(pulse.waveform(t).real, size * fine)[: size // 2 + 1] / fine
