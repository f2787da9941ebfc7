"""Start the installed nodes as processes, and listen to them over DDS."""

import importlib.util
import os
import signal
import subprocess
import time
from collections import defaultdict
from pathlib import Path

import pytest

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(80 + os.getpid() % 20)
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"


class Graph:
    def __init__(self, folder):
        import rclpy

        self.node = rclpy.create_node("test", namespace="ultrasonic")
        self.heard = defaultdict(list)
        self.processes, self._folder = {}, folder

    def start(self, executable, **parameters):
        from ament_index_python import get_package_prefix

        program = Path(get_package_prefix("ultrasonic_perception"), "lib/ultrasonic_perception")
        settings = [
            word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")
        ]
        return self.spawn(executable, [program / executable, "--ros-args", *settings])

    def spawn(self, name, command):
        environment = os.environ | {"ROS_LOG_DIR": str(self._folder / "log")}
        with (self._folder / f"{name}.txt").open("w") as log:
            process = subprocess.Popen(
                command, stdout=log, stderr=log, env=environment, cwd=self._folder
            )
        self.processes[name] = process
        return process

    def output(self, name):
        return (self._folder / f"{name}.txt").read_text()

    def listen(self, topics):
        from ultrasonic_core.node import message_class

        for topic in topics:
            self.node.create_subscription(
                message_class(topic.type), topic.name, self.heard[topic.name].append, 500
            )

    def until(self, condition, seconds=90):
        import rclpy

        deadline = time.monotonic() + seconds
        while not condition():
            logs = {
                name: self.output(name) for name in self.processes if time.monotonic() > deadline
            }
            assert not logs, (
                f"timed out with { ({k: len(v) for k, v in self.heard.items()}) }: {logs}"
            )
            rclpy.spin_once(self.node, timeout_sec=0.05)

    def stop(self, name):
        self.processes[name].send_signal(signal.SIGINT)
        return self.processes[name].wait(30)


@pytest.fixture
def graph(tmp_path):
    if not (
        importlib.util.find_spec("rclpy") and importlib.util.find_spec("ultrasonic_perception")
    ):
        pytest.skip("needs ROS 2 and the built package; scripts/test provides both")
    import rclpy

    rclpy.init()
    graph = Graph(tmp_path)
    yield graph
    for name, process in graph.processes.items():
        try:
            graph.stop(name)
        finally:
            process.kill()
    graph.node.destroy_node()
    rclpy.shutdown()
