"""Keep an even sample of a stream in bounded memory."""

from typing import Generic, TypeVar

T = TypeVar("T")


class Thinned(Generic[T]):
    """Holds every `stride`-th item, and doubles the stride whenever it has more than `most`."""

    def __init__(self, most: int) -> None:
        self.items: list[T] = []
        self.stride = 1
        self._most, self._count = most, 0

    def add(self, item: T) -> None:
        """Offer the next item."""
        if self._count % self.stride == 0:
            self.items.append(item)
        self._count += 1
        if len(self.items) > self._most:
            self.items, self.stride = self.items[::2], 2 * self.stride
