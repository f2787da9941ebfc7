"""Start the installed nodes as processes, and listen to them over DDS."""

import importlib.util
import os
import signal
import subprocess
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from ultrasonic_core.messages.topics import ECHO, Topic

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

    def start(self, executable, namespace=None, **parameters):
        from ament_index_python import get_package_prefix

        program = Path(get_package_prefix("ultrasonic_perception"), "lib/ultrasonic_perception")
        settings = [
            word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")
        ]
        settings += ["-r", f"__ns:=/{namespace}"] * bool(namespace)
        return self.spawn(namespace or executable, [program / executable, "--ros-args", *settings])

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

    def listen(self, topics, under="", qos=500):
        from ultrasonic_core.ros_types import message_class

        for topic in topics:
            name = under + topic.name
            self.node.create_subscription(
                message_class(topic.type), name, self.heard[name].append, qos
            )

    def sender(self, topic, under=""):
        from ultrasonic_core.ros_types import make, message_class

        publisher = self.node.create_publisher(message_class(topic.type), under + topic.name, 10)
        return lambda result: publisher.publish(topic.build(make, result))

    def now(self):
        return self.node.get_clock().now().nanoseconds

    def sensor(self, pings, under=""):
        """Publish pings round and round, as a sensor would. Its `pings` can be changed."""
        send, start = self.sender(ECHO, under), self.now()
        sensor = SimpleNamespace(pings=pings)

        def tick():
            sequence = round((self.now() - start) / 5e7) - 1
            if sensor.pings and sequence > sensor.sent:
                ping, sensor.sent = sensor.pings[sequence % len(sensor.pings)], sequence
                send(replace(ping, stamp=start + sequence * 50_000_000, sequence=sequence))

        sensor.sent = -1
        self.node.create_timer(0.02, tick)
        return sensor

    def status(self, name):
        """Wait for a node's next diagnostics, and return its level, message and values."""
        if "/diagnostics" not in self.heard:
            self.listen([Topic("/diagnostics", "diagnostic_msgs/DiagnosticArray")])
        told, name = self.heard["/diagnostics"], name if "/" in name else f"ultrasonic/{name}"
        told.clear()
        self.until(lambda: any(message.status[0].name == name for message in told))
        last = [message.status[0] for message in told if message.status[0].name == name][-1]
        values = {each.key: each.value for each in last.values}
        return SimpleNamespace(level=last.level[0], message=last.message, values=values)

    def told(self, name, level, words=""):
        """Wait until a node's diagnostics have that level and those words."""
        deadline = time.monotonic() + 60
        while (status := self.status(name)).level != level or words not in status.message:
            assert time.monotonic() < deadline, status
        return status

    def call(self, kind, name, **request):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        self.wait(0.3)  # A reply can be lost until its way back has been discovered too.
        future = client.call_async(kind.Request(**request))
        self.until(future.done)
        return future.result()

    def wait(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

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
