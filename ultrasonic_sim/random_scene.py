"""Seeded random scenes: a furnished room, a sensor on a robot, and people who each do one thing."""

from dataclasses import dataclass, field

import numpy as np

from ultrasonic_core.people import LABELS
from ultrasonic_core.profile import SensorProfile
from ultrasonic_sim.furniture import KINDS, footprint
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.parts import turned
from ultrasonic_sim.random_hardware import log_uniform, random_hardware, random_interference
from ultrasonic_sim.robot import Journey
from ultrasonic_sim.scene import (
    Act,
    Actor,
    Air,
    Furniture,
    Leg,
    Material,
    Mount,
    Robot,
    Room,
    Scene,
)
from ultrasonic_sim.skeleton import FPS

SPLITS = {"train": 0, "validation": 1_000_000, "test": 2_000_000}
"""Each split's first seed. The seed also picks the split that motion clips come from."""
_CLUTTER = {"chair": 5.0, "table": 4, "pillar": 3, "shelf": 3, "coat-stand": 2}
_CLUTTER |= {"cart": 0.4, "door": 0.4, "fan": 0.4}
_TIMES = 21


@dataclass(frozen=True)
class Mix:
    """What scenes to draw. `distances` are shares of the profile's far range.

    `driving` is the share of scenes in which the robot drives, and `captured` the share of people
    who move as in a clip, if there is a library. `clutter` holds the odds of each kind of thing.
    """

    seconds: float = 4.0
    people: tuple[int, ...] = (0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4)
    distances: tuple[float, float] = (0.2, 0.9)
    driving: float = 0.0
    heights: tuple[float, float] = (0.15, 1.5)
    captured: float = 0.5
    clutter: dict[str, float] = field(default_factory=_CLUTTER.copy, hash=False)


def split_of(seed: int) -> str:
    """Name the split that a seed belongs to."""
    return [name for name, first in SPLITS.items() if seed >= first][-1]


def random_scene(
    seed: int,
    profile: SensorProfile,
    mix: Mix = Mix(),
    library: MotionLibrary | None = None,
) -> Scene:
    """Draw a scene. A single microphone faces at most one person, and stands still."""
    rng, array = np.random.default_rng([seed, 0x5CE9E]), profile.channels > 1
    hardware = random_hardware(profile, rng)
    interference = random_interference(profile, hardware, rng)
    mount = Mount(height=rng.uniform(*mix.heights), pitch=rng.uniform(-10, 25))
    air = Air(
        celsius=rng.uniform(12, 32),
        humidity=rng.uniform(20, 75),
        turbulence=log_uniform(rng, 0.001, 0.01),
    )
    robot = _robot(mix.seconds, rng) if rng.random() < mix.driving and array else Robot()
    times = np.linspace(0, mix.seconds, _TIMES)
    poses = Journey(robot, mix.seconds, rng).places(times)
    cast = _Cast(profile, mix, poses, rng)
    for _ in range(min(rng.choice(mix.people), 4 if array else 1)):
        label = LABELS[rng.integers(len(LABELS))]
        clips = library.choices(split_of(seed), label) if library else []
        captured = clips and rng.random() < mix.captured
        cast.add(label, library, clips[rng.integers(len(clips))].clip if captured else None)
    taken = np.vstack([route for route, _ in cast.routes])
    room = _room(taken, rng)
    return Scene(
        seconds=mix.seconds,
        seed=seed,
        mount=mount,
        robot=robot,
        air=air,
        room=room,
        people=tuple(cast.actors),
        furniture=clutter(room, cast.routes, int(rng.integers(2, 10)), rng, mix.clutter),
        hardware=hardware,
        interference=interference,
    )


def random_actor(rng: np.random.Generator, children: float = 0.12) -> Actor:
    """Draw somebody, who stands at the origin."""
    child = rng.random() < children
    return Actor(
        at=(0, 0),
        acts=(Act(label="standing", seconds=1),),
        style=int(rng.integers(2**40)),
        stature=rng.uniform(1.05, 1.45) if child else rng.uniform(1.5, 1.95),
        girth=rng.uniform(0.85, 1.35),
        clothing=Material(specular=rng.uniform(0.05, 0.5), diffuse=rng.uniform(0.1, 0.35)),
        breath=rng.uniform(0.001, 0.005),
        breaths_per_minute=rng.uniform(10, 22),
        restless=rng.uniform(0.3, 1.5),
        mirrored=rng.random() < 0.3,
    )


def stroll(
    label: str, start: np.ndarray, stops: np.ndarray, speed: float, seconds: float
) -> list[Act]:
    """Go from stop to stop, farthest first, until `seconds` are over."""
    acts: list[Act] = []
    while sum(act.seconds for act in acts) < seconds:
        gaps = np.linalg.norm(stops - start, axis=1)
        start = stops[gaps.argmax()]
        acts.append(Act(label=label, seconds=gaps.max() / speed, to=start.tolist()))
    return acts


def clutter(
    room: Room,
    routes: list[tuple[np.ndarray, float]],
    count: int,
    rng: np.random.Generator,
    kinds: dict[str, float] = _CLUTTER,
) -> tuple[Furniture, ...]:
    """Put up to `count` things into a room, clear of `routes`: `(n, 2)` places with a radius."""
    items: list[Furniture] = []
    routes, odds = list(routes), np.array(list(kinds.values()))
    for kind in rng.choice(list(kinds), count, p=odds / odds.sum()):
        usual = KINDS[kind]
        material = Material(
            specular=usual.material.specular * rng.uniform(0.3, 1.2),
            diffuse=usual.material.diffuse * rng.uniform(0.5, 1.7),
        )
        item = Furniture(
            kind=kind,
            at=(0, 0),
            facing=rng.uniform(0, 360) if rng.random() < 0.6 else 90 * int(rng.integers(4)),
            size=(usual.size * rng.uniform(0.7, 1.25, 3)).tolist(),
            speed=usual.speed * rng.uniform(0.5, 1.5),
            material=material,
        )
        radius = footprint(item)
        low, high = np.array([(0, room.y[0]), (min(room.x[1], 6), room.y[1])])
        for at in rng.uniform(low + 0.2, high - 0.2, (8, 2)):
            if all(np.linalg.norm(at - way, axis=1).min() > radius + r for way, r in routes):
                items.append(item.changed(at=at.tolist()))
                routes.append((at[None], 0.7 * radius))
                break
    return tuple(items)


class _Cast:
    """Adds people who keep out of each other's way, and the robot's."""

    def __init__(
        self, profile: SensorProfile, mix: Mix, poses: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.actors: list[Actor] = []
        self.routes = [(poses[:, :2], 0.3)]
        self._seconds, self._poses, self._rng = mix.seconds, poses, rng
        near, far = np.multiply(mix.distances, profile.range[1])
        self._distances = max(near, 0.7), max(far, 0.8)
        self._spread = np.radians(38 if profile.channels > 1 else 20)

    def add(self, label: str, library: MotionLibrary | None, clip: str | None) -> None:
        """Add somebody, if there is room."""
        rng, seconds = self._rng, self._seconds + 0.5
        actor = random_actor(rng)
        radius = 0.5 * actor.stature if label == "lying-down" else 0.35
        times, travel = np.linspace(0, self._seconds, _TIMES), np.zeros((_TIMES, 3))
        if library and clip:
            played = library.play(clip, round(seconds * FPS), actor.stature, actor.mirrored)
            travel = played[np.rint(times * FPS).astype(int), 0]
        running = label == "other" and rng.random() < 0.15
        for _ in range(30):
            facing = 180 + rng.normal(0, 50) if rng.random() < 0.6 else rng.uniform(0, 360)
            route = (
                turned(travel - travel[2 * _TIMES // 3], np.radians(facing))[:, :2] + self._place()
            )
            acts = [Act(label=label, seconds=seconds, facing=facing, clip=clip)]
            if not clip and (running or label == "walking"):
                speed = rng.uniform(2, 3) if running else rng.uniform(0.4, 1.5)
                acts = stroll(
                    label, route[0], np.array([self._place() for _ in range(5)]), speed, seconds
                )
                ends = np.cumsum([0, *(act.seconds for act in acts)])
                stops = np.transpose([route[0], *(act.to for act in acts)])
                route = np.column_stack([np.interp(times, ends, axis) for axis in stops])
            if all(
                np.linalg.norm(route - way, axis=1).min() > radius + r for way, r in self.routes
            ):
                self.actors.append(actor.changed(at=route[0].tolist(), acts=acts))
                self.routes.append((route, radius))
                return

    def _place(self) -> np.ndarray:
        """Draw a place that is in view two thirds of the way through the scene."""
        x, y, heading = self._poses[2 * _TIMES // 3]
        bearing = heading + self._rng.uniform(-self._spread, self._spread)
        return self._rng.uniform(*self._distances) * np.array(
            [np.cos(bearing), np.sin(bearing)]
        ) + (x, y)


def _robot(seconds: float, rng: np.random.Generator) -> Robot:
    count = int(seconds / 2) + 1
    speed = rng.uniform(0.2, 0.8) * min(1, 20 / seconds)
    legs = (
        Leg(seconds=(seconds + 1) / count, speed=speed, turn=rng.uniform(-30, 30))
        for _ in range(count)
    )
    return Robot(legs=tuple(legs), vibration=rng.uniform(0.2, 2), slip=rng.uniform(0.005, 0.03))


def _room(taken: np.ndarray, rng: np.random.Generator) -> Room:
    """Draw a room around `(n, 2)` places: a corridor, an office, or now and then a hall."""
    low, high = (
        taken.min(axis=0) - rng.uniform(0.6, 2.8, 2),
        taken.max(axis=0) + rng.uniform(0.6, 2.8, 2),
    )
    carpet = rng.random() < 0.4
    return Room(
        x=(low[0], max(high[0], 2.0) + rng.uniform(0, 7) * (rng.random() < 0.25)),
        y=(low[1], high[1]),
        height=rng.uniform(2.3, 3.4),
        walls=Material(specular=rng.uniform(0.3, 0.95), diffuse=log_uniform(rng, 0.005, 0.08)),
        floor=Material(
            specular=rng.uniform(0.15, 0.5) if carpet else rng.uniform(0.75, 0.97),
            diffuse=rng.uniform(0.02, 0.08) if carpet else rng.uniform(0.003, 0.03),
        ),
    )
