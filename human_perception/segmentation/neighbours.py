"""Weigh the signs of other sensors."""

from collections import deque

from ultrasonic_core.frame import Foreign, Frame

HEARD = "crosstalk: another sensor's pulses are heard"
LIT = (
    "crosstalk: another sensor of nearly the same period lights the room, which would make ghosts; "
    "give one of them another period or band"
)
_MEMORY = 4_000_000_000
"""Nanoseconds. A wandering pulse is outside the range gate for half the time."""


class Neighbours:
    """`news` is `LIT`, `HEARD` or empty."""

    def __init__(self) -> None:
        self.news = ""
        self._lit: deque[bool] = deque(maxlen=5)
        self._when: dict[str, int | None] = {LIT: None, HEARD: None}

    def listen(self, frame: Frame, moving: bool) -> None:
        """Take in a frame. From a robot that is `moving` slowly, the room itself turns steadily."""
        signs = Foreign.NONE if moving and Foreign.STEADY in frame.foreign else frame.foreign
        self._lit.append(Foreign.ROOM in signs)
        if Foreign.PULSE in signs:
            self._when[HEARD] = frame.stamp
        if sum(self._lit) >= 3:
            self._when[LIT] = frame.stamp
        recent = (
            n for n, t in self._when.items() if t is not None and 0 <= frame.stamp - t < _MEMORY
        )
        self.news = next(recent, "")
