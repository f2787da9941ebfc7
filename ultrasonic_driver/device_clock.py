"""A device's clock, as the host's sees it."""

_DRIFT = 5e-4
"""The most by which the device's clock may be slow."""
_LATE, _PATIENCE = 0.03, 1.0
"""Data that is always this many seconds late for this long shows that time has been lost."""


class DeviceClock:
    """Data can come late but never early, so the earliest arrivals show the clocks' offset.

    After Olson, "A passive solution to the sensor synchronization problem". Times are seconds.
    """

    def __init__(self) -> None:
        self.offset = float("inf")
        """Added to the device's time, this gives the host's."""
        self._last = self._prompt = 0.0
        self._least = float("inf")

    def add(self, sent: float, arrived: float) -> None:
        """Take in data that was ready at `sent` on the device and `arrived` on the host."""
        delay = arrived - sent
        if sent < self._last:
            self.offset = delay
        self.offset = min(self.offset + _DRIFT * abs(sent - self._last), delay)
        self._last, self._least = sent, min(self._least, delay)
        if delay - self.offset < _LATE:
            self._prompt, self._least = arrived, float("inf")
        elif arrived - self._prompt > _PATIENCE:
            self.offset, self._prompt, self._least = self._least, arrived, float("inf")
