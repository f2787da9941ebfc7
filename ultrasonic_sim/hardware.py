"""How a built sensor departs from its profile. Pressures are relative to the emitter's at 1 m."""

from typing import Annotated, Literal

from pydantic import Field

from ultrasonic_core.documents import Document


class Hardware(Document):
    """An emitter, microphones and a converter."""

    gain: float = Field(default=0.2, gt=0, le=1000)
    """Share of the converter's full scale per unit of pressure. Beyond full scale, it clips."""
    noise: float = Field(default=2e-4, ge=0, le=1)
    """RMS pressure of each microphone's white noise."""
    beam: float = Field(default=45.0, ge=5, le=180)
    """Degrees off axis at which the emitter's pressure has halved."""
    leak: float = Field(default=0.03, ge=0, le=1)
    """The emitter's pressure to the side, which makes the direct wave."""
    ringing: float = Field(default=1e-4, ge=0, le=2e-3)
    """Decay time, in seconds, of a resonant emitter. Chirps are played by a tweeter, without."""
    detuning: float = Field(default=0.0, ge=-5, le=5)
    """Percent by which the resonance lies above the burst's frequency."""
    tilt: float = Field(default=0.0, ge=-30, le=30)
    """By how many dB the top of the band is louder than its bottom."""
    board: float = Field(default=0.0, ge=0, le=2)
    """The sensor's own strength as a reflector, which sends loud echoes out a second time."""
    gain_error: float = Field(default=0.0, ge=0, le=10)
    """Standard deviation between microphones, in dB."""
    phase_error: float = Field(default=0.0, ge=0, le=90)
    """Standard deviation between microphones, in degrees."""
    dead: tuple[Annotated[int, Field(ge=0)], ...] = ()
    """Channels, counted from 0, that hear nothing."""
    offset: float = Field(default=0.0, ge=-1, le=1)
    """DC, as a share of full scale."""
    drift: float = Field(default=0.0, ge=-10_000, le=10_000)
    """Parts per million by which the emitter's period is too long."""
    jitter: float = Field(default=0.0, ge=0, le=1e-4)
    """Standard deviation of each emission's time, in seconds."""


class Interferer(Document):
    """Another source: a steady tone, or the sensor's own pulse played forward or reversed."""

    kind: Literal["tone", "pings", "reversed-pings"]
    level: float = Field(ge=0, le=10)
    """Its pressure at the sensor."""
    hertz: float = Field(gt=0, le=1e6)
    """The tone's frequency, or pings a second."""
    azimuth: float = 0.0
    elevation: float = 0.0
