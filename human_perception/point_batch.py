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
    own += [ages - 1, 2 * np.exp(ages * (-1 / _FRESH_SECONDS)), *features]
    points = np.array([*own, *cloud.traits.T], np.float32)
    if not inside.all():
        points = points.compress(inside, axis=1)
    # The first trait is a level, which the sensor's unknown gain shifts.
    points[len(own)] -= points[len(own)].sum() / max(points.shape[1], 1)
    return PointBatch(points.T, np.array([[*context, *cloud.mount]], np.float32))


def batched(examples: Sequence[PointBatch], grid: tuple[int, int]) -> PointBatch:
    """Join single examples."""
    count, start = sum(len(example.points) for example in examples), 0
    points = np.empty((count, examples[0].points.shape[1]), np.float32)
    for index, (own, _) in enumerate(examples):
        rows = points[start : (start := start + len(own))]
        rows[:] = own
        rows[:, 0] += index * grid[0] * grid[1]
    return PointBatch(points, np.concatenate([example.context for example in examples]))


def around(
    cloud: Cloud, person: Person, everybody: Sequence[Person]
) -> tuple[Cloud, list[np.ndarray], list[float]]:
    """Return the points near a person, their features from that person's middle, and a context.

    Depth runs away from the sensor, and width to the left of that.
    """
    (px, py, pz), (vx, vy, _) = person.position.tolist(), person.velocity.tolist()
    x, y = (cloud.places[:, 0] - px).astype("f4"), (cloud.places[:, 1] - py).astype("f4")
    gaps = x**2 + y**2
    if vx or vy:
        gaps = np.minimum(gaps, (x + vx * cloud.ages) ** 2 + (y + vy * cloud.ages) ** 2)
    (near,) = (gaps < _REACH**2).nonzero()
    cloud, x, y = cloud[near], x[near], y[near]
    rival = np.full(len(near), _REACH**2, np.float32)
    for other in everybody:
        if other is not person:
            (ox, oy, _), (ux, uy, _) = other.position.tolist(), other.velocity.tolist()
            gaps = (x + (px - ox) + ux * cloud.ages) ** 2 + (y + (py - oy) + uy * cloud.ages) ** 2
            rival = np.minimum(rival, gaps)
    away = complex(px - cloud.eye.position[0], py - cloud.eye.position[1])
    turn = away.conjugate() / max(abs(away), 1e-6)
    offsets, velocity = (x + 1j * y) * (2 * turn), complex(vx, vy) * turn
    carried = offsets + 2 * velocity * cloud.ages
    features = [offsets.real, offsets.imag, carried.real, carried.imag]
    features += [2 * (cloud.places[:, 2] - (cloud.floor + 1)), 2 * (_REACH - np.sqrt(rival))]
    context = [abs(away) - 2, pz - cloud.floor, velocity.real, velocity.imag, abs(velocity)]
    return cloud, features, context
