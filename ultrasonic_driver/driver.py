"""The driver stage: raw samples in, pings out."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

import numpy as np

from ultrasonic_core.conditioning import Conditioner
from ultrasonic_core.errors import InputError
from ultrasonic_core.health import Report, listed
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_driver.damage import Damage
from ultrasonic_driver.sync import DirectSync, scheduled
from ultrasonic_driver.tape import Tape

_SILENT_PERIODS = 5

logger = logging.getLogger(__name__)


class Source(Protocol):
    """A stream of raw samples."""

    name: str

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield float32 `(microphones, samples)` in units of full scale."""


def find_pings(source: Source, rig: Rig) -> Iterator[Ping]:
    """Yield every whole ping that is heard, stamped from the source's first sample."""
    return iter(Driver(source, rig))


class Driver:
    """Finds a source's pings, and knows why there are none. `sound_speed` may change meanwhile."""

    def __init__(self, source: Source, rig: Rig) -> None:
        self._source, self._rig, self.sound_speed = source, rig, rig.sound_speed
        self._damage, self._ruined = Damage(), False
        self._sync: DirectSync | None = None

    def __iter__(self) -> Iterator[Ping]:
        rig, profile, last = self._rig, self._rig.profile, None
        tape, conditioner = Tape(self._source.blocks(), profile.channels), Conditioner(rig)
        period, gate = profile.period * profile.sample_rate, rig.gate_samples
        self._sync = DirectSync(rig, tape) if profile.sync == "direct" else None
        # The next ping's direct wave may lie in the end of the gate, and may well be clipped.
        half = int(min(gate, 0.95 * period) / 2)
        for sequence, emission in self._sync or scheduled(rig, tape):
            if self._damage(tape.read(int(emission) + half, half)):
                self._ruined = True
                continue
            if self.sound_speed != rig.sound_speed:
                conditioner = Conditioner(rig := replace(rig, sound_speed=self.sound_speed))
            yield conditioner(tape.read, emission, sequence)
            last, self._ruined = emission, False
        if last is None:
            needed = gate + (profile.sync == "direct") * period
            short = (
                f"it is shorter than the {needed / profile.sample_rate * 1e3:.1f} ms that one needs"
            )
            cause = self._cause() if tape.holds(needed) or self._ruined else short
            raise InputError(f"{self._source.name}: no pings of {profile.name} found: {cause}")
        if tape.holds(last + gate + _SILENT_PERIODS * period):
            logger.warning("No pings were heard after %.2f s.", last / profile.sample_rate)

    def check(self, report: Report, silent: bool) -> None:
        """Tell of the sensor, whose pings may have fallen `silent`."""
        clipping = listed(self._damage.clipping)
        report.values["sound speed (m/s)"] = f"{self.sound_speed:.1f}"
        report.values["clipping microphones"] = clipping
        if silent:
            report.errors.append(
                f"{'no usable pings' if self._ruined else 'lost sync'}: {self._cause()}"
            )
        elif clipping:
            report.warnings.append(f"microphones clip: {clipping}")

    def _cause(self) -> str:
        profile = self._rig.profile
        if self._ruined:
            return f"each is {self._damage.cause}"
        if self._sync and self._sync.stray:
            return (
                "pulses repeat, but not from the emitter's place; "
                "check the channel order, the microphones and the profile's `emitter`"
            )
        low, high = (edge / 1e3 for edge in profile.band)
        return f"no {low:g}-{high:g} kHz pulse repeats every {profile.period * 1e3:g} ms"
