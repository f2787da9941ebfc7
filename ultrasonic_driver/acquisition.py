"""Search a free-running stream for trains of pulses, and tell the direct wave from its echoes."""

import math
from functools import lru_cache

import numpy as np
from scipy.ndimage import maximum_filter1d

from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.conditioning import Read, filter_margin
from ultrasonic_core.detection import cell_power
from ultrasonic_core.ping import Rig
from ultrasonic_driver.emitter_clock import MAX_DRIFT

_OVER_NOISE = 40.0
_WEAKEST = 10 ** (-32 / 10)
"""The direct wave's power over the loudest echo's, at the least."""
_FROM_EMITTER = 0.4
"""The least share of a direct wave's power that must fit the emitter's place."""
_ABSORPTION = 3e-5
"""Roughly what indoor air takes from ultrasound, in dB per metre and hertz."""


class Acquisition:
    """Finds the arrivals that repeat at the profile's period."""

    def __init__(self, rig: Rig, read: Read) -> None:
        profile, self._rig, self._read = rig.profile, rig, read
        self._period = profile.period * profile.sample_rate
        self._pulse = math.ceil(profile.pulse.duration * profile.sample_rate)
        band = profile.band[1] - profile.band[0]
        self._margin = 2 * filter_margin(profile) + math.ceil(8 * profile.sample_rate / band)
        self._count = math.ceil(self._period) + self._pulse + 2 * self._margin
        self._compressor = compressor = PulseCompressor(profile, self._count)
        self._block_cells = int(self._period / compressor.step)
        self._width = math.ceil(compressor.resolution / compressor.step)
        self._block = lru_cache(maxsize=8)(self._compress)
        lags = (profile.direct_paths - profile.direct_paths.mean()) / rig.sound_speed
        steering = np.exp(2j * np.pi * np.outer(lags, compressor.frequencies))
        self._from_emitter = steering.astype(np.complex64)
        self.stray = False
        """Whether a train has been refused because it does not come from the emitter."""

    def heard(self, start: float) -> bool:
        """Say whether the ping that left at `start`, or an echo of it, stands out from noise."""
        step = self._compressor.step
        # The next ping's range sidelobes reach back by a pulse length.
        count = max(
            self._block_cells - round(self._pulse / step) - 4 * self._width, 8 * self._width
        )
        return self._stands_out(round(start / step), count)

    def _stands_out(self, first: int, count: int) -> bool:
        power, _ = self._cells(first, count)
        return bool(power.max() > _OVER_NOISE * np.quantile(power, 0.25))

    def trains(self, start: float) -> list[float]:
        """Return the trains that have a pulse in the period after `start`, as its sample.

        The likeliest direct wave comes first. Two more periods are read, and one before.
        """
        step, width = self._compressor.step, self._width
        period = round(self._period / step)
        if not self._stands_out(round(start / step), period):
            return []
        first = round(start / step) - period - width
        power, coherence = self._cells(
            first, 4 * period + 8 * width + round(2 * MAX_DRIFT * period)
        )
        slack = width + math.ceil(MAX_DRIFT * period)
        nearby = maximum_filter1d(power, 2 * slack + 1)
        cells = np.arange(period + width, 2 * period + width + 1)
        steady = np.minimum(
            np.minimum(power[cells], nearby[cells + period]), nearby[cells + 2 * period]
        )
        sidelobes = maximum_filter1d(power, 2 * round(self._pulse / step) + 1)[cells] * 10**-2.5
        # A real loudspeaker smears a pulse, which raises its nearest sidelobes.
        sidelobes = np.maximum(sidelobes, maximum_filter1d(power, 4 * width + 1)[cells] / 10)
        floor = max(_OVER_NOISE * np.quantile(power[cells], 0.25), _WEAKEST * steady.max())
        peaks = (power[cells] > power[cells - 1]) & (power[cells] >= power[cells + 1])
        repeats = np.minimum(power[cells], nearby[cells + period])
        peaks &= (repeats > np.maximum(sidelobes, floor)) & (repeats > 0.2 * power[cells])
        # A direct wave rises from quiet; a ripple on an echo or on interference does not.
        found = [
            int(cell)
            for cell in cells[peaks]
            if power[cell] > 10 * np.median(power[max(cell - 8 * width, 0) : cell - width])
        ]
        self.stray |= any(coherence[cell] < _FROM_EMITTER for cell in found)
        found = [cell for cell in found if coherence[cell] >= _FROM_EMITTER]
        scores = {cell: self._implausibility(power, coherence[cell], cell) for cell in found}
        if found:
            # Nothing echoes before the emitter starts, so the first sound is the direct wave.
            before = power[max(found[0] - period - width, -first, 0) : found[0] - 3 * width]
            if len(before) and before.max() < 0.02 * power[found[0]]:
                scores[found[0]] *= 10 ** (-1.5 - 12 * (len(before) / period) ** 4)
        return [(first + cell) * step for cell in sorted(scores, key=scores.__getitem__)]

    def _implausibility(self, power: np.ndarray, coherence: float, cell: int) -> float:
        """Score the idea that `cell` is the direct wave, and so all that follows is its echo."""
        profile, step, width = self._rig.profile, self._compressor.step, self._width
        period = round(self._period / step)
        paths = np.arange(period - 3 * width) * step / profile.sample_rate * self._rig.sound_speed
        # How loud the emitter would have to be for each later arrival to be its echo.
        losses = paths**2 * 10 ** (_ABSORPTION * profile.carrier * paths / 10)
        loudness = float(np.max(power[cell : cell + len(paths)] * losses))
        return loudness / math.sqrt(power[cell]) / min(coherence, 1.0) ** 4

    def _cells(self, first: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each cell's power, and the share of it that comes from the emitter's place."""
        size = self._block_cells
        blocks = range(first // size, (first + count - 1) // size + 1)
        cells = np.hstack([self._block(index) for index in blocks])[:, first % size :][:, :count]
        return cells[0], cells[1]

    def _compress(self, index: int) -> np.ndarray:
        step = self._compressor.step
        skip = math.floor(self._margin / step)
        raw = self._read(round((index * self._block_cells - skip) * step), self._count)
        edge = np.minimum(np.arange(self._count), np.arange(self._count)[::-1]) / (self._margin / 2)
        window = (np.sin(np.pi / 2 * np.minimum(edge, 1)) ** 4).astype(np.float32)
        spectrum = self._compressor.spectrum((raw - raw[:, :1]) * window)
        beam = (spectrum * self._from_emitter).mean(axis=0)
        echoes = self._compressor.cells(np.vstack([spectrum, beam]))[:, skip:]
        power = cell_power(echoes[:-1])
        return np.stack([power, np.abs(echoes[-1]) ** 2 / (power + 1e-30)])[:, : self._block_cells]
