"""Read a live sensor beside a node's own work."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from threading import Thread

from ultrasonic_core.ping import Ping
from ultrasonic_driver.live import LiveSensor

_TURN_SECONDS = 2e-4
"""How long a thread may hold Python. A packet takes dozens of reads, and each waits its turn."""


class ListenerThread:
    """Calls `wake` from its own thread whenever there is something to `take`."""

    def __init__(self, sensor: LiveSensor, wake: Callable[[], None]) -> None:
        self._sensor, self._wake = sensor, wake
        self._waiting: deque[Ping | Exception] = deque(maxlen=20)
        sys.setswitchinterval(_TURN_SECONDS)
        sensor.stop.clear()
        self._thread = Thread(target=self._listen, daemon=True)
        self._thread.start()

    def take(self) -> Iterator[Ping]:
        """Yield the pings that wait, and raise what has ended them."""
        while self._waiting:
            if isinstance(item := self._waiting.popleft(), Exception):
                raise item
            yield item

    def close(self) -> None:
        """Let go of the device."""
        self._sensor.stop.set()
        self._thread.join()

    def _listen(self) -> None:
        try:
            for ping in self._sensor.pings():
                self._waiting.append(ping)
                self._wake()
        except Exception as error:  # It is raised again in the node's thread.
            self._waiting.append(error)
            self._wake()
