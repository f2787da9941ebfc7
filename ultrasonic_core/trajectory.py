"""Read the base's poses from a TUM file: lines of `t x y z qx qy qz qw`, and `#` comments."""

import math
from collections.abc import Iterator
from pathlib import Path

from ultrasonic_core.errors import InputError
from ultrasonic_core.odometry import FASTEST, STALE, Base, Odometry
from ultrasonic_core.pose import Pose

_LONGEST_LINE = 10_000


def read_trajectory(path: Path, start: float = 0.0, stop: float = math.inf) -> Odometry:
    """Check a whole file, which must overlap a recording from `start` to `stop` seconds."""
    if path.is_fifo() or path.is_char_device():
        raise InputError(f"{path}: a trajectory is read twice, so it must be a file and no pipe")
    bases = _bases(path)
    if not (first := next(bases, None)):
        raise InputError(f"{path}: holds no poses")
    last, steps, sparse, moves, fast = first, 0, 0, 0, 0
    for base in bases:
        metres, gap = math.dist(base.pose.position, last.pose.position), base.stamp - last.stamp
        last, steps, sparse = base, steps + 1, sparse + (gap > 2 * STALE)
        moves, fast = moves + (metres > 0), fast + (gap and metres > FASTEST * gap * 1e-9)
    if sparse > steps / 2:
        raise InputError(f"{path}: t: its poses are over 2 s apart (the unit is seconds)")
    if fast > max(moves / 2, 2):
        raise InputError(
            f"{path}: x y z: the base moves at over {FASTEST} m/s (the unit is metres)"
        )
    if first.stamp * 1e-9 > stop or (last.stamp + STALE) * 1e-9 < start:
        raise InputError(
            f"{path}: the trajectory runs from {first.stamp * 1e-9:.1f} to {last.stamp * 1e-9:.1f} "
            f"s, but the recording starts at {start:.1f} s; both must count from the same moment"
        )
    return Odometry(_bases(path))


def _bases(path: Path) -> Iterator[Base]:
    before = -math.inf
    for number, line in enumerate(_lines(path), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        try:
            t, x, y, z, qx, qy, qz, qw = map(float, words)
        except ValueError as error:
            if before > -math.inf and len(words) < 8 and not line.endswith("\n"):
                return  # A power cut has ended the file.
            raise InputError(f"{path}: line {number} is not `t x y z qx qy qz qw`") from error
        try:
            if not before <= t < 1e10:
                raise InputError("t must be in seconds and never run backwards")
            yield Base(round((before := t) * 1e9), Pose((x, y, z), (qx, qy, qz, qw)))
        except (InputError, OverflowError) as error:
            raise InputError(f"{path}: line {number}: {error}") from error


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from iter(lambda: file.readline(_LONGEST_LINE), "")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text") from error
