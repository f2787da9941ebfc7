"""Notice another sensor, and whether it can make ghosts."""

import numpy as np

from ultrasonic_beamformer.foreign_pulses import Turning, Wandering
from ultrasonic_beamformer.range_gate import Levels, RangeGate
from ultrasonic_core.detection import cell_power
from ultrasonic_core.frame import Foreign
from ultrasonic_core.ping import Emission, follows

_LOUD, _FAINT, _PURE = 30.0, 4.0, 0.8
_BRIEFLY, _LONG, _BRISK = 6, 40, 0.3
"""Pings of even turning that prove a pulse foreign; few will do, of that many radians or more, if
the whole room turns with it."""
_WALKING_METRES = 0.35
"""Ghosts that move farther than this from ping to ping are never followed."""
_ROOM_ECHOES, _ROOM_METRES, _APART_METRES, _ROOM_SHARE = 3, 1.3, 0.2, 0.4


class Crosstalk:
    """Watches the change from ping to ping."""

    def __init__(self) -> None:
        self._last: Emission | None = None
        self._echoes = np.zeros(0, np.complex64)

    def __call__(self, ping: Emission, heard: Levels) -> Foreign:
        """Take in a ping's echoes."""
        gate, noise = heard.gate, heard.noise
        echoes = heard.echoes[:, : len(noise)]
        if not (self._last and follows(ping, self._last) and self._echoes.shape == echoes.shape):
            self._echoes, self._before = echoes, np.zeros_like(echoes)
            self._turning, self._wandering = Turning(len(noise)), Wandering()
        change, self._last, self._echoes = echoes - self._echoes, ping, echoes
        return self._listen(gate, change, noise)

    def _listen(self, gate: RangeGate, change: np.ndarray, noise: np.ndarray) -> Foreign:
        power = cell_power(change)
        before, loud, cell = self._before, power > _LOUD * noise, int(power.argmax())
        # Each cell at unit power, unless it is faint, so that every echo has one voice.
        now = self._before = change * (power + _FAINT * noise) ** -0.5
        turn = (now * before.conj()).sum(axis=0) / len(now)
        self._turning.add(turn * power, loud & (np.abs(turn) > _PURE))
        runs = self._turning.runs
        if loud[cell] and self._wandering(gate, change, power, cell):
            reach = gate.cells(_WALKING_METRES)
            near = np.arange(max(cell - reach, 0), min(cell + reach + 1, len(power)))
            # A pulse that has left a cell is in two changes running, so that cell proves nothing.
            near = near[np.abs(near - cell) > gate.width]
            lag = cell - int(near[np.abs(now[:, cell] @ before[:, near].conj()).argmax()])
            turn = (now * np.roll(before, lag, axis=1).conj()).mean(axis=0)
            return Foreign.PULSE | _echoed(gate, turn, cell, _APART_METRES)
        if runs.max() < _BRIEFLY:
            return Foreign.NONE
        if runs.max() >= _LONG:
            return (
                Foreign.STEADY
                | Foreign.PULSE
                | _echoed(gate, turn, int(runs.argmax()), _APART_METRES)
            )
        likely = (runs >= _BRIEFLY) & (np.abs(np.angle(turn)) > _BRISK)
        if likely[cell := int((likely * power).argmax())]:
            return Foreign.STEADY | _echoed(gate, turn, cell, _ROOM_METRES)
        return Foreign.NONE


def _echoed(gate: RangeGate, turn: np.ndarray, cell: int, metres: float) -> Foreign:
    """Return `ROOM` if several echoes, spread over `metres`, turn just as `cell` does."""
    pure = np.flatnonzero(np.abs(turn) > _PURE)
    cells = pure[np.abs(np.angle(turn[pure] * turn[cell].conj())) < _BRISK]
    # From a driving robot all echoes turn, and some alike by chance.
    if cell not in cells or len(cells) < _ROOM_SHARE * len(pure):
        return Foreign.NONE
    apart = 1 + np.count_nonzero(np.diff(cells) > gate.cells(_APART_METRES))
    return Foreign(
        Foreign.ROOM * bool(apart >= _ROOM_ECHOES and np.ptp(cells) > gate.cells(metres))
    )
