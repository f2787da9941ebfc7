"""The driver stage: raw samples in, pings out."""

import logging
from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from ultrasonic_core.errors import InputError
from ultrasonic_core.health import Report
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_driver.cutter import Cutter
from ultrasonic_driver.sync import DirectSync, scheduled
from ultrasonic_driver.tape import Tape

_SILENT_PERIODS = 5

logger = logging.getLogger(__name__)


class Source(Protocol):
    """A stream of raw samples."""

    name: str

    def blocks(self) -> Iterable[np.ndarray]:
        """Yield float32 `(microphones, samples)` in units of full scale."""


def find_pings(source: Source, rig: Rig) -> Iterator[Ping]:
    """Yield every whole ping that is heard, stamped from the source's first sample."""
    return iter(Driver(source, rig))


class Driver:
    """Finds the pings in a stream, and knows why there are none."""

    def __init__(self, source: Source, rig: Rig, cutter: Cutter | None = None) -> None:
        self._source, self._rig, self.cutter = source, rig, cutter or Cutter(rig)
        self._sync: DirectSync | None = None

    def found(self) -> Iterator[Ping]:
        """Yield the pings, if there are any."""
        rig = self._rig
        self._tape = tape = Tape(self._source.blocks(), rig.profile.channels)
        self._sync = DirectSync(rig, tape) if rig.profile.sync == "direct" else None
        for sequence, emission in self._sync or scheduled(rig, tape):
            if ping := self.cutter(tape.read, emission, sequence):
                yield ping
                self.cutter.ruined = False

    def __iter__(self) -> Iterator[Ping]:
        """Yield the pings of a recording, which must have some."""
        profile, gate, last = self._rig.profile, self._rig.gate_samples, None
        for ping in self.found():
            last = ping.stamp * 1e-9
            yield ping
        if last is None:
            needed = gate / profile.sample_rate + (profile.sync == "direct") * profile.period
            cause = self.cause()
            if not (self._tape.holds(needed * profile.sample_rate) or self.cutter.ruined):
                cause = f"it is shorter than the {needed * 1e3:.1f} ms that one needs"
            raise InputError(f"{self._source.name}: no pings of {profile.name} found: {cause}")
        if self._tape.holds(gate + (last + _SILENT_PERIODS * profile.period) * profile.sample_rate):
            logger.warning("No pings were heard after %.2f s.", last)

    def check(self, report: Report, silent: bool) -> None:
        """Tell of the sensor, whose pings may have fallen `silent`."""
        self.cutter.check(report, f"lost sync: {self.cause()}" * silent)

    def cause(self) -> str:
        """Say why no pings are found."""
        profile = self._rig.profile
        if self.cutter.ruined:
            return f"each is {self.cutter.damage.cause}"
        if self._sync and self._sync.stray:
            return (
                "pulses repeat, but not from the emitter's place; "
                "check the channel order, the microphones and the profile's `emitter`"
            )
        low, high = (edge / 1e3 for edge in profile.band)
        return f"no {low:g}-{high:g} kHz pulse repeats every {profile.period * 1e3:g} ms"
