"""Share a merged person mask out among the tracked people."""

import numpy as np

from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import Sighting

_REACH = 1.0
"""Metres to the side of a person beyond which a pixel cannot be theirs."""


def split_mask(merged: np.ndarray, sighting: Sighting) -> np.ndarray:
    """Give each pixel of a boolean mask the value of the person nearest to its ray.

    The sound image is scaled to its own peak, so in an empty room a network sees shapes in noise.
    Pixels near nobody are therefore background.
    """
    mask = np.zeros(merged.shape, np.uint8)
    if not sighting.people:
        return mask
    places = np.array([person.position for person in sighting.people])
    places = sighting.sensor.from_parent(places) - sighting.frame.rig.profile.centre
    slopes = (IMAGE_GRID.centre[0] - np.arange(IMAGE_GRID.width)) / IMAGE_GRID.focal
    aside = np.abs(slopes * places[:, :1] - places[:, 1:2]) / np.hypot(1, slopes)
    values = np.array([person.mask_value for person in sighting.people], np.uint8)
    return np.multiply(
        merged, values[aside.argmin(axis=0)] * (aside.min(axis=0) < _REACH), out=mask
    )
