"""Two ways in which another sensor's pulse, which runs on another clock, is unlike any echo."""

import numpy as np

from ultrasonic_beamformer.range_gate import RangeGate

_LEVEL, _WOBBLE = 0.7, 0.12
"""Evenly: the least power over the greatest, and the radians by which a turn may differ."""
_REMEMBERED, _ALIKE = 40, 0.97
_AS_LOUD, _MOSTLY, _FEWEST, _WANDERED_METRES = 0.13, 0.8, 5, 0.35


class Turning:
    """At the same period it stays, as loud as ever, while its phase turns at an even rate."""

    def __init__(self, cells: int) -> None:
        self.runs = np.zeros(cells, int)
        """For how many pings each cell has turned evenly."""
        self._first, self._rates = np.zeros(cells, np.complex64), np.zeros(cells, np.complex64)
        cell = np.arange(cells)
        self._near = np.clip(cell + np.array([[0], [-1], [1]]), 0, cells - 1)

    def add(self, turn: np.ndarray, clear: np.ndarray) -> None:
        """Take in each cell's change times the last one's conjugate, and where that is `clear`."""
        if not clear.any():
            self.runs[:], self._first = 0, turn
            return
        ratio = turn.astype(complex) / (self._first + 1e-30)
        even = clear & (np.abs(ratio) > _LEVEL) & (np.abs(ratio) < 1 / _LEVEL)
        even &= np.abs(np.angle(ratio)) < _WOBBLE
        # A run follows a pulse that creeps to the next cell, but only at the rate that it began
        # with: somebody who sways always has some cell that turns evenly for a moment.
        rates = self._rates[self._near]
        runs = self.runs[self._near] * (np.abs(np.angle(turn * rates.conj())) < _WOBBLE)
        longest = runs.max(axis=0)
        self._rates = np.where(longest > 0, np.choose(runs.argmax(axis=0), rates), turn)
        self.runs = np.where(even, longest + 1, 0)
        self._first = np.where(even, self._first, turn)


class Wandering:
    """At another period it wanders through the range gate, and is as loud far off as near."""

    def __init__(self) -> None:
        self._count = 0
        self._cells, self._levels = np.zeros(_REMEMBERED, int), np.zeros(_REMEMBERED)

    def __call__(self, gate: RangeGate, change: np.ndarray, power: np.ndarray, cell: int) -> bool:
        """Say whether the change in a cell has been the loudest, and as loud, at other ranges."""
        before, peak, after = np.log(power.take([cell - 1, cell, cell + 1], mode="clip") + 1e-30)
        level = peak - (before - after) ** 2 / min(before - 2 * peak + after, -1e-6) / 8
        wave = change[:, cell] / np.linalg.norm(change[:, cell])
        if not self._count:
            self._waves = np.zeros((_REMEMBERED, len(wave)), wave.dtype)
        cells, levels, waves, row = (
            self._cells,
            self._levels,
            self._waves,
            self._count % _REMEMBERED,
        )
        cells[row], levels[row], waves[row], self._count = cell, level, wave, self._count + 1
        alike = np.abs(waves @ wave.conj()) ** 2 > _ALIKE
        same = alike & (np.abs(levels - level) < _AS_LOUD)
        often = np.count_nonzero(same) >= max(_MOSTLY * np.count_nonzero(alike), _FEWEST)
        return bool(often and np.ptp(cells[same]) > gate.cells(_WANDERED_METRES))
