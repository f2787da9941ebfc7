"""Where the robot's base is in `odom`."""

import math
from bisect import bisect_right
from pathlib import Path

from ultrasonic_core.errors import InputError
from ultrasonic_core.pose import ORIGIN, Pose

_LOOK_BACK = 300_000_000
_STALE = 1_000_000_000
_STILL_METRES, _STILL_RADIANS = 0.002, 0.002


class Odometry:
    """Stamped poses of the base. Only those up to a ping's stamp are used for it."""

    def __init__(self) -> None:
        self._stamps: list[int] = []
        self._poses: list[Pose] = []

    def add(self, stamp: int, pose: Pose) -> None:
        """Append a pose. Time running backwards, as in a looping bag, drops what lies after it."""
        keep = bisect_right(self._stamps, stamp)
        self._stamps[keep:], self._poses[keep:] = [stamp], [pose]

    def forget(self, before: int) -> None:
        """Let go of what no ping from `before` on needs."""
        drop = self._index(before - _LOOK_BACK)
        del self._stamps[:drop], self._poses[:drop]

    def pose(self, stamp: int) -> Pose | None:
        """Return the latest pose, or `None` if there is no odometry."""
        return self._poses[self._index(stamp)] if self._poses else None

    def resting_pose(self, stamp: int) -> Pose | None:
        """Return the base's pose, or `None` if it moves or odometry has stopped.

        If there has never been odometry, the base is at the origin.
        """
        if not self._poses:
            return ORIGIN
        last = self._index(stamp)
        if abs(stamp - self._stamps[last]) > _STALE:
            return None
        now, then = self._poses[last], self._poses[self._index(self._stamps[last] - _LOOK_BACK)]
        turn = math.acos(min((float((now.rotation * then.rotation).sum()) - 1) / 2, 1.0))
        still = math.dist(now.position, then.position) < _STILL_METRES and turn < _STILL_RADIANS
        return now if still else None

    def check_overlap(self, start: float, stop: float) -> None:
        """Refuse poses that all lie outside a recording from `start` to `stop` seconds."""
        first, last = self._stamps[0] * 1e-9, self._stamps[-1] * 1e-9
        if first > stop or last < start - _STALE * 1e-9:
            raise InputError(
                f"the trajectory runs from {first:.1f} to {last:.1f} s, but the recording starts "
                f"at {start:.1f} s; both must count from the same moment"
            )

    def _index(self, stamp: int) -> int:
        return max(bisect_right(self._stamps, stamp) - 1, 0)


def read_trajectory(path: Path) -> Odometry:
    """Read a TUM file: lines of `t x y z qx qy qz qw`, and `#` comments."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text") from error
    odometry, before = Odometry(), -math.inf
    for number, line in enumerate(lines, 1):
        if not (words := line.partition("#")[0].split()):
            continue
        try:
            t, x, y, z, qx, qy, qz, qw = map(float, words)
        except ValueError as error:
            raise InputError(f"{path}: line {number} is not `t x y z qx qy qz qw`") from error
        try:
            if not before <= t < 1e10:
                raise InputError("t must be in seconds and never run backwards")
            odometry.add(round(t * 1e9), Pose((x, y, z), (qx, qy, qz, qw)))
        except (InputError, OverflowError) as error:
            raise InputError(f"{path}: line {number}: {error}") from error
        before = t
    if before == -math.inf:
        raise InputError(f"{path}: holds no poses")
    return odometry
