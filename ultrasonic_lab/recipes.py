"""What is kept of each random scene that models train on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from human_perception.action.ranges import STEPS, RangeWindows
from human_perception.action.waves import WINDOW_SECONDS
from human_perception.cloud import CloudMemory
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_core.frame import Frame
from ultrasonic_core.people import LABELS, Action, Person, Truth
from ultrasonic_core.ping import Ping
from ultrasonic_core.pose import ORIGIN, Pose
from ultrasonic_core.profile import SensorProfile
from ultrasonic_lab.cache import Examples
from ultrasonic_lab.examples import empty_room, image_examples
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.neighbour import pings_beside
from ultrasonic_sim.random_hardware import log_uniform
from ultrasonic_sim.random_scene import Mix, random_scene
from ultrasonic_sim.remix import Remixes
from ultrasonic_sim.scene import Act, Actor, Leg, Scene
from ultrasonic_sim.simulator import Simulator

MOST_PEOPLE, ECHO_SECONDS = 4, 2.05
MOMENTS = np.linspace(0.4, 3.0, 14)
"""The seconds at which a cloud's truth is kept."""
_DECOYS = {"chair": 2.0, "table": 1, "pillar": 1, "shelf": 1, "coat-stand": 4}
_DECOYS |= {"cart": 1.5, "door": 1.5, "fan": 1.5}
_SOME_DECOYS = _DECOYS | {"chair": 6, "table": 4, "pillar": 3, "shelf": 3}
_UPRIGHT, _BREATHER_SEEDS = ("standing", "standing", "sitting"), 600_000
_DECOY_SEEDS, _REMIXED_SEEDS, _NEIGHBOUR_SEEDS = 300_000, 400_000, 500_000


@dataclass(frozen=True)
class _RandomScenes:
    profile: SensorProfile
    library: MotionLibrary | None = field(repr=False)
    fingerprint: int | None

    @cached_property
    def motions(self) -> MotionLibrary | None:
        """What the people play."""
        return self.library


class Images(_RandomScenes):
    """Three sound images of a scene, with their masks."""

    def __call__(self, seed: int) -> Examples:
        """Simulate one scene."""
        mix = Mix(3.2, (1, 1, 2, 2, 3, 4), (0.2, 0.85))
        scene = random_scene(seed, self.profile, mix, self.library)
        simulator = Simulator(scene, self.profile, self.library)
        # A quarter of the scenes keep the room in the image, as when a user gives no reference.
        reference = empty_room(scene, self.profile, self.library) if seed % 4 else None
        pings = range(simulator.count - 1, 0, -max(simulator.count // 4, 1))
        return image_examples(simulator, reference, islice(pings, 3))


class Echoes(_RandomScenes):
    """One microphone's last window of a scene, as `wave` and as `ranges`, with its truth.

    `labels` is -1 for nobody. `distances` holds the person's range at every fourth step of
    `ranges`, as a share of the range gate; it is NaN while nobody is there.
    """

    def __call__(self, seed: int) -> Examples:
        """Simulate one scene."""
        scene = random_scene(seed, self.profile, self.mix(seed), self.motions)
        simulator = Simulator(scene, self.profile, self.motions)
        return echo_example([*map(Beamformer(), simulator.pings())], simulator.truth)

    @cached_property
    def motions(self) -> MotionLibrary | None:
        """What the people play."""
        return Remixes(self.library)

    def mix(self, seed: int) -> Mix:
        """Return what to draw: somebody or, one time in eight, nobody among many decoys."""
        if seed % 8:
            return Mix(ECHO_SECONDS, (1,), (0.2, 0.95), captured=0.9, clutter=_SOME_DECOYS)
        return Mix(ECHO_SECONDS, (0,), clutter=_DECOYS)


def echo_example(frames: list[Frame], truth_at: Callable[[int], Truth]) -> Examples:
    """Return what `Echoes` keeps of some frames, given the truth by sequence number."""
    profile, windows, ends = frames[0].rig.profile, RangeWindows(), []
    for frame in frames:
        ends += [frame.sequence] * windows.listen(frame)
    truths = [truth_at(ends[max(step, -len(ends))]) for step in range(3 - STEPS, 0, 4)]
    places = [
        next((p.position for p in truth.people if p.confidence), np.full(3, np.nan))
        for truth in truths
    ]
    sensor = truths[-1].base @ frames[0].rig.mount
    distances = np.linalg.norm(sensor.from_parent(np.array(places)), axis=1)
    there = np.isfinite(distances).mean() > 0.5
    waves = [frame.wave for frame in frames[-round(WINDOW_SECONDS / profile.period) :]]
    return {
        "wave": np.array([waves], np.float16),
        "ranges": np.array([windows.window()], np.float16),
        "labels": np.array([truths[-1].actions[0].index if there else -1]),
        "distances": (distances[None] - profile.range[0]) / np.ptp(profile.range),
    }


class Clouds(_RandomScenes):
    """An array's moving points through a scene, and the truth at some `moments`.

    A row of `people` is a position, a velocity in x and y, a height, a share in view and a label;
    it is NaN for nobody. `eyes` holds poses of the array, as position and quaternion.
    """

    def __call__(self, seed: int) -> Examples:
        """Simulate one scene."""
        simulator = Simulator(self.scene(seed), self.profile, self.motions)
        beamformer, memory, mount = Beamformer(), CloudMemory(), simulator.rig.mount
        beamformer.image_wanted = beamformer.points_wanted = False
        moments = np.rint(MOMENTS / MOMENTS[-1] * (simulator.count - 1)).astype(int)
        # A sensor that is moved with no odometry to say so must not see people everywhere.
        unaware, pings, eyes, truths = seed % 25 == 0, [], [], []
        for ping in self.pings(simulator):
            base = ORIGIN if unaware else simulator.odometry(ping.sequence)
            pings.append(memory.add(beamformer(ping), base @ mount))
            for _ in range(np.count_nonzero(moments == ping.sequence)):
                eye = memory.cloud().eye
                eyes.append(eye.position + eye.orientation)
                truths.append(simulator.truth(ping.sequence))
        scene = {
            "counts": [len(rows) for rows in pings],
            "moments": moments,
            "eyes": eyes,
            "people": [_people(truth, truth.base if unaware else ORIGIN) for truth in truths],
            "masks": [truth.mask for truth in truths],
        }
        rows = {name: np.array([value]) for name, value in scene.items()}
        return rows | {"points": np.vstack(pings).astype(np.float16)}

    def scene(self, seed: int) -> Scene:
        """Draw a scene in which people, and the robot, may also change what they do."""
        rng = np.random.default_rng([seed, 4])
        mix = Mix(MOMENTS[-1], (0, 1, 1, 2, 2, 2, 3, 3, 4), (0.2, 0.95), 0.5, captured=0.6)
        mix = replace(mix, heights=(0.15, 0.3)) if rng.random() < 0.12 else mix
        scene = random_scene(seed, self.profile, mix, self.library)
        robot = scene.robot
        if rng.random() < 0.1:
            spin = Leg(seconds=rng.uniform(1, 4), turn=rng.uniform(-25, 25))
            robot = robot.changed(legs=robot.legs[:1] or (spin,))
        people = [_changing(a, rng) if rng.random() < 0.3 else a for a in scene.people]
        return scene.changed(robot=robot, people=people)

    def pings(self, simulator: Simulator) -> Iterator[Ping]:
        """Listen to a scene."""
        return simulator.pings()


class Remixed(Clouds):
    """The same of people who move as in `Remixes`, among more decoys."""

    @cached_property
    def motions(self) -> MotionLibrary | None:
        """What the people play."""
        return Remixes(self.library)

    def scene(self, seed: int) -> Scene:
        """Draw a scene."""
        people = (1, 2, 2, 3, 3, 3, 4)
        mix = Mix(MOMENTS[-1], people, (0.2, 0.9), 0.35, captured=0.95, clutter=_SOME_DECOYS)
        return random_scene(seed + _REMIXED_SEEDS, self.profile, mix, self.motions)


class Breathers(Clouds):
    """The same of people who keep so still that little but the chest shows, as compact as a fan."""

    def scene(self, seed: int) -> Scene:
        """Draw a scene."""
        rng, mix = np.random.default_rng([seed, 6]), Mix(MOMENTS[-1], (1, 2, 2, 3), (0.2, 0.9))
        scene, people = random_scene(seed + _BREATHER_SEEDS, self.profile, mix), []
        for actor in scene.people:
            first = actor.acts[0]
            label = first.label if first.label == "lying-down" else rng.choice(_UPRIGHT)
            act = Act(label=label, seconds=4, facing=first.facing or rng.uniform(0, 360))
            people.append(actor.changed(acts=[act], restless=max(rng.uniform(-0.2, 0.15), 0)))
        return scene.changed(people=people)


class Decoys(Clouds):
    """The same of empty rooms, full of things that move or have a person's size."""

    def scene(self, seed: int) -> Scene:
        """Draw a scene."""
        mix = Mix(MOMENTS[-1], (0,), driving=0.45, clutter=_DECOYS)
        return random_scene(seed + _DECOY_SEEDS, self.profile, mix)


class Neighbours(Clouds):
    """The same of empty rooms in which a second sensor pings, mostly at nearly the same period."""

    def scene(self, seed: int) -> Scene:
        """Draw a scene."""
        mix = Mix(MOMENTS[-1], (0,), driving=0.35)
        return random_scene(seed + _NEIGHBOUR_SEEDS, self.profile, mix)

    def pings(self, simulator: Simulator) -> Iterator[Ping]:
        """Listen to a scene."""
        rng, period = np.random.default_rng([simulator.scene.seed, 5]), self.profile.period
        aside, longer = rng.uniform(0.15, 0.5), log_uniform(rng, 3e-6, 0.04)
        aside, longer = rng.choice([-1, 1], 2) * (aside, longer)
        later, level = period * rng.uniform(-0.2, 0.4), log_uniform(rng, 0.1, 1)
        return pings_beside(simulator, aside, longer, later, level)


def _changing(actor: Actor, rng: np.random.Generator) -> Actor:
    first = actor.acts[0]
    if first.clip:
        return actor
    still = str(rng.choice(["standing", "standing", "sitting", LABELS[rng.integers(4)]]))
    if first.to:
        return actor.changed(acts=[first, Act(label=still, seconds=4)])
    earlier = Act(label=still, seconds=rng.uniform(0.4, 2), facing=first.facing)
    return actor.changed(acts=[earlier, first])


def _people(truth: Truth, frame: Pose) -> np.ndarray:
    rows = np.full((MOST_PEOPLE, 8), np.nan)
    for row, person, action in zip(rows, truth.people, truth.actions, strict=False):
        row[:] = person_row(person, action, frame)
    return rows


def person_row(person: Person, action: Action, frame: Pose) -> list[float]:
    """Return a row of a cloud's `people`, as seen from a frame in `odom`."""
    place, velocity = frame.from_parent(person.position), person.velocity @ frame.rotation
    return [*place, *velocity[:2], person.height, person.confidence, action.index]
