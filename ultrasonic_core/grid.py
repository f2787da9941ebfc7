"""The directions that an image's pixels look in, from the array's centre."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class PinholeGrid:
    """A centred pinhole camera. Columns run to the right (-y) and rows run down (-z)."""

    width: int = 180
    height: int = 120
    focal: float = 90.0

    @property
    def centre(self) -> tuple[float, float]:
        """The column and row straight ahead. Whole numbers are pixel centres, as in ROS."""
        return (self.width - 1) / 2, (self.height - 1) / 2

    @property
    def pixel_angles(self) -> tuple[float, float]:
        """The largest angle from one column, and one row, to the next, in radians."""
        return 1 / self.focal, 1 / self.focal

    def directions(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return unit vectors in the sensor frame, `(rows, columns, 3)`."""
        left, up = np.meshgrid(self.centre[0] - columns, self.centre[1] - rows)
        rays = np.stack([np.full_like(left, self.focal), left, up], axis=-1)
        return rays / np.linalg.norm(rays, axis=-1, keepdims=True)

    def project(self, points: np.ndarray) -> np.ndarray:
        """Return the column and row, `(..., 2)`, of `(..., 3)` points; far off if behind."""
        return self.centre - self.focal * points[..., 1:] / np.maximum(points[..., :1], 1e-3)


@dataclass(frozen=True)
class AngleGrid:
    """Even steps in azimuth and elevation. The defaults are the scan of Tanigawa et al."""

    width: int = 91
    height: int = 121
    step: float = 1.0
    """Degrees per pixel."""

    @property
    def pixel_angles(self) -> tuple[float, float]:
        """The largest angle from one column, and one row, to the next, in radians."""
        return np.radians(self.step), np.radians(self.step)

    def directions(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return unit vectors in the sensor frame, `(rows, columns, 3)`."""
        left, up = np.meshgrid((self.width - 1) / 2 - columns, (self.height - 1) / 2 - rows)
        return unit_vectors(np.radians(left * self.step), np.radians(up * self.step))


Grid = PinholeGrid | AngleGrid
IMAGE_GRID = PinholeGrid()


def unit_vectors(azimuth: np.ndarray, elevation: np.ndarray) -> np.ndarray:
    """Return `(..., 3)` directions; angles are radians, positive to the left and up."""
    level = np.cos(elevation)
    return np.stack([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)], axis=-1)


def spherical(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the range, azimuth and elevation (radians) of `(..., 3)` points."""
    x, y, z = np.moveaxis(points, -1, 0)
    level = np.hypot(x, y)
    return np.hypot(level, z), np.arctan2(y, x), np.arctan2(z, level)
