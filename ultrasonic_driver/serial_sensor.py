"""A microcontroller or an FPGA on a serial port."""

import errno
import os
import time
import zlib
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import serial

from ultrasonic_core.health import Report
from ultrasonic_core.packets import Packet, Parser
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_driver.damage import CLIPPED
from ultrasonic_driver.device_clock import DeviceClock
from ultrasonic_driver.live import Absent, LiveSensor
from ultrasonic_driver.tape import Tape
from ultrasonic_driver.unpacking import Unpacker, form_of

BAUD = 3_000_000
_STUCK = "a copy of one before, so the device is stuck"
_HINTS = {
    errno.EACCES: "; run `sudo usermod -aG dialout $USER`, and log in again",
    errno.ENOENT: "; is it plugged in? `ls /dev/serial/by-id` lists the ports",
    errno.EAGAIN: "; another program has it open",
}


class SerialSensor(LiveSensor):
    """Reads packets. A port of USB's own ignores `baud`."""

    def __init__(self, port: str, rig: Rig, baud: int = BAUD) -> None:
        super().__init__(port, rig)
        self._baud, self._parser, self._heard = baud, Parser(), 0.0
        self._unpacker: Unpacker | None = None
        self._recent = deque[int](maxlen=4)

    def connected(self) -> Iterator[Ping]:
        """Open the port and yield its pings."""
        clock = DeviceClock()
        for packet, arrived in self._packets():
            left = packet.micros * 1e-6
            clock.add(left + (len(packet.samples) - packet.lead) / max(packet.rate, 1), arrived)
            if ping := self._cut(packet):
                yield replace(ping, stamp=round((left + clock.offset) * 1e9))

    def silence(self) -> str:
        """Say why there are no pings."""
        if time.monotonic() - self._heard > 0.3:
            return f"{self.name} sends nothing"
        return f"lost sync: {self.name} sends bytes, but no intact packet; check the baud rate"

    def check(self, report: Report, silent: bool) -> None:
        """Also tell what the link has lost."""
        super().check(report, silent)
        report.values["damaged packets"] = str(self._parser.damaged)
        report.values["skipped bytes"] = str(self._parser.skipped)

    def _packets(self) -> Iterator[tuple[Packet, float]]:
        self._parser.reset()
        try:
            with serial.Serial(self.name, self._baud, timeout=0.1, exclusive=True) as port:
                self.opened()
                while not self.stop.is_set():
                    if data := port.read(max(port.in_waiting, self._parser.missing)):
                        self._heard = time.monotonic()
                        yield from self._parser.feed(data, self._heard)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else "unplugged, or not a serial port"
            raise Absent(f"{self.name}: {cause}{_HINTS.get(error.errno or 0, '')}") from error

    def _cut(self, packet: Packet) -> Ping | None:
        if not (self._unpacker and self._unpacker.form == form_of(packet)):
            self._unpacker = Unpacker(self.rig, packet)
        # Noise never repeats, so a buffer that does is stuck. Firmware often has two or three.
        stuck = (digest := zlib.crc32(packet.samples.tobytes())) in self._recent
        self._recent.append(digest)
        if (stuck and packet.samples.any()) or (packet.centre and packet.clipped):
            self.cutter.ruined = self.cutter.damage.refuse(_STUCK if stuck else CLIPPED)
            return None
        raw, emission = self._unpacker(packet), self._unpacker.emission
        middle = raw.mean(axis=1, keepdims=True, dtype=np.float32)
        tape = Tape([middle + (raw - middle) * self._unpacker.fade], len(raw))
        return self.cutter(tape.read, emission, packet.sequence)
