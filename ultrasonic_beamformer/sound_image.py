"""From a heat map to the sound image (Tanigawa et al., eq. 2-4)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ultrasonic_beamformer.heat_map import HeatMapper
from ultrasonic_core.errors import InputError
from ultrasonic_core.ping import Ping, Rig


@dataclass(frozen=True, eq=False)
class ReferenceMap:
    """The mean heat map of a room with nobody in it, and the sensor that heard it."""

    rig: Rig
    heat: np.ndarray

    def check(self, rig: Rig) -> None:
        """Refuse a sensor that this map does not describe."""
        if rig.profile != self.rig.profile:
            raise InputError(
                f"the reference was recorded with the profile {self.rig.profile.name}, "
                f"which differs from this {rig.profile.name}"
            )
        if rig.mount != self.rig.mount:
            raise InputError("the reference was recorded from another mount")


def reference_map(pings: Iterable[Ping]) -> ReferenceMap:
    """Average the heat maps of an empty room."""
    pings = iter(pings)
    first = next(pings, None)
    if first is None:
        raise InputError("the reference recording holds no pings")
    if first.rig.profile.channels == 1:
        raise InputError("one microphone makes no sound image, so it takes no reference")
    mapper = HeatMapper(first.rig)
    total, count = mapper(first).astype(float), 1
    for ping in pings:
        if ping.rig != first.rig:
            raise InputError("the sensor or its mount changes during the reference recording")
        total, count = total + mapper(ping), count + 1
    return ReferenceMap(first.rig, (total / count).astype(np.float32))


def sound_image(heat: np.ndarray, reference: np.ndarray | None = None) -> np.ndarray:
    """Return the image in [0, 1]. With no reference, it shows the room as well."""
    if reference is not None:
        peak = reference.argmax()
        if reference.flat[peak] > 0:
            heat = heat - heat.flat[peak] / reference.flat[peak] * reference  # eq. 2 and 3
    image = np.maximum(heat, 0)
    brightest = image.max()
    if brightest > 0:
        image /= brightest  # eq. 4
    return image
