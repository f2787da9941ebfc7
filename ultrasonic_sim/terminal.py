"""A pseudo-terminal that stands in for a USB serial port."""

import os
import select
import time
import tty
from pathlib import Path

from ultrasonic_core.errors import InputError

_CHUNK = 4096
_SETTLE_SECONDS, _DRAIN_SECONDS = 0.15, 0.3
"""Opening a port empties it, and closing it loses what has not been read."""


class Terminal:
    """While plugged in, `link` leads to it. It carries `rate` bytes a second."""

    def __init__(self, link: Path, rate: float) -> None:
        if link.exists():
            raise InputError(f"{link} already exists and is never overwritten")
        self._link, self._rate, self._opened = link, rate, float("inf")
        self._master: int | None = None

    def plug(self) -> None:
        """Appear."""
        self._master, slave = os.openpty()
        tty.setraw(slave)
        self._link.unlink(missing_ok=True)
        self._link.symlink_to(os.ttyname(slave))
        os.close(slave)
        os.set_blocking(self._master, False)

    def unplug(self) -> None:
        """Vanish."""
        if self._master is not None:
            time.sleep(_DRAIN_SECONDS)
            self._link.unlink(missing_ok=True)
            os.close(self._master)
        self._master, self._opened = None, float("inf")

    @property
    def read(self) -> bool:
        """Whether a program has the port open."""
        if self._master is None or self._events(0) & select.POLLHUP:
            self._opened = float("inf")
        else:
            self._opened = min(self._opened, time.monotonic())
        return time.monotonic() - self._opened > _SETTLE_SECONDS

    def send(self, data: bytes) -> bool:
        """Say whether all was sent. A reader that takes nothing for a second loses the rest."""
        start, done = time.monotonic(), 0
        while done < len(data):
            if self._master is None or self._events(1000) != select.POLLOUT:
                return False
            time.sleep(max(start + done / self._rate - time.monotonic(), 0))
            done += os.write(self._master, data[done : done + _CHUNK])
        return True

    def _events(self, milliseconds: int) -> int:
        assert self._master is not None
        poll = select.poll()
        poll.register(self._master, select.POLLOUT)
        return sum(events for _, events in poll.poll(milliseconds))
