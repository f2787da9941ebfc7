"""Turn a simulated scene into a network's `inputs` and `targets`, through the live stages."""

from collections.abc import Iterable

import numpy as np

from human_perception.action.waves import WINDOW_SECONDS
from ultrasonic_beamformer.heat_map import HeatMapper
from ultrasonic_beamformer.reflected_wave import reflected_wave
from ultrasonic_beamformer.sound_image import ReferenceMap, reference_map, sound_image
from ultrasonic_core.profile import SensorProfile
from ultrasonic_lab.cache import Examples
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.simulator import Simulator

_SETTLED = 8
"""Pings until a room rings with the late echoes of those before."""


def empty_room(
    scene: Scene, profile: SensorProfile, library: MotionLibrary | None = None
) -> ReferenceMap:
    """Return the reference map of a scene without its people."""
    vacant = Simulator(scene, profile, library, vacant=True)
    return reference_map(map(vacant.ping, range(vacant.count)[-3:]))


def image_examples(
    simulator: Simulator, reference: ReferenceMap | None, pings: Iterable[int]
) -> Examples:
    """Return sound images and person masks, both uint8 `(1, rows, columns)` from 0 to 255."""
    mapper, empty = HeatMapper(simulator.rig), reference.heat if reference else None
    pairs = [
        (
            sound_image(mapper(simulator.ping(index)), empty),
            np.asarray(simulator.truth(index).mask) > 0,
        )
        for index in pings
    ]
    images, masks = np.rint(255 * np.array(pairs)).astype(np.uint8).swapaxes(0, 1)[:, :, None]
    return {"inputs": images, "targets": masks}


def wave_examples(simulator: Simulator) -> Examples:
    """Return F_ref in `(pings, samples)` windows that do not overlap, and the person's label."""
    length, windows, labels = round(WINDOW_SECONDS / simulator.rig.profile.period), [], []
    for end in range(_SETTLED + length, simulator.count + 1, length):
        for action in simulator.truth(end - 1).actions[:1]:
            windows.append([reflected_wave(simulator.ping(i)) for i in range(end - length, end)])
            labels.append(action.scores.argmax())
    return {"inputs": np.array(windows, np.float16), "targets": np.array(labels, int)}
