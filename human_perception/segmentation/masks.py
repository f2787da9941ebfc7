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


def draw_mask(model: Model, sighting: Sighting, cloud: Cloud) -> np.ndarray | None:
    """Return uint8 `(rows, columns)`, from each person's points or, if there is one, the image."""
    mask, people = np.zeros((IMAGE_GRID.height, IMAGE_GRID.width), np.uint8), sighting.people
    if people and model.card.input == "sound-image":
        if sighting.frame.image is None:
            return None
        return split_mask(model(sighting.frame.image[None, None])[0, 0] > 0.5, sighting)
    squares = [Square(cloud, person, people) for person in people]
    if squares := sorted((s for s in squares if s.in_view), key=lambda square: -square.depth):
        drawn = model(*batched([square.example() for square in squares], GRID))
        for square, pixels in zip(squares, drawn[:, 0], strict=True):
            where, values = square.spread(pixels)
            mask[where][values > THRESHOLD] = square.person.mask_value
    return mask
