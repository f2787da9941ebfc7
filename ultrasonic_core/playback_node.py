"""A node that publishes recorded or simulated pings at their own pace."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from ultrasonic_core.messages.topics import ECHO, ODOMETRY
from ultrasonic_core.messages.transforms import Link
from ultrasonic_core.node import StageNode
from ultrasonic_core.odometry import Base
from ultrasonic_core.parameters import Parameter
from ultrasonic_core.ping import Emission, Ping
from ultrasonic_core.pose import BASE_LINK

E = TypeVar("E", bound=Emission)
Recording = Callable[[], tuple[Iterator[Ping], Iterable[Base]]]
"""Starts the pings, and the robot's odometry if there is any."""

PLAYBACK = {
    "sensor": Parameter("array62k", "A profile's name or file."),
    "frame_id": Parameter("ultrasonic", "The sensor's frame."),
    "base_frame": Parameter(BASE_LINK, "The robot's frame, whose origin is on the floor."),
    "loop": Parameter(False, "Start again at the end, instead of exiting.", live=True),
    "wait_for": Parameter("echo", "Play once these comma-separated topics have subscribers."),
}
_SETTLE_SECONDS = 1.0
"""Time for discovery to finish before the first ping, and for the last to get through."""
_LEAD = 1_500_000_000
"""Nanoseconds of odometry that are played before the first ping."""


class PlaybackNode(StageNode):
    """Publishes each ping when its range gate ends, stamped on the node's clock."""

    def load(self, recording: Recording, with_odometry: bool) -> None:
        """Get ready to play. Bad input is raised here, before anything is published."""
        self._publish_echo, self._recording = self.outlet([ECHO]), recording
        if with_odometry:
            self._publish_base, self._broadcast = self.outlet([ODOMETRY]), self.broadcaster(False)
        self._rewind()

    def begin(self) -> None:
        """Play, or go on from where the node was deactivated."""
        self._shift: int | None = None
        self._deadline = math.inf
        self.get_logger().info(f"Starting once these have subscribers: {self.setting('wait_for')}")
        self.every(self._period * 1e-9 / 2, self._tick)

    @property
    def playing(self) -> bool:
        """Whether the wait for subscribers is over."""
        return self._shift is not None

    def restamp(self, emission: E) -> E:
        """Move an emission from the recording's time to the node's."""
        return replace(emission, stamp=emission.stamp + (self._shift or 0))

    def publish(self, ping: Ping) -> None:
        """Publish a ping that still has the recording's stamp."""
        self._publish_echo(ping := self.restamp(ping))
        self.count(ping)

    def _rewind(self) -> None:
        pings, bases = self._recording()
        self._next: Ping | None = next(pings)
        start, self._period = self._next.stamp, round(self._next.rig.profile.period * 1e9)
        self._pings, self._bases = pings, (base for base in bases if base.stamp > start - _LEAD)
        self._base = next(self._bases, None)

    def _tick(self) -> None:
        now = self.get_clock().now().nanoseconds
        if self._next is None:
            self._deadline = min(self._deadline, time.monotonic() + _SETTLE_SECONDS)
            self.finished = time.monotonic() > self._deadline
        elif self._shift is not None:
            # A late timer catches up, but gently enough not to overrun the queues behind it.
            for _ in range(2):
                if self._next:
                    self._play(self._next, now - self._shift, self._shift)
        elif self._deadline == math.inf:
            names = filter(None, map(str.strip, self.setting("wait_for").split(",")))
            if all(self.count_subscribers(self.resolve_topic_name(name)) for name in names):
                self._deadline = time.monotonic() + _SETTLE_SECONDS
        elif time.monotonic() > self._deadline:
            self._shift, self._deadline = now - self._next.stamp, math.inf

    def _play(self, ping: Ping, until: int, shift: int) -> None:
        """Publish what is due, up to `ping`."""
        ready = ping.stamp + round(ping.rig.gate_samples / ping.rig.profile.sample_rate * 1e9)
        while self._base and self._base.stamp <= min(until, ready):
            self._publish_base(base := self._base._replace(stamp=self._base.stamp + shift))
            self._broadcast(
                base.stamp, [Link(base.frame_id, self.setting("base_frame"), base.pose)]
            )
            self._base = next(self._bases, None)
        if ready > until:
            return
        self.publish(ping)
        self._next = next(self._pings, None)
        if self._next is None and self.setting("loop"):
            # Time goes on, but the sequence starts again, which makes every stage start afresh.
            self._rewind()
            assert self._next
            self._shift = shift + ping.stamp + 2 * self._period - self._next.stamp
