"""Weigh the signs of other sensors."""

from collections import deque

from ultrasonic_core.frame import Foreign, Frame

HEARD = "crosstalk: another sensor's pulses are heard"
LIT = (
    "crosstalk: another sensor of nearly the same period lights the room, which would make ghosts; "
    "give one of them another period or band"
)
_SURE, _UNSURE = 4_000_000_000, 400_000_000
"""Nanoseconds for which a sign holds. A wandering pulse is outside the range gate for half the
time. Without a pulse that is surely foreign, it may be somebody who sways evenly for a moment."""


class Neighbours:
    """`news` is `LIT`, `HEARD` or empty."""

    def __init__(self) -> None:
        self.news = ""
        self._lit: deque[bool] = deque(maxlen=5)
        self._spans = {LIT: range(0), HEARD: range(0)}

    def listen(self, frame: Frame, moving: bool) -> None:
        """Take in a frame. From a robot that is `moving` slowly, the room itself turns steadily."""
        signs = Foreign.NONE if moving and Foreign.STEADY in frame.foreign else frame.foreign
        self._lit.append(Foreign.ROOM in signs)
        now = frame.stamp
        if Foreign.PULSE in signs:
            self._spans[HEARD] = range(now, now + _SURE)
        sure = now in self._spans[HEARD]
        if sum(self._lit) >= 3:
            self._spans[LIT] = range(now, now + (_SURE if sure else _UNSURE))
        self.news = next((news for news, span in self._spans.items() if now in span), "")
