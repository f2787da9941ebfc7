"""Play a simulated device on a terminal, in real time, with the faults of a real link."""

import time
from collections.abc import Generator, Iterable
from dataclasses import dataclass

import numpy as np

from ultrasonic_core.packets import SYNC
from ultrasonic_sim.device import Device
from ultrasonic_sim.terminal import Terminal

USB = {"full": 1e6, "high": 30e6}
"""Bytes a second that each speed of USB carries in practice."""
_BUFFERED_SECONDS, _UNPLUGGED_SECONDS = 0.5, 1.0


@dataclass(frozen=True)
class Faults:
    """The shares of packets that are `corrupt`, and that follow `junk`.

    A packet is held up by at most `jitter` seconds. The plug is pulled once, after `unplug`.
    """

    corrupt: float = 0.0
    junk: float = 0.0
    jitter: float = 0.0
    unplug: float = float("inf")


def emulate(
    device: Device, terminal: Terminal, faults: Faults, sequences: Iterable[int]
) -> Generator[tuple[int, int, bool], None, None]:
    """Wait for a reader, and play. The scene repeats, and the device's clock has its drift.

    Yield each ping's sequence number, its `time.time_ns`, and whether it was sent intact.
    """
    simulator, rng = device.simulator, np.random.default_rng(device.simulator.scene.seed)
    period = simulator.rig.profile.period * (1 + simulator.scene.hardware.drift * 1e-6)
    device.packet(0, 0)  # Compiling the kernels now keeps the first pings on time.
    terminal.plug()
    try:
        while not terminal.read:
            time.sleep(0.02)
        start, wall, unplug, replug = time.monotonic(), time.time_ns(), faults.unplug, np.inf
        for sequence in sequences:
            t, intact = sequence * period, False
            if t >= replug:
                terminal.plug()
                replug = np.inf
            ready = start + t + device.seconds + faults.jitter * rng.random()
            # A link that is too slow for the pings loses some, as a device's buffer would.
            heard = terminal.read and time.monotonic() < ready + _BUFFERED_SECONDS
            data = device.packet(sequence % simulator.count, sequence).encoded() if heard else b""
            time.sleep(max(ready - time.monotonic(), 0))
            if t >= unplug:
                terminal.send(data[: len(data) // 2])
                terminal.unplug()
                unplug, replug = np.inf, t + _UNPLUGGED_SECONDS
            elif data:
                sent = _corrupted(data, rng) if rng.random() < faults.corrupt else data
                junk = (rng.bytes(int(rng.integers(200))) + SYNC) * (rng.random() < faults.junk)
                intact = terminal.send(junk + sent) and sent is data
            yield sequence, wall + round(t * 1e9), intact
    finally:
        terminal.unplug()


def _corrupted(data: bytes, rng: np.random.Generator) -> bytes:
    """Flip a bit, in the header as often as in the samples, or lose some bytes."""
    at = rng.integers(rng.choice([40, len(data) - 8]))
    flipped = bytes([data[at] ^ 1 << rng.integers(8)])
    return data[:at] + (flipped + data[at + 1 :] if rng.random() < 0.6 else data[at + 7 :])
