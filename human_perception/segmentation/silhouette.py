"""Draw each person's mask from their own points, in a square of the image around them."""

import math
from collections.abc import Sequence

import numpy as np

from human_perception.cloud import Cloud
from human_perception.point_batch import PointBatch, around, placed
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import Person

GRID, PIXELS = (20, 20), 80
_SIDE = 2.56
"""The square's side in metres, at the person's depth."""
_NEAREST = 0.4
_CARRIED_SECONDS = 0.7
_FINE = 16
_TENTS = np.arange(_FINE * (PIXELS + 1) + 1)[:, None] / _FINE - 1 - np.arange(PIXELS)
_TENTS = np.maximum(1 - np.abs(_TENTS), 0).astype(np.float32)
"""Weights that interpolate at every `_FINE`th of a pixel, from one before the square's first."""


class Square:
    """The part of the image around one of `everybody`."""

    def __init__(self, cloud: Cloud, person: Person, everybody: Sequence[Person]) -> None:
        self._cloud, self.person, self._everybody = cloud, person, everybody
        self._middle = cloud.eye.from_parent(person.position)
        self.in_view = abs(self._middle[1]) < self._middle[0] + _SIDE / 2 and self._middle[0] > 0
        self.depth = self._middle[0] = max(float(self._middle[0]), _NEAREST)
        self._pixels = _SIDE * IMAGE_GRID.focal / self.depth
        self._corner = IMAGE_GRID.project(self._middle) - self._pixels / 2

    def example(self) -> PointBatch:
        """Return the network's input. Older points are carried along with the person."""
        cloud, features, context = around(self._cloud.thinned, self.person, self._everybody)
        carried = np.minimum(cloud.ages, _CARRIED_SECONDS) * self.person.velocity[:, None]
        seen = IMAGE_GRID.project(cloud.eye.from_parent(cloud.places + carried.T))
        columns, rows = ((seen - self._corner) * (GRID[0] / self._pixels)).T.astype(np.float32)
        slopes = self._middle[1:] / self.depth
        return placed(cloud, (rows, columns), GRID, features, [*context, *slopes])

    def sources(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the image's column and row under each of the square's, which may be outside it."""
        steps = (np.arange(PIXELS) + 0.5) / PIXELS * self._pixels
        columns, rows = np.rint(self._corner[:, None] + steps).astype(int)
        return columns, rows

    def spread(self, square: np.ndarray, level: float) -> tuple[tuple[slice, slice], np.ndarray]:
        """Return some rows and columns of the image, and where in them `square` passes `level`."""
        above, (left, top) = square > level, self._corner.tolist()
        columns, across = self._weights(IMAGE_GRID.width, left, above.any(axis=0))
        rows, down = self._weights(IMAGE_GRID.height, top, above.any(axis=1))
        return (rows, columns), down @ (square @ across.T) > level

    def _weights(self, size: int, corner: float, wanted: np.ndarray) -> tuple[slice, np.ndarray]:
        """Return the image's pixels beside the `wanted` ones, and what interpolates them."""
        step, (own,) = self._pixels / PIXELS, wanted.nonzero()
        start, stop = (own.item(0) - 0.5, own.item(-1) + 1.5) if len(own) else (0, 0)
        first = min(max(math.ceil(corner + start * step), 0), size)
        last = min(max(math.ceil(corner + stop * step), first), size)
        at = np.arange(first, last) * (_FINE / step) + (_FINE * (0.5 - corner / step) + 0.5)
        return slice(first, last), _TENTS.take(at.astype(int), axis=0, mode="clip")
