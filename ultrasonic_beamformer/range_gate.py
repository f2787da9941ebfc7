"""Where things lie among the cells of a compressed ping."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.detection import local_noise
from ultrasonic_core.ping import Rig

_SIDELOBES = 10 ** (-27 / 10)


class RangeGate:
    """Cells count from the emission. `width` is a compressed pulse's."""

    def __init__(self, rig: Rig, compressor: PulseCompressor) -> None:
        profile, self._channels = rig.profile, rig.profile.channels
        self.cell_seconds = compressor.step / profile.sample_rate
        self.cell_path = self.cell_seconds * rig.sound_speed
        self.width = max(round(compressor.resolution / compressor.step), 1)
        self._pulse = round(profile.pulse.duration / self.cell_seconds) + 2 * self.width
        self.direct = round(profile.direct_paths.mean() / self.cell_path)
        self._far = self.cells(profile.range[1])
        # The next ping's direct wave can fall into the end of the range gate.
        self._next_direct = int(self.direct + profile.period / self.cell_seconds - 2 * self.width)

    def cells(self, metres: float) -> int:
        """Count the cells in a range."""
        return round(2 * metres / self.cell_path)

    def loudest_direct(self, power: np.ndarray) -> int:
        """Return the cell in which the direct wave peaks."""
        return self.direct + int(power[self.direct : self.direct + 2 * self.width].argmax())

    def ringing(self, power: np.ndarray) -> np.ndarray:
        """Bound the emitter's ringing: it only decays, so by the quietest cell since its peak."""
        loudest, ringing = self.loudest_direct(power), np.full(len(power), np.inf)
        ringing[loudest:] = np.minimum.accumulate(power[loudest:])
        return ringing

    def sidelobes(self, power: np.ndarray) -> np.ndarray:
        """Bound what louder echoes spread into each cell."""
        return _SIDELOBES * maximum_filter1d(power, 2 * self._pulse + 1)

    def noise(self, power: np.ndarray) -> np.ndarray:
        """Return the noise's power in each cell up to the gate's end."""
        noise = local_noise(power[: self._far + 2], 40 * self.width, self._channels)
        return noise[: min(len(noise), self._next_direct) - 1]
