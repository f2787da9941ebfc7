"""The colours of sound images and of people, wherever they are drawn."""

import numpy as np

_PEOPLE = ((255, 159, 28), (46, 230, 166), (255, 94, 168), (250, 240, 90), (170, 140, 255))
_STOPS = np.array([(8, 10, 24), (24, 50, 110), (50, 120, 190), (200, 230, 255)])
_HEAT = np.column_stack(
    [np.interp(np.arange(256), (0, 50, 140, 255), channel) for channel in _STOPS.T]
).astype(np.uint8)


def person_colour(mask_value: int) -> tuple[int, int, int]:
    """Return a person's red, green and blue."""
    return _PEOPLE[(mask_value - 1) % len(_PEOPLE)]


_TINTED = np.vstack([_HEAT, *(_HEAT // 4 + np.array(c, np.uint8) // 4 * 3 for c in _PEOPLE)])
_ROWS = 256 * np.array([0, *(1 + _PEOPLE.index(person_colour(v)) for v in range(1, 256))], "u2")
"""Where in `_TINTED` each mask value's shades begin."""


def overlay(image: np.ndarray, mask: np.ndarray | None) -> np.ndarray:
    """Return a sound image as uint8 RGB, with the mask's people tinted."""
    shades = (image * 255).astype(np.uint8)
    return _TINTED.take(shades if mask is None else _ROWS.take(mask) + shades, axis=0)
