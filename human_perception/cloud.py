"""The last two seconds of moving points, in `odom`: what every model of an array reads."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ultrasonic_core.frame import Frame
from ultrasonic_core.ping import follows
from ultrasonic_core.pose import Pose

SECONDS = 2.0
COAST_SECONDS = 0.9
"""The longest gap in the pings, or in somebody's echoes, over which people are followed."""
TRAITS = 8
"""Numbers per point besides its place and age, each of about unit size."""
_DRIVING, _JUMP = 0.01, 5.0
"""Speeds in m/s above which the sensor moves, and above which odometry has been reset."""
_RECENT_SECONDS = 0.72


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

    def thinned(self) -> "Cloud":
        """Leave out every other one of the older points, which saves time and loses little."""
        old = np.count_nonzero(self.ages > _RECENT_SECONDS)
        return self[np.r_[:old:2, old : len(self.ages)]]

    def __getitem__(self, rows: slice | np.ndarray) -> "Cloud":
        return Cloud(self.places[rows], self.ages[rows], self.traits[rows], self.eye, self.floor)


class CloudMemory:
    """Collects the moving points of an array's frames."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget every point."""
        self._pings: deque[tuple[int, np.ndarray]] = deque()
        self._before: Frame | None = None

    def add(self, frame: Frame, sensor: Pose) -> np.ndarray:
        """Take in a frame heard from `sensor` in `odom`, and return its places and traits."""
        if not (self._before and within_a_track(frame, self._before)):
            self.reset()
            self._sensor, elapsed = sensor, 1.0
        else:
            elapsed = min((frame.stamp - self._before.stamp) * 1e-9, 0.3)
        ahead = np.array([1.0, 0.0, 0.0])
        speed = np.linalg.norm(sensor.to_parent(ahead) - self._sensor.to_parent(ahead)) / elapsed
        if speed > _JUMP:
            self.reset()
        self._before, self._sensor = frame, sensor
        rows = np.empty((0, 3 + TRAITS))
        if frame.moving is not None:
            intensity, snr, fast, slow, share, closing = frame.moving[:, 3:].T
            distance = np.linalg.norm(frame.moving[:, :3], axis=1)
            traits = [
                np.log10(intensity * distance**3 + 1e-12),
                np.clip(snr, 0, 40) / 10 - 2,
                np.clip(fast, -30, 6) / 10 + 0.5,
                np.clip(slow, -30, 6) / 10 + 0.5,
                share / 4 + 1,
                np.clip(closing / 4, -2, 2),
                np.minimum(distance, 4) - 2,
                np.full(len(snr), np.clip(speed / _DRIVING - 1, -1, 1)),
            ]
            rows = np.column_stack([sensor.to_parent(frame.moving[:, :3]), *traits])
        self._pings.append((frame.stamp, rows))
        while self._pings[0][0] <= frame.stamp - round(SECONDS * 1e9):
            self._pings.popleft()
        return rows

    @property
    def seconds(self) -> float:
        """From the oldest ping that is kept to the newest."""
        return (self._pings[-1][0] - self._pings[0][0]) * 1e-9

    def cloud(self) -> Cloud:
        """Return what has been taken in."""
        assert self._before
        (stamps, pings), rig = zip(*self._pings, strict=True), self._before.rig
        ages = np.repeat((stamps[-1] - np.array(stamps)) * 1e-9, [len(rows) for rows in pings])
        rows, centre = np.vstack(pings), self._sensor.to_parent(rig.profile.centre)
        eye = Pose(tuple(centre.tolist()), self._sensor.orientation)
        floor = self._sensor.position[2] - rig.mount.position[2]
        return Cloud(rows[:, :3], ages, rows[:, 3:], eye, floor)
