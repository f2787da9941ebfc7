"""The driver stage: raw samples in, pings out."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from ultrasonic_core.conditioning import Conditioner
from ultrasonic_core.errors import InputError
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_driver.sync import DirectSync, scheduled
from ultrasonic_driver.tape import Tape


class Source(Protocol):
    """A stream of raw samples."""

    name: str

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield float32 `(microphones, samples)` in units of full scale."""


def find_pings(source: Source, rig: Rig) -> Iterator[Ping]:
    """Yield every whole ping that is heard, stamped from the source's first sample."""
    profile = rig.profile
    tape, conditioner = Tape(source.blocks(), profile.channels), Conditioner(rig)
    found = False
    for sequence, emission in (
        DirectSync(rig, tape) if profile.sync == "direct" else scheduled(rig, tape)
    ):
        found = True
        yield conditioner(tape.read, emission, sequence)
    if found:
        return
    needed = rig.gate_samples + (profile.sync == "direct") * profile.period * profile.sample_rate
    if not tape.holds(needed):
        cause = f"it is shorter than the {needed / profile.sample_rate * 1e3:.1f} ms that one needs"
    else:
        low, high = (edge / 1e3 for edge in profile.band)
        cause = f"no {low:g}-{high:g} kHz pulse repeats every {profile.period * 1e3:g} ms"
    raise InputError(f"{source.name}: no pings of {profile.name} found: {cause}")
