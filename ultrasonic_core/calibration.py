"""How a built sensor's channels, pulse and timing are put right."""

import numpy as np
from pydantic import Field, model_validator

from ultrasonic_core.documents import Document


class Calibration(Document):
    """What `ultrasonic calibrate` measures.

    `gains` in dB and `phases` in degrees are each microphone's error. `equaliser` turns the real
    pulse into the profile's: a real and an imaginary part at even steps from one end of the band
    to the other. Echoes seem `range_offset` metres farther than they are.
    """

    gains: tuple[float, ...]
    phases: tuple[float, ...]
    equaliser: tuple[tuple[float, float], ...] = Field(default=((1, 0), (1, 0)), min_length=2)
    range_offset: float = Field(default=0.0, ge=-0.5, le=0.5)

    @model_validator(mode="after")
    def _check(self) -> "Calibration":
        if len(self.gains) != len(self.phases) or np.abs(self.gains).max(initial=0) > 30:
            raise ValueError("give as many gains as phases, each within 30 dB")
        if not 1e-3 < np.abs(self.equaliser).max() < 1e3:
            raise ValueError("equaliser: its largest value must be from 0.001 to 1000")
        return self

    def correction(
        self, frequencies: np.ndarray, band: tuple[float, float], sound_speed: float
    ) -> np.ndarray:
        """Return `(microphones, frequencies)` by which to multiply a ping's spectrum."""
        from scipy.interpolate import CubicSpline  # slow to import, and only for a driver

        nodes = np.linspace(*band, len(self.equaliser))
        # Corners between the steps would throw a loud echo's sidelobes far along the range.
        shared = CubicSpline(nodes, np.array(self.equaliser) @ (1, 1j))(frequencies.clip(*band))
        shared = shared * np.exp(4j * np.pi * frequencies * self.range_offset / sound_speed)
        errors = 10 ** (np.array(self.gains) / 20) * np.exp(1j * np.radians(self.phases))
        return shared / errors[:, None]
