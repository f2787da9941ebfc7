"""Seeded random scenes: a furnished room, a sensor, and people who each do one thing."""

import numpy as np

from ultrasonic_core.people import LABELS
from ultrasonic_core.pose import mount_pose
from ultrasonic_core.profile import SensorProfile
from ultrasonic_sim.body import Actor
from ultrasonic_sim.motion import Act, perform
from ultrasonic_sim.room import Room, pillar, table
from ultrasonic_sim.scene import Hardware, Scene
from ultrasonic_sim.surfaces import Material

_APART = 0.9


def random_scene(seed: int, profile: SensorProfile, seconds: float = 3.0) -> Scene:
    """Draw a scene. An array faces up to three people, and a single microphone up to one."""
    rng = np.random.default_rng([seed, 0x5CE9E])
    array = profile.channels > 1
    near, far = (share * profile.range[1] for share in ((0.25, 0.8) if array else (0.35, 0.85)))
    spread = np.radians(38 if array else 20)

    def place() -> np.ndarray:
        bearing = rng.uniform(-spread, spread)
        return rng.uniform(near, far) * np.array([np.cos(bearing), np.sin(bearing)])

    actors: list[Actor] = []
    taken = np.empty((0, 2))
    wanted = rng.choice(4, p=[0.05, 0.5, 0.3, 0.15] if array else [0.05, 0.95, 0, 0])
    for label in rng.choice(LABELS, wanted):
        for _ in range(20):
            start = place()
            acts = (
                _walk(start, [place() for _ in range(9)], seconds, rng)
                if label == "walking"
                else []
            )
            route = np.array([start, *(act.to for act in acts)])
            route = np.linspace(route[:-1], route[1:], 8).reshape(-1, 2) if acts else route
            if _clear(route, taken):
                facing = 180 + rng.normal(0, 50) if rng.random() < 0.7 else rng.uniform(0, 360)
                actors.append(
                    _actor(acts or [Act(label, seconds + 0.5, facing=facing)], start, rng)
                )
                taken = np.vstack([taken, route])
                break

    room = _room(max(taken[:, 0], default=1.5), max(np.abs(taken[:, 1]), default=1.0), taken, rng)
    return Scene(
        seconds=seconds,
        seed=seed,
        mount=mount_pose(height=rng.uniform(0.5, 1.3), pitch=rng.uniform(-8, 10)),
        room=room,
        actors=tuple(actors),
        hardware=_hardware(rng),
        celsius=rng.uniform(14, 30),
        humidity=rng.uniform(25, 70),
        turbulence=rng.uniform(0, 0.006),
    )


def _clear(places: np.ndarray, taken: np.ndarray) -> bool:
    return bool((np.linalg.norm(places[:, None] - taken, axis=-1) > _APART).all())


def _walk(
    start: np.ndarray, stops: list[np.ndarray], seconds: float, rng: np.random.Generator
) -> list[Act]:
    """Walk from stop to stop, farthest first, until the scene is over."""
    acts: list[Act] = []
    speed = rng.uniform(0.4, 1.3)
    while sum(act.seconds for act in acts) < seconds + 0.5:
        stop = max(stops, key=lambda stop: np.linalg.norm(stop - start))
        acts.append(Act("walking", float(np.linalg.norm(stop - start)) / speed, (stop[0], stop[1])))
        start = stop
    return acts


def _actor(acts: list[Act], start: np.ndarray, rng: np.random.Generator) -> Actor:
    stature = rng.uniform(1.45, 1.95)
    return Actor(
        perform(acts, (start[0], start[1]), stature, rng),
        stature,
        girth=rng.uniform(0.85, 1.3),
        clothing=Material(specular=rng.uniform(0.05, 0.45), diffuse=rng.uniform(0.1, 0.35)),
        breath=rng.uniform(0.001, 0.005),
        breaths_per_second=rng.uniform(0.17, 0.35),
    )


def _room(depth: float, width: float, taken: np.ndarray, rng: np.random.Generator) -> Room:
    low = (-rng.uniform(0.3, 2), -width - rng.uniform(0.8, 2.5), 0.0)
    high = (depth + rng.uniform(0.6, 3), width + rng.uniform(0.8, 2.5), rng.uniform(2.3, 3.2))
    furniture = [np.empty((0, 7))]
    for _ in range(rng.integers(6)):
        x, y = rng.uniform((1.0, low[1]), high[:2])
        if not _clear(np.array([[x, y]]), taken):
            continue
        if rng.random() < 0.5:
            furniture.append(table(x, y, rng.uniform(0.4, 0.9), rng.uniform(0.2, 0.45)))
        else:
            furniture.append(pillar(x, y, rng.uniform(0.5, 2.2), rng.uniform(0.03, 0.15)))
    walls = Material(specular=rng.uniform(0.2, 0.95), diffuse=rng.uniform(0.01, 0.1))
    return Room(low, high, walls, np.vstack(furniture))


def _hardware(rng: np.random.Generator) -> Hardware:
    return Hardware(
        gain=10 ** rng.uniform(-1.5, -0.6),
        noise=10 ** rng.uniform(-4.1, -3.2),
        beam=rng.uniform(35, 60),
        leak=rng.uniform(0.01, 0.05),
        ringing=rng.uniform(0.3e-4, 3e-4),
        gain_error=rng.uniform(0, 1.5),
        phase_error=rng.uniform(0, 8),
        offset=rng.uniform(-0.3, 0.3),
        drift=rng.uniform(-100, 100),
    )
