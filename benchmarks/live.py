"""Run the nodes over DDS on an emulated serial sensor that hears three people, and watch them.

After `source scripts/setup.bash benchmark`:
python benchmarks/live.py [--seconds S] [--topics people|nav2|all] [--separate] [--sensor NAME]
"""

from timing import scenes

# isort: split

import argparse
import os
import subprocess
import time
from collections import deque
from dataclasses import replace
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
import rclpy
from ament_index_python import get_package_prefix

from ultrasonic_core.messages import topics
from ultrasonic_core.messages.standard import stamp_of
from ultrasonic_core.ping import Rig
from ultrasonic_core.profile import SensorProfile, load_profile
from ultrasonic_core.ros_types import message_class
from ultrasonic_lab.table import Table
from ultrasonic_sim.device import Device
from ultrasonic_sim.emulator import USB, Faults, emulate
from ultrasonic_sim.scene import Mount
from ultrasonic_sim.simulator import Simulator
from ultrasonic_sim.terminal import Terminal

NAV2 = [topics.PEOPLE_CLOUD, topics.CLEARING_CLOUD, topics.SCAN]
EVERY = [*topics.BEAMFORMER, *topics.SEGMENTATION[1:], topics.ACTIONS, topics.ACTION_MARKERS]
HEARD = {"people": [], "nav2": NAV2, "all": [*EVERY, topics.CLEARING_CLOUD]}
"""What is subscribed to besides `people`."""

SETTLING_SECONDS = 8


def play(profile: SensorProfile, link: Path) -> None:
    """Play ten seconds round and round. They are simulated first, to leave the cores free."""
    scene = next(scenes(profile, 3 if profile.channels > 1 else 1, 10))
    device = Device(Simulator(scene.changed(mount=Mount()), profile))
    packets = [device.packet(index, 0) for index in range(device.simulator.count)]
    device.packet = lambda index, n: replace(  # type: ignore[method-assign]
        packets[index], sequence=n, micros=round(n * profile.period * 1e6)
    )
    deque(emulate(device, Terminal(link, USB["high"]), Faults(), count()), 0)


def start(separate: bool, sensor: str, link: Path) -> list[psutil.Popen]:
    """Start the nodes."""
    folder = Path(get_package_prefix("ultrasonic_perception"), "lib/ultrasonic_perception")
    source = ["--ros-args", "-p", f"device:=serial:{link}", "-p", f"sensor:={sensor}"]
    commands = [["pipeline", *source]]
    if separate:
        commands = [["driver", *source], ["beamformer"], ["segmentation"], ["action"]]
    # The nodes are to keep to one thread by themselves.
    plain = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    return [
        psutil.Popen([folder / name, *rest], env=plain, stderr=subprocess.DEVNULL)
        for name, *rest in commands
    ]


def watch(nodes: list[psutil.Popen], rig: Rig, heard: str, seconds: float) -> dict[str, str]:
    """Listen to nodes that have just been started, and return what is measured."""
    started = time.time()
    node, arrivals, memory = rclpy.create_node("watch", namespace="ultrasonic"), [], []

    def note(message: Any) -> None:
        arrivals.append((time.time(), stamp_of(message) * 1e-9, len(message.people)))

    def spin(until: float) -> tuple[int, float]:
        while time.time() < until:
            rclpy.spin_once(node, timeout_sec=0.1)
        memory.append(sum(each.memory_info().rss for each in nodes) / 1e6)
        return len(arrivals), sum(sum(each.cpu_times()[:2]) for each in nodes)

    node.create_subscription(message_class(topics.PEOPLE.type), "people", note, 100)
    for topic in HEARD[heard]:
        node.create_subscription(message_class(topic.type), topic.name, id, 10, raw=True)
    while node.count_publishers("/rosout") < 2 and time.time() < started + SETTLING_SECONDS:
        time.sleep(0.01)
    found = time.time() - started
    first, idle = spin(started + SETTLING_SECONDS)
    for _ in range(6):
        _, busy = spin(time.time() + seconds / 6)
    arrived, stamps, people = np.transpose(arrivals[first:])
    late = 1e3 * (arrived - stamps - rig.gate_samples / rig.profile.sample_rate)
    gaps = np.rint(np.diff(stamps) / rig.profile.period) - 1
    return {
        "people tracked": f"{people.mean():.1f}",
        "pings, and dropped": f"{len(stamps)}, {gaps.sum():.0f}",
        "ms to `people`: median, 99th percentile, most": ", ".join(
            f"{each:.1f}" for each in np.percentile(late, (50, 99, 100))
        ),
        "share of one core": f"{(busy - idle) / seconds:.0%}",
        "MB at each sixth of the run": ", ".join(f"{each:.1f}" for each in memory),
        "threads": str(sum(each.num_threads() for each in nodes)),
        "seconds until DDS has discovered a node": f"{found:.2f}",
        "seconds to the first output": f"{arrivals[0][0] - started:.2f}",
    }


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--topics", choices=HEARD, default="all")
    parser.add_argument("--separate", action="store_true")
    parser.add_argument("--sensor", default="array62k")
    given = parser.parse_args()
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_DOMAIN_ID"] = str(60 + os.getpid() % 20)
    profile = load_profile(given.sensor)
    with TemporaryDirectory() as folder:
        link = Path(folder, "port")
        (player := get_context("spawn").Process(target=play, args=(profile, link))).start()
        while player.is_alive() and not link.exists():
            time.sleep(0.1)
        rclpy.init()
        nodes = start(given.separate, given.sensor, link)
        try:
            figures = watch(nodes, Rig(profile), given.topics, given.seconds)
        finally:
            for each in (*nodes, player):
                each.terminate()
    print(Table(str(vars(given)), ["", "measured"], [*map(list, figures.items())]))


if __name__ == "__main__":
    main()
