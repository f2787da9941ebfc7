"""A node that publishes recorded or simulated pings at their own pace."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from ultrasonic_core.messages.topics import ECHO
from ultrasonic_core.node import StageNode
from ultrasonic_core.ping import Emission, Ping

E = TypeVar("E", bound=Emission)

_SETTLE_SECONDS = 1.0
"""Time for discovery to finish before the first ping, and for the last to get through."""


class PlaybackNode(StageNode):
    """Publishes each ping when its range gate ends, stamped on the node's clock."""

    def play(self, source: Callable[[], Iterator[Ping]]) -> None:
        """Start playing. Bad input is raised here, before anything is published."""
        self._loop = self.setting("loop", False, "Start again at the end, instead of exiting.")
        self._wait_for = self.setting(
            "wait_for", "echo", "Start once each of these comma-separated topics has a subscriber."
        )
        self._publish_echo = self.outlet([ECHO])
        self._source, self._pings = source, source()
        self._next: Ping | None = next(self._pings)
        self._period = round(self._next.rig.profile.period * 1e9)
        self._first, self._shift, self._skipped = self._next.stamp, 0, 0
        self._started, self._deadline = False, math.inf
        self.get_logger().info(f"Starting once these have subscribers: {self._wait_for}")
        self._timer = self.create_timer(self._period * 1e-9 / 2, self._tick)

    def restamp(self, emission: E) -> E:
        """Move an emission from the source's time to the node's."""
        stamp, sequence = emission.stamp + self._shift, emission.sequence + self._skipped
        return replace(emission, stamp=stamp, sequence=sequence)

    def publish(self, ping: Ping) -> None:
        """Publish a ping that still has the source's stamp."""
        self._publish_echo(self.restamp(ping))

    def _tick(self) -> None:
        now = self.get_clock().now().nanoseconds
        if self._next is None:
            self.finished = time.monotonic() > self._deadline
        elif self._started:
            # A late timer catches up, but gently enough not to overrun the queues behind it.
            for _ in range(2):
                if self._next and self._due(self._next) <= now:
                    self._advance(self._next)
        elif self._deadline == math.inf:
            names = (
                self.resolve_topic_name(n.strip()) for n in self._wait_for.split(",") if n.strip()
            )
            if all(map(self.count_subscribers, names)):
                self._deadline = time.monotonic() + _SETTLE_SECONDS
        elif time.monotonic() > self._deadline:
            self._started, self._shift = True, now - self._first

    def _due(self, ping: Ping) -> float:
        return ping.stamp + self._shift + ping.rig.gate_samples / ping.rig.profile.sample_rate * 1e9

    def _advance(self, ping: Ping) -> None:
        self.publish(ping)
        self._next = next(self._pings, None)
        if self._next is None and self._loop:
            # One period is left out, so that no stage compares the end with the beginning.
            self._shift += ping.stamp + 2 * self._period - self._first
            self._skipped += ping.sequence + 2
            self._pings = self._source()
            self._next = next(self._pings)
        elif self._next is None:
            self._deadline = time.monotonic() + _SETTLE_SECONDS
