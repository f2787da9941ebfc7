"""The last two seconds of moving points, in `odom`: what every model of an array reads."""

import math
from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ultrasonic_core.frame import MOVING_FIELDS, Frame
from ultrasonic_core.ping import follows
from ultrasonic_core.pose import ORIGIN, Pose

SECONDS = 2.0
COAST_SECONDS = 0.9
"""The longest gap in the pings, or in somebody's echoes, over which people are followed."""
TRAITS = 8
"""Numbers per point besides its place and age, each of about unit size."""
LEVEL, SLOW = 0, 3
"""Among the traits, the base-10 logarithms of a point's level and of the share that is motion."""
_DRIVING, _JUMP = 0.01, 5.0
"""Speeds in m/s above which the sensor moves, and above which odometry has been reset."""
_RECENT_SECONDS = 0.72
_AHEAD, _NOTHING = np.array([1.0, 0.0, 0.0]), np.empty((0, len(MOVING_FIELDS)), np.float32)
_LOWEST, _HIGHEST, _UNITS, _SHIFTS = np.array(
    [(0, 40, 10, -2), (-30, 6, 10, 0.5), (-30, 6, 10, 0.5), (-99, 99, 4, 1), (-8, 8, 4, 0)], "f4"
).T[..., None]
"""What brings `snr`, `fast`, `slow`, `share` and `closing` to about unit size."""


def within_a_track(later: Frame, earlier: Frame | None) -> bool:
    """Say whether the gap between two frames is short enough for people to be followed over it."""
    return bool(
        earlier and follows(later, earlier, int(COAST_SECONDS / later.rig.profile.period) + 1)
    )


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points from the oldest to the newest: `(n, 3)` places, ages in seconds, and traits.

    `eye` is the pose of the array's centre, and `floor` the height of the floor, both in `odom`.
    """

    places: np.ndarray
    ages: np.ndarray
    traits: np.ndarray
    eye: Pose
    floor: float

    @cached_property
    def ground(self) -> Pose:
        """The level frame on the floor under the array, facing where the array faces."""
        (x, y, _), forward = self.eye.position, self.eye.rotation[:, 0]
        half = np.arctan2(forward[1], forward[0]) / 2
        return Pose((x, y, self.floor), (0.0, 0.0, float(np.sin(half)), float(np.cos(half))))

    @cached_property
    def mount(self) -> tuple[float, float]:
        """The array's height, and the sine of its pitch."""
        return self.eye.position[2] - self.floor, float(self.eye.rotation[2, 0])

    def newest(self, seconds: float) -> "Cloud":
        """Return the points younger than `seconds`."""
        return self[np.count_nonzero(self.ages >= seconds - 1e-3) :]

    @cached_property
    def thinned(self) -> "Cloud":
        """This without every other one of the older points, which saves time and loses little."""
        old = np.count_nonzero(self.ages > _RECENT_SECONDS)
        return self[np.concatenate([np.arange(0, old, 2), np.arange(old, len(self.ages))])]

    def __getitem__(self, rows: slice | np.ndarray) -> "Cloud":
        """Select by a slice or by indices. Each column stays in one piece, which is faster."""
        places, ages, traits = (
            each[rows] if isinstance(rows, slice) else each.T.take(rows, axis=-1).T
            for each in (self.places, self.ages, self.traits)
        )
        return Cloud(places, ages, traits, self.eye, self.floor)


class CloudMemory:
    """Collects the moving points of an array's frames."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget every point."""
        self._pings: deque[tuple[int, int]] = deque()
        """The stamp of each, and its number of points."""
        self._stamps, self._places = np.empty(0, np.int64), np.empty((3, 0))
        self._traits = np.empty((TRAITS, 0), np.float32)
        self._before: Frame | None = None
        self._sensor = ORIGIN

    def add(self, frame: Frame, sensor: Pose) -> np.ndarray:
        """Take in a frame heard from `sensor` in `odom`, and return its places and traits."""
        speed = 0.0
        if not (self._before and within_a_track(frame, self._before)):
            self.reset()
        elif sensor != self._sensor:
            elapsed = min((frame.stamp - self._before.stamp) * 1e-9, 0.3)
            speed = math.dist(sensor.to_parent(_AHEAD), self._sensor.to_parent(_AHEAD)) / elapsed
            if speed > _JUMP:
                self.reset()
        self._before, self._sensor = frame, sensor
        moving = _NOTHING if frame.moving is None else frame.moving
        places, traits = sensor.to_parent(moving[:, :3]).T, _traits(moving, speed)
        self._pings.append((frame.stamp, len(moving)))
        old = 0
        while self._pings[0][0] <= frame.stamp - round(SECONDS * 1e9):
            old += self._pings.popleft()[1]
        self._stamps = np.concatenate([self._stamps[old:], np.full(len(moving), frame.stamp)])
        self._places = np.concatenate([self._places[:, old:], places.copy()], axis=1)
        self._traits = np.concatenate([self._traits[:, old:], traits], axis=1)
        return np.concatenate([places, traits]).T

    @property
    def seconds(self) -> float:
        """From the oldest ping that is kept to the newest."""
        return (self._pings[-1][0] - self._pings[0][0]) * 1e-9

    def cloud(self) -> Cloud:
        """Return what has been taken in."""
        assert self._before
        rig, ages = self._before.rig, (self._before.stamp - self._stamps) * 1e-9
        centre = self._sensor.to_parent(rig.profile.centre)
        eye = Pose(tuple(centre.tolist()), self._sensor.orientation)
        floor = self._sensor.position[2] - rig.mount.position[2]
        return Cloud(self._places.T, ages.astype(np.float32), self._traits.T, eye, floor)


def _traits(moving: np.ndarray, speed: float) -> np.ndarray:
    """Return `(TRAITS, points)`: a level, the fields from `snr` on, the range and the speed."""
    fields, traits = moving.T.copy(), np.empty((TRAITS, len(moving)), np.float32)
    distance = np.sqrt((fields[:3] ** 2).sum(axis=0))
    traits[0] = np.log10(fields[3] * distance**3 + 1e-12)
    traits[1:6] = np.minimum(np.maximum(fields[4:], _LOWEST), _HIGHEST) / _UNITS + _SHIFTS
    traits[6], traits[7] = np.minimum(distance, 4) - 2, min(speed / _DRIVING - 1, 1)
    return traits
