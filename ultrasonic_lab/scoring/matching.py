"""Pair what was found with what was there."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ultrasonic_core.people import Action, Person, Truth

GATE = 0.5
"""Metres within which a found person can be a true one."""


def gaps(truth: Truth, true: Sequence[Person], found: Sequence[Person]) -> np.ndarray:
    """Return `(true, found)` metres apart, NaN past the gate; for one microphone, in range."""
    places = [np.reshape([p.position for p in people], (-1, 3)) for people in (true, found)]
    if truth.rig.profile.channels == 1:
        sensor = (truth.base @ truth.rig.mount).position
        places = [np.linalg.norm(each - sensor, axis=1, keepdims=True) for each in places]
    distances = cdist(*places)
    return np.where(distances <= GATE, distances, np.nan)


def assign(distances: np.ndarray) -> dict[int, int]:
    """Return the column of each row that has one: as many pairs as can be, then the nearest."""
    rows, columns = linear_sum_assignment(np.nan_to_num(distances, nan=1e3))
    return {r: c for r, c in zip(rows, columns, strict=True) if np.isfinite(distances[r, c])}


def match_people(
    truth: Truth, found: Sequence[Person]
) -> list[tuple[Person, Action, Person | None]]:
    """Return everybody who counts, with their action and the person found for them."""
    counted = truth.in_view()
    pairs = assign(gaps(truth, [person for person, _ in counted], found))
    return [(*each, found[pairs[i]] if i in pairs else None) for i, each in enumerate(counted)]
