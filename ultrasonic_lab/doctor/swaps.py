"""Find channels that are wired to each other's microphones."""

from itertools import combinations

import numpy as np

from ultrasonic_beamformer.direction import DirectionFinder
from ultrasonic_core.ping import Rig

_BETTER, _MOST = 0.04, 4


def swapped(
    rig: Rig, carrier: float, direct: np.ndarray, echoes: np.ndarray
) -> list[tuple[int, int]]:
    """Return the pairs whose exchange makes waves of `(n, microphones)` snapshots.

    The `direct` wave's must come from the emitter. The `echoes` may come from anywhere.
    """
    finder, count = DirectionFinder(rig, carrier), rig.profile.channels
    expected = np.exp(-2j * np.pi * carrier * rig.profile.direct_paths / rig.sound_speed)
    direct, echoes = (
        each / (np.abs(each) + 0.1 * np.abs(each).mean(axis=-1, keepdims=True))
        for each in (direct, echoes)
    )

    def fits(order: np.ndarray) -> np.ndarray:
        heard = echoes[:, order]
        _, waves = finder.refine(heard, finder.scan(heard), np.ones(len(heard)))
        return np.append(np.abs(waves).mean(axis=1), abs(np.vdot(expected, direct[order])) / count)

    def exchanged(order: np.ndarray, pair: tuple[int, int]) -> np.ndarray:
        order = order.copy()
        order[[*pair]] = order[[*pair[::-1]]]
        return order

    def gain(pair: tuple[int, int]) -> float:
        # An echo that is really two waves fits badly in any order, so it counts for little.
        after = fits(exchanged(order, pair))
        return float(np.average(after - before, weights=np.maximum(after, before) ** 8))

    order, pairs = np.arange(count), list[tuple[int, int]]()
    while count >= 8 and len(pairs) < _MOST:
        before = fits(order)
        best = max(combinations(range(count), 2), key=gain)
        if gain(best) < _BETTER:
            break
        pairs.append(best)
        order = exchanged(order, best)
    return pairs
