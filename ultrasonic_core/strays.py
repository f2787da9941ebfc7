"""Keep single messages that do not belong to a stream out of it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from ultrasonic_core.odometry import Base
from ultrasonic_core.ping import Emission

T = TypeVar("T", bound=Any)
"""Anything with a `stamp` in nanoseconds."""
Dropped = Callable[[str], None]

_LATE = 300_000_000
"""Nanoseconds back within which a stamp is merely late, and no new start."""
_EARLY = 120_000_000
_ORDER = "a stamp is out of order"


class Strays(Generic[T]):
    """Holds back what is out of order, or of another `kind`, until the next one bears it out.

    So a recording that starts again, or a new sensor, loses nothing, and a stray changes nothing.
    `longest` gives the nanoseconds that may lie between an item and the one before it.
    """

    def __init__(
        self, dropped: Dropped, kind: Callable[[T], object], longest: Callable[[T, T], float]
    ) -> None:
        self._dropped, self._kind, self._longest = dropped, kind, longest
        self._last: T | None = None
        self._held: T | None = None

    def __call__(self, item: T) -> list[T]:
        """Take in an item, and return those that are to be used now."""
        last, held = self._last, self._held
        if not last or 0 < (step := self._step(item, last)) < self._longest(item, last):
            self._drop_held()
            self._last = item
            return [item]
        if held and not self._refutes(item, held, last):
            self._last, self._held = held, None
            return [held, *self(item)]
        if -_LATE < step <= 0:
            self._dropped(_ORDER)
        else:
            self._drop_held()
            self._held = item
        return []

    def end(self) -> list[T]:
        """Return what is held if it only came after a gap, and otherwise drop it."""
        if self._held and self._last and self._step(self._held, self._last) > 0:
            return [self._held]
        self._drop_held()
        return []

    def _refutes(self, item: T, held: T, last: T) -> bool:
        """Say whether `item` does not go on from `held`, or goes on from before it."""
        if self._step(held, last) > 0:
            return self._step(item, last) > 0 >= self._step(item, held)
        return self._step(item, last) > 0 or self._step(item, held) <= 0

    def _drop_held(self) -> None:
        if self._held and self._last:
            alike = self._kind(self._held) == self._kind(self._last)
            self._dropped(_ORDER if alike else "a profile or a frame differs")
        self._held = None

    def _step(self, later: T, earlier: T) -> float:
        alike = self._kind(later) == self._kind(earlier)
        return later.stamp - earlier.stamp if alike else -float("inf")


def emission_of(item: Any) -> Emission:
    """Return the ping that a ping, a frame or a sighting tells of."""
    return getattr(item, "frame", item)


def ping_strays(dropped: Dropped) -> Strays[Any]:
    """Doubt a ping, or what is made of one, that is later than its sequence number says."""

    def longest(*items: Any) -> float:
        later, earlier = map(emission_of, items)
        periods = max(later.sequence - earlier.sequence, 1)
        return 1.05e9 * periods * later.rig.profile.period + _EARLY

    return Strays(dropped, lambda item: emission_of(item).rig.profile, longest)


def base_strays(dropped: Dropped, longest: int = _EARLY) -> Strays[Base]:
    """Doubt odometry that comes over `longest` nanoseconds after the last."""
    return Strays(dropped, lambda base: base.frame_id, lambda *_: longest)
