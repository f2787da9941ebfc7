"""Time the serial driver on a pseudo-terminal that another process fills as fast as it can.

Run: python benchmarks/serial_link.py
"""

import time
from dataclasses import replace
from itertools import count, islice
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from ultrasonic_core.packets import Packet
from ultrasonic_core.profile import load_profile
from ultrasonic_driver.serial_sensor import SerialSensor
from ultrasonic_lab.table import Table
from ultrasonic_sim.demo_scene import demo_scene
from ultrasonic_sim.device import Device
from ultrasonic_sim.simulator import Simulator
from ultrasonic_sim.terminal import Terminal

PROFILE, PINGS = load_profile("array62k"), 400


def flood(link: Path, packets: list[Packet]) -> None:
    """Send the packets round and round, until the reader has gone."""
    terminal = Terminal(link, float("inf"))
    terminal.plug()
    while not terminal.read:
        time.sleep(0.01)
    for number in count():
        packet = replace(packets[number % len(packets)], sequence=number, micros=50_000 * number)
        if not terminal.send(packet.encoded()):
            return


def row(baseband: bool) -> list[str]:
    """Time packets of one form, from bytes to conditioned pings."""
    device = Device(Simulator(demo_scene(PROFILE), PROFILE), baseband)
    packets = [device.packet(index, index) for index in range(10)]
    with TemporaryDirectory() as folder, threadpool_limits(1):
        sender = Process(target=flood, args=(link := Path(folder, "port"), packets))
        sender.start()
        pings = SerialSensor(str(link), device.simulator.rig).pings()
        next(pings)
        wall, cpu = time.perf_counter(), time.process_time()
        assert len(list(islice(pings, PINGS))) == PINGS
        wall, cpu = (time.perf_counter() - wall) / PINGS, (time.process_time() - cpu) / PINGS
        sender.kill()
    rate, margin = len(packets[0].encoded()) / wall / 1e6, PROFILE.period / wall
    return ["baseband" if baseband else "raw", f"{rate:.0f}", f"{margin:.0f}x", f"{cpu * 1e3:.1f}"]


if __name__ == "__main__":
    header = ["packets", "MB/s", "margin", "CPU ms a ping"]
    print(Table("The serial driver, flat out", header, [row(False), row(True)]))
