"""Flatten points into a planar scan."""

import numpy as np

from ultrasonic_beamformer.direction import DirectionFinder
from ultrasonic_core.frame import Scan
from ultrasonic_core.grid import unit_vectors
from ultrasonic_core.ping import Rig

_STEP = np.radians(1.0)
_HEIGHTS = (0.1, 2.0)
"""Points outside these heights above the floor are the floor and the ceiling."""


class Scanner:
    """The nearest point per degree of bearing, across the array's field of view."""

    def __init__(self, rig: Rig, directions: DirectionFinder) -> None:
        self._rig = rig
        bearings = np.arange(90) * _STEP
        level = np.zeros_like(bearings)
        seen = directions.in_view(unit_vectors(bearings, level))
        seen &= directions.in_view(unit_vectors(-bearings, level))
        self.half_width = int(seen.argmin()) - 1
        """Whole degrees in view to either side; negative if the array has no field of view."""

    def __call__(self, points: np.ndarray) -> Scan:
        """Project `Frame.points` onto the sensor's x-y plane."""
        heights = self._rig.mount.to_parent(points[:, :3])[:, 2]
        x, y = points[(heights > _HEIGHTS[0]) & (heights < _HEIGHTS[1]), :2].T
        beams = np.rint(np.arctan2(y, x) / _STEP).astype(int) + self.half_width
        ranges = np.full(2 * self.half_width + 1, np.inf, np.float32)
        inside = (beams >= 0) & (beams < len(ranges))
        np.minimum.at(ranges, beams[inside], np.hypot(x, y)[inside])
        ranges[ranges < self._rig.profile.range[0]] = -np.inf
        return Scan(float(-self.half_width * _STEP), float(_STEP), ranges)
