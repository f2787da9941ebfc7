"""A second sensor on the same robot."""

from collections.abc import Iterator

import numpy as np

from ultrasonic_core.conditioning import Conditioner
from ultrasonic_core.ping import Ping
from ultrasonic_sim.simulator import Simulator


def pings_beside(
    own: Simulator, aside: float, longer: float, later: float, level: float = 1.0
) -> Iterator[Ping]:
    """Yield a sensor's pings with all that it hears of a like one, `aside` metres to its left.

    That one's period is `longer` by a share, and its first ping leaves `later` seconds after ours.
    """
    profile, scene = own.rig.profile, own.scene
    changes = {"emitter": (0, aside, 0), "period": profile.period * (1 + longer)}
    theirs = profile.model_copy(update=changes)
    other = Simulator(scene.changed(interference=()), theirs, own.library)
    conditioner, shift = Conditioner(own.rig), later * profile.sample_rate

    def read(start: int, count: int) -> np.ndarray:
        foreign = other.read(start - shift, count) - scene.hardware.offset
        return np.clip(own.read(start, count) + np.float32(level) * foreign, -1, 1)

    return (conditioner(read, emission, index) for index, emission in enumerate(own.emissions))
