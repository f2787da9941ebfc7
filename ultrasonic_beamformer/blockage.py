"""Tell a covered sensor from one in an empty room."""

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import gammainccinv

from ultrasonic_beamformer.range_gate import Levels
from ultrasonic_core.ping import Emission, follows

_BY_CHANCE = 1e-5
"""How often noise alone passes for an echo in one cell of one ping."""
_OVER_RINGING = 3.0
_PATIENCE_SECONDS = 0.35
_DRIFT_METRES = 0.08
_FLUTTER = 3.0
"""A cover and the sensor throw sound between them, up to this many times the blind zone away."""


class Blockage:
    """A room returns some echo, if only from its floor. A covered sensor hears none."""

    def __init__(self) -> None:
        self._last: Emission | None = None
        self._before = np.zeros(0, bool)

    def __call__(self, ping: Emission, heard: Levels) -> bool:
        """Take in a ping's echoes, and say whether the sensor is blocked."""
        gate, power, channels = heard.gate, heard.power, len(heard.echoes)
        noise = heard.noise * (gammainccinv(channels, _BY_CHANCE) / channels)
        floor = np.maximum(noise, heard.over(_OVER_RINGING * heard.ringing))
        echoes = np.where(power[: len(floor)] > floor, power[: len(floor)], 0)
        steady = echoes
        if not (self._last and follows(ping, self._last, 10)):
            self._heard = -np.inf
        elif len(self._before) == len(echoes):
            # Noise, and another sensor's pulses, do not come back to the same place.
            steady = echoes * maximum_filter1d(self._before, 2 * gate.cells(_DRIFT_METRES) + 1)
        self._last, self._before, near = ping, echoes > 0, gate.cells(ping.rig.profile.range[0])
        covered = steady[:near].max(initial=0) > steady[near:].max(initial=0)
        if steady[round(_FLUTTER * near) if covered else near :].any():
            self._heard = ping.stamp
        return bool(ping.stamp - self._heard > _PATIENCE_SECONDS * 1e9)
