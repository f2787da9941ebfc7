"""Draw the tracked people into one mask."""

import numpy as np

from human_perception.cloud import Cloud
from human_perception.model import Model
from human_perception.point_batch import batched
from human_perception.segmentation.instances import split_mask
from human_perception.segmentation.silhouette import GRID, Square
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import Sighting

THRESHOLD = 0.4
_KEPT = 90_000_000
"""Nanoseconds for which a person's shape follows their track, before it is drawn anew."""


class Masks:
    """Draws people from their own points or, if the model reads that, from the sound image."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._shapes: dict[int, tuple[int, np.ndarray]] = {}
        """By id, when a person's square was drawn, and its probabilities."""

    def __call__(self, sighting: Sighting, cloud: Cloud) -> np.ndarray | None:
        """Return uint8 `(rows, columns)`."""
        mask, people = np.zeros((IMAGE_GRID.height, IMAGE_GRID.width), np.uint8), sighting.people
        if people and self._model.card.input == "sound-image":
            if sighting.frame.image is None:
                return None
            return split_mask(self._model(sighting.frame.image[None, None])[0, 0] > 0.5, sighting)
        squares = [Square(cloud, person, people) for person in people]
        squares = sorted((s for s in squares if s.in_view), key=lambda square: -square.depth)
        self._draw(squares, sighting.stamp)
        for square in squares:
            where, inside = square.spread(self._shapes[square.person.id][1], THRESHOLD)
            mask[where][inside] = square.person.mask_value
        return mask

    def _draw(self, squares: list[Square], now: int) -> None:
        self._shapes = {
            id: shape for id, shape in self._shapes.items() if 0 <= now - shape[0] < _KEPT
        }
        if due := [square for square in squares if square.person.id not in self._shapes]:
            drawn = self._model(*batched([square.example() for square in due], GRID))[:, 0]
            self._shapes |= {s.person.id: (now, each) for s, each in zip(due, drawn, strict=True)}
