"""The input of the networks that read points: each point with its cell in a grid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from human_perception.cloud import Cloud
from ultrasonic_core.people import Person

_FRESH_SECONDS = 0.15
_REACH = 1.25
"""Metres from a person's middle within which points may be theirs."""


class PointBatch(NamedTuple):
    """Float32 `points`, `(n, 1 + features)`, and `context`, `(examples, features)`.

    Column 0 of `points` is the cell, counted row by row through one example's grid after another.
    """

    points: np.ndarray
    context: np.ndarray


def placed(
    cloud: Cloud,
    where: tuple[np.ndarray, np.ndarray],
    grid: tuple[int, int],
    features: Sequence[np.ndarray],
    context: Sequence[float],
) -> PointBatch:
    """Make one example of those points whose fractional row and column lie in the grid."""
    (rows, columns), ages = where, cloud.ages
    row, column = np.floor(rows), np.floor(columns)
    inside = (row >= 0) & (row < grid[0]) & (column >= 0) & (column < grid[1])
    own = [row * grid[1] + column, 2 * (rows - row) - 1, 2 * (columns - column) - 1]
    own += [ages - 1, 2 * np.exp(-ages / _FRESH_SECONDS), *features]
    points = np.empty((len(ages), len(own) + cloud.traits.shape[1]), np.float32)
    points[:, : len(own)], points[:, len(own) :] = np.transpose(own), cloud.traits
    points = points[inside]
    # The first trait is a level, which the sensor's unknown gain shifts.
    points[:, len(own)] -= points[:, len(own)].sum() / max(len(points), 1)
    return PointBatch(points, np.array([[*context, *cloud.mount]], np.float32))


def batched(examples: Sequence[PointBatch], grid: tuple[int, int]) -> PointBatch:
    """Join single examples."""
    points = np.vstack([example.points for example in examples])
    counts = [len(example.points) for example in examples]
    points[:, 0] += np.repeat(np.arange(len(examples)) * grid[0] * grid[1], counts)
    return PointBatch(points, np.vstack([example.context for example in examples]))


def around(
    cloud: Cloud, person: Person, everybody: Sequence[Person]
) -> tuple[Cloud, list[np.ndarray], list[float]]:
    """Return the points near a person, their features from that person's middle, and a context.

    Depth runs away from the sensor, and width to the left of that.
    """
    x, y = (cloud.places[:, axis] - person.position[axis] for axis in (0, 1))
    vx, vy = person.velocity[:2]
    gaps = np.minimum(x**2 + y**2, (x + vx * cloud.ages) ** 2 + (y + vy * cloud.ages) ** 2)
    near = np.flatnonzero(gaps < _REACH**2)
    cloud, offsets = cloud[near], x[near] + 1j * y[near]
    away = complex(*(person.position - cloud.eye.position)[:2])
    turn = away.conjugate() / max(abs(away), 1e-6)
    offsets, velocity = offsets * turn, complex(vx, vy) * turn
    carried, rival = offsets + velocity * cloud.ages, np.full(len(near), _REACH)
    for other in everybody:
        if other is not person:
            then = other.position[:2] - cloud.ages[:, None] * other.velocity[:2]
            rival = np.minimum(rival, np.hypot(*(cloud.places[:, :2] - then).T))
    features = [2 * part for each in (offsets, carried) for part in (each.real, each.imag)]
    features += [2 * (cloud.places[:, 2] - cloud.floor - 1), 2 * (_REACH - rival)]
    height = person.position[2] - cloud.floor
    context = [abs(away) - 2, height, velocity.real, velocity.imag, abs(velocity)]
    return cloud, features, context
