"""What live sensors share: they come and go, and their pings are stamped on the host's clock."""

import logging
import time
from collections.abc import Iterator
from dataclasses import replace
from threading import Event

from ultrasonic_core.errors import InputError
from ultrasonic_core.health import Report
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_driver.cutter import Cutter

_RETRY_SECONDS = 0.2

logger = logging.getLogger(__name__)


class Absent(InputError):
    """A device is not there, or no longer. It may be back."""


class LiveSensor:
    """Yields pings until `stop` is set. Stamps are `time.monotonic_ns`."""

    def __init__(self, name: str, rig: Rig) -> None:
        self.name, self.rig, self.cutter, self.stop = name, rig, Cutter(rig), Event()
        self._absence, self._connections = "", 0

    def connected(self) -> Iterator[Ping]:
        """Open the device and yield its pings. Raise `Absent` if it goes."""
        raise NotImplementedError

    def silence(self) -> str:
        """Say why an open device gives no pings."""
        raise NotImplementedError

    def pings(self, patient: bool = True) -> Iterator[Ping]:
        """Yield pings across unplugs. Unless `patient`, the device must be there at first."""
        last, skipped = None, 0
        while not self.stop.is_set():
            try:
                fresh = True
                for ping in self.connected():
                    # A device counts from where it likes, but the sequence counts periods.
                    periods = (
                        (ping.stamp - last.stamp) * 1e-9 / self.rig.profile.period if last else 0
                    )
                    if last and (
                        fresh or not 0 < ping.sequence + skipped - last.sequence < periods + 50
                    ):
                        skipped = last.sequence + max(round(periods), 1) - ping.sequence
                    stamp = max(ping.stamp, last.stamp + 1000) if last else ping.stamp
                    self._connections += fresh
                    self._absence, self.cutter.ruined, fresh = "", False, False
                    yield (last := replace(ping, stamp=stamp, sequence=ping.sequence + skipped))
            except Absent as error:
                if not (patient or last):
                    raise
                if not self._absence:
                    logger.warning("%s; waiting for it.", error)
                self._absence = str(error)
                time.sleep(_RETRY_SECONDS)

    def check(self, report: Report, silent: bool) -> None:
        """Tell of the sensor, whose pings may have fallen `silent`."""
        report.values["reconnections"] = str(max(self._connections - 1, 0))
        self.cutter.check(report, (self._absence or self.silence()) if silent else "")

    def opened(self) -> None:
        """Note that the device is there."""
        self._absence = ""
