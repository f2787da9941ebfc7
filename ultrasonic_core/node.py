"""What every node shares: parameters, topics and the main loop."""

import array
import contextlib
import importlib
import logging
import signal
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from threadpoolctl import threadpool_limits

from ultrasonic_core.errors import InputError
from ultrasonic_core.messages.standard import header
from ultrasonic_core.messages.topics import NAMESPACE, Topic

T = TypeVar("T")
Value = TypeVar("Value", bool, float, str)

# Reliable, because RViz shows nothing from a best-effort publisher.
_QOS = QoSProfile(depth=10)
_OK, _ERROR = b"\x00", b"\x02"


@cache
def message_class(kind: str) -> Any:
    """Return the class of a type such as `std_msgs/Header`."""
    package, name = kind.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)


def make(kind: str, /, **fields: Any) -> Any:
    """Build an rclpy message."""
    for name, value in fields.items():
        # rclpy checks an ndarray element by element, but takes an array.array whole.
        if isinstance(value, np.ndarray):
            fields[name] = array.array(value.dtype.char, value.tobytes())
    return message_class(kind)(**fields)


class StageNode(Node):
    """A node that converts messages and calls a stage."""

    def __init__(self, name: str) -> None:
        super().__init__(name, namespace=NAMESPACE)
        self.finished = False

    def setting(self, name: str, default: Value, description: str) -> Value:
        """Declare a parameter that is read at start-up. A whole number may stand for a float."""
        descriptor = ParameterDescriptor(
            description=description, read_only=True, dynamic_typing=True
        )
        value = self.declare_parameter(name, default, descriptor).value
        if type(value) is int and isinstance(default, float):
            value = float(value)
        if not isinstance(value, type(default)):
            raise InputError(
                f"parameter {name}: expected a {type(default).__name__}, not {value!r}"
            )
        return value

    def path_setting(self, name: str, description: str) -> Path | None:
        """Declare a parameter that is a path, or empty."""
        text = self.setting(name, "", description)
        return Path(text).expanduser() if text else None

    def outlet(self, topics: Iterable[Topic[T]]) -> Callable[[T], None]:
        """Return a function that publishes a result on those of `topics` that have subscribers."""
        pairs = [(t, self.create_publisher(message_class(t.type), t.name, _QOS)) for t in topics]

        def publish(result: T) -> None:
            for topic, publisher in pairs:
                if publisher.get_subscription_count() and (message := topic.build(make, result)):
                    publisher.publish(message)

        return publish

    def diagnose(self, problem: Callable[[], str | None]) -> None:
        """Say on `/diagnostics`, once a second, what is wrong or that nothing is."""
        kind = "diagnostic_msgs/DiagnosticArray"
        publisher = self.create_publisher(message_class(kind), "/diagnostics", _QOS)

        def report() -> None:
            text = problem()
            status = make(
                "diagnostic_msgs/DiagnosticStatus",
                level=_ERROR if text else _OK,
                name=self.get_fully_qualified_name().lstrip("/"),
                message=text or "OK",
                hardware_id=self.get_namespace().lstrip("/"),
            )
            head = header(make, self.get_clock().now().nanoseconds, "")
            publisher.publish(make(kind, header=head, status=[status]))

        self.create_timer(1.0, report)

    def inlet(
        self,
        topic: Topic[Any],
        read: Callable[[Any], T],
        use: Callable[[T], None],
        ours: bool = True,
    ) -> None:
        """Call `use` with each message, dropping those that `read` refuses.

        A topic that is not `ours` is taken best-effort, which matches any publisher.
        """

        def receive(message: Any) -> None:
            try:
                value = read(message)
            except ValueError as error:
                text = f"Dropped a message on {topic.name}: {error}"
                self.get_logger().error(text, throttle_duration_sec=5.0)
            else:
                use(value)

        qos = _QOS if ours else qos_profile_sensor_data
        self.create_subscription(message_class(topic.type), topic.name, receive, qos)


class _RosLog(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__(logging.WARNING)
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        self._logger.warning(record.getMessage())


def run(create: Callable[[], Iterable[StageNode]]) -> int:
    """Spin nodes until one finishes or the process is told to stop; return the exit status."""
    stop: list[int] = []
    # Stopping between callbacks, not within one, lets every node close cleanly.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: stop.append(number))
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        print(f"error: {' '.join(str(error).split())}", file=sys.stderr)
        return 1
    try:
        with threadpool_limits(1), contextlib.ExitStack() as stack:
            executor, nodes = SingleThreadedExecutor(), list(create())
            logging.getLogger().addHandler(_RosLog(nodes[0]))
            for node in nodes:
                executor.add_node(node)
                stack.callback(node.destroy_node)
            while not stop and not any(node.finished for node in nodes):
                executor.spin_once(timeout_sec=0.2)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    finally:
        rclpy.shutdown()
    return 0
