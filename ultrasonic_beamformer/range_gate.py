"""Where things lie among the cells of a compressed ping."""

from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter1d

from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.detection import cell_power, local_noise
from ultrasonic_core.ping import Rig

_SIDELOBES = 10 ** (-27 / 10)


class RangeGate:
    """Cells count from the emission. `width` is a compressed pulse's, and `pulse` a whole one's."""

    def __init__(self, rig: Rig, compressor: PulseCompressor) -> None:
        profile = rig.profile
        self.cell_seconds = compressor.step / profile.sample_rate
        self.cell_path = self.cell_seconds * rig.sound_speed
        self.width = max(round(compressor.resolution / compressor.step), 1)
        self.pulse = round(profile.pulse.duration / self.cell_seconds) + 2 * self.width
        self.direct = round(profile.direct_paths.mean() / self.cell_path)
        self.far = self.cells(profile.range[1])
        # The next ping's direct wave can fall into the end of the range gate.
        self.next_direct = int(self.direct + profile.period / self.cell_seconds - 2 * self.width)

    def cells(self, metres: float) -> int:
        """Count the cells in a range."""
        return round(2 * metres / self.cell_path)


class Levels:
    """The `power` in each cell of `(microphones, cells)` echoes, and what may pass for an echo."""

    def __init__(self, gate: RangeGate, echoes: np.ndarray) -> None:
        self.gate, self.echoes, self.power = gate, echoes, cell_power(echoes)
        noise = local_noise(self.power[: gate.far + 2], 40 * gate.width, len(echoes))
        self.noise = noise[: min(len(noise), gate.next_direct) - 1]
        """The noise's power in each cell up to the gate's end."""
        self.sidelobes = _SIDELOBES * maximum_filter1d(self.power, 2 * gate.pulse + 1)
        """A bound on what louder echoes spread into each cell."""

    @cached_property
    def direct(self) -> int:
        """The cell in which the direct wave peaks."""
        first = self.gate.direct
        return first + int(self.power[first : first + 2 * self.gate.width].argmax())

    @cached_property
    def ringing(self) -> np.ndarray:
        """A bound on the emitter's ringing: it only decays, so the quietest cell since its peak."""
        ringing = np.full(len(self.power), np.inf, np.float32)
        ringing[self.direct :] = np.minimum.accumulate(self.power[self.direct :])
        return ringing

    def over(self, floor: np.ndarray) -> np.ndarray:
        """Return `floor` raised to the range sidelobes, up to the gate's end."""
        return np.maximum(floor, self.sidelobes)[: len(self.noise)]
