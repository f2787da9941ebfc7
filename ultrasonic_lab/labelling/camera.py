"""A camera beside the sensor: its lens and its place."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict

from ultrasonic_core.documents import Document, read_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.pose import Pose

_MODELS = ("", "plumb_bob", "rational_polynomial")


@dataclass(frozen=True)
class Lens:
    """As in `CameraInfo`: the image's size, the matrix K, and the distortion."""

    width: int
    height: int
    k: tuple[float, ...]
    d: tuple[float, ...] = ()
    model: str = ""

    def __post_init__(self) -> None:
        if len(self.k) != 9 or min(self.k[0], self.k[4], self.width, self.height) <= 0:
            raise InputError("camera_info: the camera is not calibrated")
        if any(self.d) and (self.model not in _MODELS or len(self.d) > 8):
            raise InputError(f"camera_info: {self.model} distortion is not known; use image_rect")

    @classmethod
    def of(cls, message: Any, rectified: bool) -> "Lens":
        """Read a `CameraInfo`, for its raw images or its `rectified` ones."""
        if rectified:
            return cls(message.width, message.height, (*np.reshape(message.p, (3, 4))[:, :3].flat,))
        return cls(
            message.width, message.height, (*message.k,), (*message.d,), message.distortion_model
        )


GRID_LENS = Lens(
    IMAGE_GRID.width,
    IMAGE_GRID.height,
    (IMAGE_GRID.focal, 0, IMAGE_GRID.centre[0], 0, IMAGE_GRID.focal, IMAGE_GRID.centre[1], 0, 0, 1),
)


class _Loose(Document):
    model_config = ConfigDict(extra="ignore")


class _Matrix(_Loose):
    data: tuple[float, ...]


class _LensFile(_Loose):
    image_width: int
    image_height: int
    camera_matrix: _Matrix
    distortion_model: str = ""
    distortion_coefficients: _Matrix = _Matrix(data=())


def read_lens(path: Path) -> Lens:
    """Read the YAML file that ROS's camera calibration writes."""
    file = read_document(_LensFile, path)
    numbers = file.camera_matrix.data, file.distortion_coefficients.data
    return Lens(file.image_width, file.image_height, *numbers, file.distortion_model)


@dataclass(frozen=True)
class Camera:
    """`optical` is the pose of the camera's optical frame in the sensor's frame."""

    lens: Lens
    optical: Pose

    def look_up(self, picture: np.ndarray, points: np.ndarray, outside: int) -> np.ndarray:
        """Return a picture's value at `(..., 3)` points. It may be scaled from the camera's."""
        lens, seen = self.lens, self.optical.from_parent(points)
        x, y = np.moveaxis(seen[..., :2] / np.maximum(seen[..., 2:], 1e-3), -1, 0)
        k1, k2, p1, p2, k3, k4, k5, k6 = (*lens.d, *[0.0] * 8)[:8]
        r = x**2 + y**2
        radial = (1 + r * (k1 + r * (k2 + r * k3))) / (1 + r * (k4 + r * (k5 + r * k6)))
        across = x * radial + 2 * p1 * x * y + p2 * (r + 2 * x**2)
        down = y * radial + 2 * p2 * x * y + p1 * (r + 2 * y**2)
        u = (lens.k[0] * across + lens.k[2] + 0.5) / lens.width
        v = (lens.k[4] * down + lens.k[5] + 0.5) / lens.height
        # Far outside the image, a distortion's polynomial folds back into it.
        inside = (u >= 0) & (u < 1) & (v >= 0) & (v < 1) & (seen[..., 2] > 0) & (radial > 0.5)
        rows, columns = (
            np.where(inside, at * size, 0).astype(int)
            for at, size in zip((v, u), picture.shape, strict=True)
        )
        return np.where(inside, picture[rows, columns].astype(int), outside)
