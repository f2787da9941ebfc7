"""What every node shares: its topics, and the diagnostics of what passes on them."""

import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.publisher import PublisherEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from ultrasonic_core.errors import InputError
from ultrasonic_core.health import PingMeter, Report
from ultrasonic_core.managed_node import ManagedNode
from ultrasonic_core.messages.standard import diagnostics
from ultrasonic_core.messages.topics import Topic
from ultrasonic_core.messages.transforms import Link, transforms
from ultrasonic_core.parameters import Parameter
from ultrasonic_core.ping import Emission
from ultrasonic_core.ros_types import Outlet, make, message_class
from ultrasonic_core.strays import emission_of, ping_strays

T = TypeVar("T")

# Reliable, because RViz shows nothing from a best-effort publisher.
_OURS = QoSProfile(depth=10)
THEIRS = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Matches any publisher."""
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_BACKLOG = 120_000_000
"""Nanoseconds of waiting pings beyond which only the newest is worked on."""
_REPORT_SECONDS = 0.95


class _Asleep(ReentrantCallbackGroup):
    """Keeps a subscription from waking the executor, whose every turn costs a millisecond."""

    def can_execute(self, entity: Any) -> bool:
        return False


class StageNode(ManagedNode):
    """A node that converts messages and calls a stage. `check` says how it is doing."""

    def __init__(self, name: str, parameters: Mapping[str, Parameter]) -> None:
        super().__init__(name, parameters)
        self.meter = PingMeter()
        kind = message_class("diagnostic_msgs/DiagnosticArray")
        self._diagnostics, self._told = self.create_publisher(kind, "/diagnostics", _OURS), (0, 0.0)
        self._inlets: list[Callable[[], None]] = []

    def on_configure(self, state: Any) -> Any:
        """Count afresh."""
        self.meter = PingMeter()
        return super().on_configure(state)

    def check(self, report: Report) -> None:
        """Add what the node knows of its health."""
        if self.meter.silent(time.monotonic()):
            report.errors.append("no pings arrive")

    def outlet(self, topics: Iterable[Topic[T]]) -> Outlet[T]:
        """Open topics that are made from one result."""
        return Outlet({topic: self._publisher(topic.type, topic.name, _OURS) for topic in topics})

    def demand(self, topic: Topic[Any]) -> Callable[[bool], None]:
        """Return a switch that subscribes, only so that the beamformer's frames hold more."""
        held: list[Any] = []

        def switch(on: bool) -> None:
            if on and not held:
                kind = message_class(topic.type)
                held.append(
                    self.create_subscription(kind, topic.name, _ignore, 1, callback_group=_Asleep())
                )
            elif held and not on:
                self.destroy_subscription(held.pop())

        self._begun.callback(switch, False)
        return switch

    def broadcaster(self, static: bool) -> Callable[[int, list[Link]], None]:
        """Return a function that publishes links on TF, if this ROS has TF."""
        name, qos = ("/tf_static", LATCHED) if static else ("/tf", _OURS)
        try:
            publisher = self._publisher("tf2_msgs/TFMessage", name, qos)
        except InputError:
            return lambda stamp, links: None
        return lambda stamp, links: publisher.publish(transforms(make, stamp, links))

    def inlet(
        self,
        topic: Topic[Any],
        read: Callable[[Any], T],
        use: Callable[[list[T]], None],
        qos: QoSProfile = _OURS,
        wakes: bool = True,
    ) -> Callable[[], None]:
        """Call `use` with all messages that wait, less those that `read` refuses.

        The function that is returned does so at once. Unless a message `wakes`, only that does.
        """

        def receive(*messages: Any) -> None:
            waiting, values = list(messages), []
            with subscription.handle:
                while taken := subscription.handle.take_message(subscription.msg_type, False):
                    waiting.append(taken[0])
            for message in waiting:
                try:
                    values.append(read(message))
                except ValueError as error:
                    self.drop(topic, error)
            if values:
                use(values)

        kind = message_class(topic.type)
        subscription = self.create_subscription(
            kind, topic.name, lambda m: receive(m), qos, callback_group=None if wakes else _Asleep()
        )
        self._begun.callback(self.destroy_subscription, subscription)
        return receive

    def follow(
        self, topic: Topic[Any], read: Callable[[Any], Any], use: Callable[..., None]
    ) -> None:
        """Call `use` with each ping's message, or with the newest if the node has fallen behind."""
        strays = ping_strays(partial(self.drop, topic))

        def work(arrived: list[Any]) -> None:
            results = [each for result in arrived for each in strays(result)]
            behind = results and abs(results[-1].stamp - results[0].stamp) > _BACKLOG
            for result in results[-1:] if behind else results:
                try:
                    use(result)
                except InputError as error:
                    # Settings that do not fit the first ping are wrong. Later, the ping is.
                    if not self.meter.begun:
                        raise
                    self.drop(topic, error)
                else:
                    self.count(emission_of(result))

        self._inlets.append(self.inlet(topic, read, work))
        self._begun.callback(self._inlets.clear)

    def catch_up(self) -> None:
        """Work on the pings that wait."""
        for receive in self._inlets:
            receive()

    def drop(self, topic: Topic[Any], cause: object) -> None:
        """Count a malformed message."""
        self.meter.malformed += 1
        text = f"Dropped a message on {topic.name}: {cause}"
        self.get_logger().error(text, throttle_duration_sec=5.0)

    def count(self, ping: Emission) -> None:
        """Note that a ping has passed."""
        latency = (self.get_clock().now().nanoseconds - ping.stamp) * 1e-9
        self.meter.add(ping, time.monotonic(), latency)

    def _publisher(self, kind: str, name: str, qos: QoSProfile) -> Any:
        # Each event that is watched for slows every turn of the executor.
        events = PublisherEventCallbacks(use_default_callbacks=False)
        publisher = self.create_publisher(message_class(kind), name, qos, event_callbacks=events)
        self._built.callback(self.destroy_publisher, publisher)
        return publisher

    def diagnose(self) -> None:
        """Report once a second, and at once when the level changes."""
        now, (level, when) = time.monotonic(), self._told
        report = Report(warnings=[self.state])
        if self.state == "active":
            self.check(report := self.meter.report(now))
        if self.failure:
            report.errors.append(str(self.failure))
        if report.level != level or now - when > _REPORT_SECONDS:
            self._told, name = (report.level, now), self.get_fully_qualified_name()
            stamp = self.get_clock().now().nanoseconds
            self._diagnostics.publish(diagnostics(make, stamp, name.lstrip("/"), report))


def _ignore(message: Any) -> None:
    pass
