"""Where the robot's base is in `odom`."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ultrasonic_core.pose import ODOM, ORIGIN, Pose

KEPT, _LOOK_BACK = 5 * 10**9, 300_000_000
"""Nanoseconds for which poses are worth keeping, and over which the base is seen to move."""
STALE, _STALE_MOVING = 1_100_000_000, 550_000_000
"""Nanoseconds for which the last pose of a resting base, and of a moving one, is carried on."""
_BASELINE, _ON_TIME = 80_000_000, 200_000
FASTEST = 3.2
"""A step of more m/s than this is a reset of the odometry, and no motion."""
_STILL_METRES, _STILL_RADIANS = 0.002, 0.002


class Base(NamedTuple):
    """The robot's base at `stamp` nanoseconds, in the frame of its odometry."""

    stamp: int
    pose: Pose
    frame_id: str = ODOM


class Odometry:
    """Stamped poses of the base. Only those up to a ping's stamp are used for it.

    `recorded` poses are read as far as they are asked for, and forgotten again.
    """

    def __init__(self, recorded: Iterable[Base] = ()) -> None:
        self._recorded = iter(recorded)
        self.frame_id, self.required = ODOM, False
        self._stamps: list[int] = []
        self._poses: list[Pose] = []

    def add(self, stamp: int, pose: Pose, frame_id: str = ODOM) -> None:
        """Append a pose. Time running backwards, as in a looping bag, drops what lies after it."""
        keep, self.frame_id = bisect_right(self._stamps, stamp), frame_id
        self._stamps[keep:], self._poses[keep:] = [stamp], [pose]

    def forget(self, before: int) -> None:
        """Let go of what no ping from `before` on needs."""
        drop = self._index(before - _LOOK_BACK)
        del self._stamps[:drop], self._poses[:drop]

    def known(self, stamp: int) -> bool:
        """Say whether there has been any odometry by `stamp`."""
        while not (self._stamps and self._stamps[-1] > stamp) and (
            base := next(self._recorded, None)
        ):
            self.add(*base)
            self.forget(min(base.stamp, stamp) - KEPT)
        return bool(self._stamps) and self._stamps[0] <= stamp

    def ahead(self, stamp: int) -> bool:
        """Say whether all odometry lies far after `stamp`, as if on another clock."""
        return bool(self._stamps) and self._stamps[0] > stamp + STALE

    def pose(self, stamp: int) -> Pose | None:
        """Return the base's pose, carried on from the last at its velocity, or `None` if too old.

        With no odometry at all, the base is at the origin, unless some is `required`.
        """
        if not self.known(stamp):
            return None if self.required or self._stamps else ORIGIN
        last = self._index(stamp)
        pose, age = self._poses[last], stamp - self._stamps[last]
        if age < _ON_TIME:
            return pose
        if age > STALE or (age > _STALE_MOVING and self.moves(stamp)):
            return None
        seconds, shift, turn = self._motion(stamp, _BASELINE)
        still = not (shift.any() or turn.any())
        if still or not seconds or np.linalg.norm(shift) > FASTEST * seconds:
            return pose
        share = min(age, _STALE_MOVING) * 1e-9 / seconds
        # The chord of an arc turns by half as much as the heading, before and after.
        shift = Rotation.from_rotvec(turn * (1 + share) / 2).apply(shift * share)
        turned = Rotation.from_rotvec(turn * share) * Rotation.from_quat(pose.orientation)
        return Pose(tuple((pose.position + shift).tolist()), tuple(turned.as_quat().tolist()))

    def moves(self, stamp: int) -> bool:
        """Say whether the base was last known to move."""
        if not self.known(stamp):
            return False
        _, shift, turn = self._motion(stamp, _LOOK_BACK)
        return bool(np.linalg.norm(shift) > _STILL_METRES or np.linalg.norm(turn) > _STILL_RADIANS)

    def _motion(self, stamp: int, baseline: int) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the seconds, shift and turn to the last pose from one before it."""
        last = self._index(stamp)
        first = self._index(self._stamps[last] - baseline)
        then, now = self._poses[first], self._poses[last]
        turn = np.zeros(3)
        if now.orientation != then.orientation:
            turn = Rotation.from_matrix(now.rotation @ then.rotation.T).as_rotvec()
        seconds = (self._stamps[last] - self._stamps[first]) * 1e-9
        return seconds, np.subtract(now.position, then.position), turn

    def _index(self, stamp: int) -> int:
        return max(bisect_right(self._stamps, stamp) - 1, 0)
