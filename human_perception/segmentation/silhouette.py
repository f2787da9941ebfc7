"""Draw each person's mask from their own points, in a square of the image around them."""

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
        cloud, features, context = around(self._cloud.thinned(), self.person, self._everybody)
        carried = np.minimum(cloud.ages, _CARRIED_SECONDS)[:, None] * self.person.velocity
        seen = IMAGE_GRID.project(cloud.eye.from_parent(cloud.places + carried))
        columns, rows = ((seen - self._corner) / self._pixels * GRID).T
        slopes = self._middle[1:] / self.depth
        return placed(cloud, (rows, columns), GRID, features, [*context, *slopes])

    def sources(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the image's column and row under each of the square's, which may be outside it."""
        steps = (np.arange(PIXELS) + 0.5) / PIXELS * self._pixels
        columns, rows = np.rint(self._corner[:, None] + steps).astype(int)
        return columns, rows

    def spread(self, square: np.ndarray) -> np.ndarray:
        """Interpolate the square's `(PIXELS, PIXELS)` values over the image; zero outside it."""
        across, down = (
            np.maximum(1 - np.abs(at[:, None] - np.arange(PIXELS, dtype=np.float32)), 0)
            for size, corner in zip(
                (IMAGE_GRID.width, IMAGE_GRID.height), self._corner, strict=True
            )
            for at in [((np.arange(size) - corner) / self._pixels * PIXELS - 0.5).astype("f4")]
        )
        return down @ square @ across.T
