"""A scene brought to life: where every part, and the sensor, is at each ping."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ultrasonic_core.errors import InputError
from ultrasonic_sim.body import embody
from ultrasonic_sim.furniture import furnish
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.motion import perform
from ultrasonic_sim.parts import CENTRE, Thing, rod
from ultrasonic_sim.propagation import MOMENT
from ultrasonic_sim.robot import Journey
from ultrasonic_sim.scene import Reflector, Scene

_CHUNK = 32
_POINT = 1e-5


class Moment(NamedTuple):
    """The parts, `(parts, 12)`, now and a moment later, and the sensor in the room."""

    parts: np.ndarray
    later: np.ndarray
    position: np.ndarray
    rotation: np.ndarray
    velocity: np.ndarray


class World:
    """Things in order: the people, their seats, the furniture and the reflectors.

    With `vacant`, the people have gone and left their seats behind.
    """

    def __init__(
        self, scene: Scene, period: float, library: MotionLibrary | None, vacant: bool
    ) -> None:
        self._mount, self._period = scene.mount.pose, period
        self.journey = Journey(scene.robot, scene.seconds, stream(scene, "robot"))
        motions = [perform(actor, scene.seed + i, library) for i, actor in enumerate(scene.people)]
        self.motions = [] if vacant else motions
        rng = stream(scene, "people")
        self.things = [embody(*pair, rng) for pair in zip(scene.people, self.motions, strict=False)]
        items = [*(seat for motion in motions for seat in motion.seats), *scene.furniture]
        rng = stream(scene, "furniture")
        self.things += [furnish(item, rng) for item in items]
        self.things += [_point(reflector) for reflector in scene.reflectors]
        self.owners = np.repeat(np.arange(len(self.things)), [len(t.finish) for t in self.things])
        """The thing that each part belongs to."""
        self.route = self.journey.sensor(self._mount, np.arange(0, scene.seconds + 0.2, 0.2))[0]
        """Where the sensor goes, `(n, 3)`."""
        if room := scene.room:
            low, high = np.transpose([room.x, room.y])
            if not ((low < self.route[:, :2]) & (self.route[:, :2] < high)).all():
                raise InputError("robot.legs: the sensor leaves the room")
        self._chunk = lru_cache(maxsize=2)(self._pose_chunk)

    def at(self, index: int) -> Moment:
        """Return the world at a ping's emission."""
        return Moment(*(array[index % _CHUNK] for array in self._chunk(index // _CHUNK)))

    def _pose_chunk(self, chunk: int) -> Moment:
        t = (chunk * _CHUNK + np.arange(_CHUNK)) * self._period
        t = np.append(t, t + MOMENT)
        parts = np.hstack([np.empty((len(t), 0, 12)), *(thing.shape(t) for thing in self.things)])
        positions, rotations = self.journey.sensor(self._mount, t)
        velocities = (positions[_CHUNK:] - positions[:_CHUNK]) / MOMENT
        return Moment(parts[:_CHUNK], parts[_CHUNK:], positions, rotations, velocities)


def stream(scene: Scene, purpose: str) -> np.random.Generator:
    """Return random numbers for one purpose, so that a change in one thing leaves the rest."""
    return np.random.default_rng([scene.seed, *purpose.encode()])


def _point(reflector: Reflector) -> Thing:
    ball = rod(reflector.at, np.add(reflector.at, (0, 0, 1e-6)), _POINT)

    def shape(t: np.ndarray) -> np.ndarray:
        parts = np.tile(ball, (len(t), 1, 1))
        parts[:, 0, CENTRE] += np.outer(t, reflector.velocity)
        return parts

    return Thing(shape, np.array([[2 * reflector.strength / _POINT, 0, 0]]), 0)
