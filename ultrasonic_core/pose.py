"""Rigid poses, in the conventions of REP-103."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ultrasonic_core.errors import InputError


@lru_cache(maxsize=16)
def _matrix(orientation: tuple[float, ...]) -> np.ndarray:
    matrix = Rotation.from_quat(orientation).as_matrix()
    matrix.flags.writeable = False
    return matrix


def _turned(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    # This leaves each coordinate in one piece, on which NumPy is several times faster.
    return (matrix.T @ points.T).T if np.ndim(points) == 2 else points @ matrix


@dataclass(frozen=True)
class Pose:
    """A frame's place in its parent: metres, and a quaternion `(x, y, z, w)`."""

    position: tuple[float, ...] = (0.0, 0.0, 0.0)
    orientation: tuple[float, ...] = (0.0, 0.0, 0.0, 1.0)

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, self.position + self.orientation)):
            raise InputError("a pose holds a number that is not finite")
        if abs(math.hypot(*self.orientation) - 1) > 0.02:
            raise InputError("a pose's quaternion does not have length 1")

    @cached_property
    def rotation(self) -> np.ndarray:
        """The `(3, 3)` matrix that turns this frame's vectors into the parent's."""
        return _matrix(self.orientation)

    def to_parent(self, points: np.ndarray) -> np.ndarray:
        """Express `(..., 3)` points of this frame in the parent."""
        return _turned(points, self.rotation.T) + self.position

    def from_parent(self, points: np.ndarray) -> np.ndarray:
        """Express `(..., 3)` points of the parent in this frame."""
        return _turned(points - self.position, self.rotation)

    @property
    def inverse(self) -> Pose:
        """The parent's pose in this frame."""
        x, y, z, w = self.orientation
        return Pose(tuple(self.from_parent(np.zeros(3)).tolist()), (-x, -y, -z, w))

    def __matmul__(self, child: Pose) -> Pose:
        if self == ORIGIN:
            return child
        turn = Rotation.from_quat(self.orientation) * Rotation.from_quat(child.orientation)
        position = self.to_parent(np.array(child.position))
        return Pose(tuple(position.tolist()), tuple(turn.as_quat().tolist()))


ORIGIN = Pose()
ODOM, BASE_LINK = "odom", "base_link"
"""The usual names of the frame that people are tracked in, and of the robot's (REP-105)."""


class MountSetting(NamedTuple):
    """One of the six numbers that place a sensor."""

    default: float
    low: float
    high: float
    meaning: str


MOUNT_SETTINGS = {
    "height": MountSetting(1.0, 0, 5, "metres above the floor"),
    "pitch": MountSetting(0.0, -90, 90, "degrees; up is positive"),
    "yaw": MountSetting(0.0, -360, 360, "degrees; left is positive"),
    "roll": MountSetting(0.0, -360, 360, "degrees; left side up is positive"),
    "x": MountSetting(0.0, -5, 5, "metres ahead of the base"),
    "y": MountSetting(0.0, -5, 5, "metres left of the base"),
}


def mount_pose(**settings: float) -> Pose:
    """Place the sensor on the robot's base, from any of `MOUNT_SETTINGS`."""
    for name, value in settings.items():
        _, low, high, meaning = MOUNT_SETTINGS[name]
        if not low <= value <= high:
            raise InputError(f"{name}: {value:g} is not from {low} to {high} ({meaning})")
    height, pitch, yaw, roll, x, y = (
        float(settings.get(name, setting.default)) for name, setting in MOUNT_SETTINGS.items()
    )
    turn = Rotation.from_euler("ZYX", [yaw, -pitch, roll], degrees=True)
    return Pose((x, y, height), tuple(turn.as_quat().tolist()))
