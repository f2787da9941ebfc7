"""The main loop of a process of nodes."""

import logging
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import ExitStack

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.signals import SignalHandlerOptions
from threadpoolctl import threadpool_limits

from ultrasonic_core.errors import InputError
from ultrasonic_core.node import StageNode
from ultrasonic_core.parameters import refuse_misspelt

_CHECK_SECONDS, _EARLY_SECONDS = 0.2, 0.06
"""How often health is checked, and how much sooner if the process is awake anyway."""

_BAD_INPUT, _CRASH = 1, 70
"""Exit statuses. Starting again helps only after the second."""


class _RosLog(logging.Handler):
    def __init__(self, node: StageNode) -> None:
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
        return _BAD_INPUT
    try:
        with threadpool_limits(1), ExitStack() as stack:
            executor, nodes = SingleThreadedExecutor(), list(create())
            logging.getLogger().addHandler(_RosLog(nodes[0]))
            for node in nodes:
                executor.add_node(node)
                stack.callback(node.destroy_node)
            _start(nodes)
            # Not a timer: a clock that stands still must not silence the diagnostics.
            due = time.monotonic()
            while not stop and not any(node.finished for node in nodes):
                _spin_once(executor, nodes, max(due - time.monotonic(), 0))
                if time.monotonic() > due - _EARLY_SECONDS:
                    due = time.monotonic() + _CHECK_SECONDS
                    for node in nodes:
                        node.diagnose()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return _BAD_INPUT
    except Exception:
        traceback.print_exc()
        return _CRASH
    finally:
        # Ctrl-C comes from both the terminal and the launch, and Python's exit drops handlers.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        rclpy.shutdown()
    return 0


def _start(nodes: list[StageNode]) -> None:
    given = {name for node in nodes for name in node.given}
    for name in refuse_misspelt(given, {name for node in nodes for name in node.parameters}):
        logging.warning("There is no parameter %s here, so it is ignored.", name)
    for transition in (StageNode.trigger_configure, StageNode.trigger_activate):
        for node in nodes:
            if node.setting("autostart"):
                transition(node)
            if node.failure:
                raise node.failure


def _spin_once(executor: SingleThreadedExecutor, nodes: list[StageNode], seconds: float) -> None:
    before = [node.failure for node in nodes]
    try:
        executor.spin_once(timeout_sec=seconds)
    except rclpy_implementation.RCLError as error:
        # rclpy raises this when a manager asks for a transition that the state does not have.
        if "transition" not in str(error):
            raise
        logging.warning("Refused a lifecycle transition that does not lead from this state.")
    for node, known in zip(nodes, before, strict=True):
        # Nodes come in the order of the ping's way, which it thus takes within one turn.
        node.catch_up()
        if node.failure and node.failure is not known:
            node.get_logger().error(str(node.failure))
