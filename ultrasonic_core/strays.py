"""Keep single messages that do not belong to a stream out of it."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

_JUMP = 5 * 10**9
"""Nanoseconds ahead beyond which a stamp is doubted."""


class Stamped(Protocol):
    """Anything with a time in nanoseconds."""

    @property
    def stamp(self) -> int:
        """Its time."""


T = TypeVar("T", bound=Stamped)


class Strays(Generic[T]):
    """Holds back what is out of order, or of another `kind`, until the next one bears it out.

    So a recording that starts again, or a new sensor, loses nothing, and a stray changes nothing.
    """

    def __init__(self, dropped: Callable[[str], None], kind: Callable[[T], object]) -> None:
        self._dropped, self._kind = dropped, kind
        self._last: T | None = None
        self._held: T | None = None

    def __call__(self, item: T) -> list[T]:
        """Take in an item, and return those that are to be used now."""
        last, held = self._last, self._held
        if not last or (self._follows(item, last) and item.stamp - last.stamp < _JUMP):
            self.end()
            self._last = item
            return [item]
        if held and self._follows(item, held):
            self._last, self._held = item, None
            return [held, item]
        self.end()
        self._held = item
        return []

    def end(self) -> None:
        """Drop what is held."""
        if self._held and self._last:
            alike = self._kind(self._held) == self._kind(self._last)
            self._dropped("a stamp is out of order" if alike else "a profile or a frame differs")
        self._held = None

    def _follows(self, later: T, earlier: T) -> bool:
        return later.stamp > earlier.stamp and self._kind(later) == self._kind(earlier)
