"""The driver stage: raw samples in, pings out."""

import logging
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from ultrasonic_core.conditioning import Conditioner
from ultrasonic_core.errors import InputError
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
    profile = rig.profile
    tape, conditioner = Tape(source.blocks(), profile.channels), Conditioner(rig)
    sync = DirectSync(rig, tape) if profile.sync == "direct" else None
    damage, last = Damage(), None
    # The next ping's direct wave may lie in the end of the gate, and may well be clipped.
    half = int(min(rig.gate_samples, 0.95 * profile.period * profile.sample_rate) / 2)
    for sequence, emission in sync or scheduled(rig, tape):
        if not damage(tape.read(int(emission) + half, half)):
            last = emission
            yield conditioner(tape.read, emission, sequence)
    if last is not None:
        if tape.holds(
            last + rig.gate_samples + _SILENT_PERIODS * profile.period * profile.sample_rate
        ):
            logger.warning("No pings were heard after %.2f s.", last / profile.sample_rate)
        return
    needed = rig.gate_samples + (profile.sync == "direct") * profile.period * profile.sample_rate
    if damage.cause:
        cause = f"each is {damage.cause}"
    elif sync and sync.stray:
        cause = (
            "pulses repeat, but not from the emitter's place; "
            "check the channel order, the microphones and the profile's `emitter`"
        )
    elif not tape.holds(needed):
        cause = f"it is shorter than the {needed / profile.sample_rate * 1e3:.1f} ms that one needs"
    else:
        low, high = (edge / 1e3 for edge in profile.band)
        cause = f"no {low:g}-{high:g} kHz pulse repeats every {profile.period * 1e3:g} ms"
    raise InputError(f"{source.name}: no pings of {profile.name} found: {cause}")
