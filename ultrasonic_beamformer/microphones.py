"""Tell which microphones work."""

import numpy as np

from ultrasonic_core.detection import cell_power

_DEAD = 0.1
"""A microphone is dead below this share of the amplitude that the louder ones hear."""
_CREST = 6.0
_DOUBT_SECONDS = 2.0
"""How long it must then work to be used again, so that a loose contact stays out."""


class Microphones:
    """`alive` says which are to be used."""

    def __init__(self, channels: int) -> None:
        self.alive, self._doubted = np.ones(channels, bool), np.zeros(channels)

    def listen(self, echoes: np.ndarray, period: float) -> bool:
        """Take in `(microphones, cells)` echoes, and say whether that changes which are alive."""
        levels, before = np.sqrt(cell_power(echoes.T)), self.alive
        if levels.min() > _DEAD * levels.max() and before.all():
            return False
        silent = levels <= _DEAD * np.sort(levels)[3 * len(levels) // 4]
        if (faint := ~silent & (levels <= _DEAD * levels.max())).any():
            # With most of them dead, that yardstick is dead too. One that works hears a pulse.
            heard = np.abs(echoes[faint])
            silent[faint] = heard.max(axis=1) <= _CREST * np.median(heard, axis=1)
        self._doubted = np.where(silent, _DOUBT_SECONDS, self._doubted - period)
        self.alive = self._doubted <= 0
        return not np.array_equal(before, self.alive)
