"""Turn a simulated scene into a network's `inputs` and `targets`, through the live stages."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from human_perception.action.features import STEP_SECONDS, MotionWindows
from human_perception.action.waves import WINDOW_SECONDS
from human_perception.model_card import Input
from human_perception.tracking.tracker import Tracker
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_beamformer.heat_map import HeatMapper
from ultrasonic_beamformer.reflected_wave import reflected_wave
from ultrasonic_beamformer.sound_image import ReferenceMap, reference_map, sound_image
from ultrasonic_core.profile import SensorProfile
from ultrasonic_lab.cache import Examples
from ultrasonic_lab.scoring.matching import match_people
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.random_scene import Mix, random_scene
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
        (sound_image(mapper(simulator.ping(index)), empty), simulator.truth(index).mask > 0)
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


def motion_examples(simulator: Simulator) -> Examples:
    """Return the `(features, steps)` windows of the people who were found, and their labels."""
    beamformer, tracker, windows = Beamformer(), Tracker(), MotionWindows()
    every = 8 * max(round(STEP_SECONDS / simulator.rig.profile.period), 1)
    latest: dict[int, np.ndarray] = {}
    inputs, labels = [], []
    for ping in simulator.pings():
        sighting = tracker(beamformer(ping))
        latest |= windows(sighting)
        if (simulator.count - 1 - ping.sequence) % every == 0:
            truth = simulator.truth(ping.sequence)
            for _, action, found in match_people(truth, sighting.people):
                if found and found.id in latest:
                    inputs.append(latest[found.id])
                    labels.append(action.scores.argmax())
    return {"inputs": np.array(inputs, np.float16), "targets": np.array(labels, int)}


@dataclass(frozen=True)
class RandomExamples:
    """The recipe for one kind of input from random scenes."""

    input: Input
    profile: SensorProfile
    library: MotionLibrary | None = field(repr=False)
    fingerprint: int | None

    def __call__(self, seed: int) -> Examples:
        """Simulate one scene."""
        alone = self.profile.channels == 1
        mix = Mix(3.2, (1,) if alone else (1, 1, 2, 2, 3, 4), (0.2, 0.85))
        scene = random_scene(seed, self.profile, mix, self.library)
        simulator = Simulator(scene, self.profile, self.library)
        if self.input == "sound-image":
            # A quarter of the scenes keep the room in the image, as when a user gives no reference.
            reference = empty_room(scene, self.profile, self.library) if seed % 4 else None
            pings = range(simulator.count - 1, 0, -max(simulator.count // 4, 1))
            return image_examples(simulator, reference, islice(pings, 3))
        return motion_examples(simulator) if self.input == "motion" else wave_examples(simulator)
