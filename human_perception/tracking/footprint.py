"""The floor that a person may take up, as points that a robot keeps clear of."""

from functools import cache

import numpy as np

from ultrasonic_core.people import Person

_HEIGHT = 0.3
"""Within what Nav2's collision monitor looks at by default."""
_ALONG, _BETWEEN = 0.04, 0.25
"""Metres between the points of a ring, and between rings."""


@cache
def _rings(outer: float) -> np.ndarray:
    radii = np.arange(outer, 0.1, -_BETWEEN)
    turns = np.hstack([r * np.exp(1j * np.arange(0, 2 * np.pi, _ALONG / r)) for r in radii])
    return np.column_stack([turns.real, turns.imag, np.full(len(turns), _HEIGHT)])


def footprint(person: Person, floor: float) -> np.ndarray:
    """Return a person's middle, and rings around it, `(n, 3)`."""
    return np.vstack(
        [person.position, _rings(person.radius) + np.append(person.position[:2], floor)]
    )
