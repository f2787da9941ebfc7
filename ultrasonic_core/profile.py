"""Sensor profiles: the geometry and timing that every stage works from."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field, model_validator
from scipy.spatial.distance import pdist

from ultrasonic_core.calibration import Calibration
from ultrasonic_core.documents import Document, read_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.pulse import Pulse, Ultrasonic

SOUND_SPEED = 343.0
SOUND_SPEED_LIMITS = (300.0, 380.0)
MAX_MICROPHONES = 64
MAX_APERTURE = 0.3
MAX_PERIOD_SAMPLES = 4_000_000
BUILT_IN = Path(__file__).parent / "profiles"


def sound_speed(celsius: float) -> float:
    """Return the speed of sound in m/s."""
    return 331.3 * math.sqrt(1 + celsius / 273.15)


def _on_the_sensor(position: tuple[float, float, float]) -> tuple[float, float, float]:
    if math.hypot(*position) > 0.5:
        raise ValueError("is more than 0.5 m from the sensor's origin (the unit is metres)")
    return position


Position = Annotated[tuple[float, float, float], AfterValidator(_on_the_sensor)]


class SensorProfile(Document):
    """One sensor, in SI units. Positions are x forward, y left, z up, in channel order."""

    format: Literal[1] = 1
    name: str = Field(min_length=1, max_length=100)
    sample_rate: float
    microphones: tuple[Position, ...]
    emitter: Position
    pulse: Pulse
    period: float
    band: tuple[Ultrasonic, Ultrasonic]
    range: tuple[float, float]
    sync: Literal["direct", "start"] = "direct"
    calibration: Calibration | None = Field(default=None, repr=False)

    @property
    def nominal(self) -> SensorProfile:
        """The sensor as designed, without its calibration."""
        return self.model_copy(update={"calibration": None})

    @property
    def channels(self) -> int:
        """Number of microphones."""
        return len(self.microphones)

    @property
    def centre(self) -> np.ndarray:
        """The array's centre, `(3,)`."""
        return np.array([sum(axis) for axis in zip(*self.microphones, strict=True)]) / self.channels

    @property
    def offsets(self) -> np.ndarray:
        """Microphone positions from the array's centre, `(microphones, 3)`."""
        return np.array(self.microphones) - self.centre

    @property
    def aperture(self) -> float:
        """The widest distance between two microphones."""
        return float(pdist(self.microphones).max(initial=0.0))

    @property
    def direct_paths(self) -> np.ndarray:
        """Distance from the emitter to each microphone, `(microphones,)`."""
        return np.linalg.norm(np.subtract(self.microphones, self.emitter), axis=1)

    @property
    def carrier(self) -> float:
        """The pulse's centre frequency."""
        return sum(self.pulse.span) / 2

    def gate_samples(self, sound_speed: float) -> int:
        """Count the samples from emission until the farthest echo has ended."""
        return math.ceil((2 * self.range[1] / sound_speed + self.pulse.duration) * self.sample_rate)

    @model_validator(mode="after")
    def _check_array(self) -> SensorProfile:
        if not 1 <= self.channels <= MAX_MICROPHONES:
            raise ValueError(f"microphones: {self.channels} given; give 1 to {MAX_MICROPHONES}")
        if pdist(self.microphones).min(initial=1.0) < 1e-4:
            raise ValueError("microphones: two are at the same place (less than 0.1 mm apart)")
        if self.calibration and len(self.calibration.gains) != self.channels:
            raise ValueError("calibration: must have a gain and a phase for each microphone")
        if self.aperture > MAX_APERTURE:
            raise ValueError(
                f"microphones: they span {self.aperture:.2f} m; the limit is {MAX_APERTURE} m"
            )
        return self

    @model_validator(mode="after")
    def _check_frequencies(self) -> SensorProfile:
        low, high = self.band
        if not 32_000 < self.sample_rate <= 2_000_000:
            raise ValueError(
                "sample_rate: must be above 32000 and at most 2000000 (the unit is Hz)"
            )
        if high - low < 500:
            raise ValueError("band: give [low, high], at least 500 Hz apart")
        if high >= self.sample_rate / 2:
            raise ValueError(f"band: must end below half the sample_rate of {self.sample_rate:g}")
        if not low < self.carrier < high:
            raise ValueError(f"pulse: its centre, {self.carrier:g} Hz, lies outside the band")
        if max(self.pulse.span) >= self.sample_rate / 2:
            raise ValueError("pulse: must stay below half the sample_rate")
        return self

    @model_validator(mode="after")
    def _check_timing(self) -> SensorProfile:
        near, far = self.range
        if not 0.002 <= self.period <= 1:
            raise ValueError("period: must be from 0.002 to 1 (the unit is seconds)")
        if self.pulse.duration > self.period:
            raise ValueError(f"pulse: its duration, {self.pulse.duration:g} s, exceeds the period")
        if not 0 <= near <= far - 0.1 or far > 20:
            raise ValueError("range: give [near, far] in metres, 0.1 or more apart, within 0 to 20")
        reach = self.period * SOUND_SPEED / 2
        if far > 1.05 * reach:
            raise ValueError(f"range: echoes from beyond {reach:.2f} m return after the period")
        if self.period * self.sample_rate * self.channels > MAX_PERIOD_SAMPLES:
            raise ValueError(f"period: holds more than {MAX_PERIOD_SAMPLES} samples in all")
        return self


def load_profile(name_or_path: str | Path) -> SensorProfile:
    """Return a built-in profile by name, or read a YAML file."""
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.yaml"))}
    path = built_in.get(str(name_or_path), Path(name_or_path).expanduser())
    if not path.exists():
        raise InputError(
            f"{name_or_path}: no such sensor profile; give a YAML file or {' or '.join(built_in)}"
        )
    return read_document(SensorProfile, path)
