"""The recordings of Tanigawa et al., section 5: three people in two rooms, before one sensor."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ultrasonic_core.profile import SensorProfile, load_profile
from ultrasonic_lab.cache import Examples
from ultrasonic_lab.examples import empty_room, image_examples
from ultrasonic_lab.reproduce.laboratory import laboratory, subject
from ultrasonic_sim.random_scene import clutter, stroll
from ultrasonic_sim.scene import Act, Actor, Material, Mount, Room, Scene
from ultrasonic_sim.simulator import Simulator

Condition = Literal["as trained", "mannequin", "moved", "moved, old map", "40 kHz", "near wall"]

_SECONDS = 10
_ANGLE = 35.0
"""Degrees off the wall's normal from which the moved sensor looks."""
_TIMES = np.linspace(0, _SECONDS, 101)
_PLASTIC = Material(specular=0.9, diffuse=0.03)


@dataclass(frozen=True)
class SegmentationRecordings:
    """The recipe for 10 s recordings, of which every `step`-th ping is kept."""

    condition: Condition = "as trained"
    step: int = 2

    def __call__(self, seed: int) -> Examples:
        """Simulate one recording."""
        profile, scene = self.profile(), self.scene(seed)
        simulator, empty = Simulator(scene, profile), scene
        if self.condition == "moved, old map":
            empty = scene.changed(mount=Mount())
        pings = range(1, simulator.count, self.step)
        return image_examples(simulator, empty_room(empty, profile), pings)

    @property
    def _wall(self) -> float:
        return 1.5 if self.condition == "near wall" else 3.0

    def profile(self) -> SensorProfile:
        """Return the sensor, whose range gate ends just behind the wall."""
        profile = load_profile("array62k").changed(range=(0.3, self._wall + 0.1))
        if self.condition != "40 kHz":
            return profile
        return profile.changed(pulse=profile.pulse.changed(frequency=40e3), band=(35e3, 45e3))

    def scene(self, seed: int) -> Scene:
        """Return a recording's scene. Even seeds play in one room and odd ones in the other."""
        rng, yaw = np.random.default_rng([seed, 1]), _ANGLE * self.condition.startswith("moved")
        room = Room(x=(-1.2, self._wall), y=((-3.0, 3.2), (-2.6, 3.6))[seed % 2])
        stage = np.array([(x, y) for x in (0, 1, 2, 2.6) for y in (-0.55 * x, 0, 0.55 * x)])
        kinds = {"chair": 2.0, "table": 2.0, "shelf": 1.0}
        furniture = clutter(room, [(stage, 0.5)], 4, np.random.default_rng(seed % 2), kinds)
        actors: list[Actor] = []
        routes: list[np.ndarray] = []
        count = 1 if self.condition == "mannequin" else rng.integers(1, 4)
        for number in rng.permutation(3)[:count]:
            for _ in range(50):
                actor, route = self._performance(subject(number), yaw, rng)
                if all(np.linalg.norm(route - other, axis=1).min() > 0.55 for other in routes):
                    actors.append(actor)
                    routes.append(route)
                    break
        scene = laboratory(load_profile("array62k"), _SECONDS, seed)
        return scene.changed(mount=Mount(yaw=yaw), room=room, furniture=furniture, people=actors)

    def _performance(
        self, actor: Actor, yaw: float, rng: np.random.Generator
    ) -> tuple[Actor, np.ndarray]:
        """Draw standing, sitting, walking or running in view, and the `(times, 2)` route."""
        bearings = np.radians(yaw + rng.uniform(-30, 30, 6))
        far = self._wall - 0.35
        stops = rng.uniform(min(1, far - 0.25), far, (6, 1)) * np.column_stack(
            [np.cos(bearings), np.sin(bearings)]
        )
        label = str(rng.choice(["standing", "sitting", "walking", "other"]))
        if self.condition == "mannequin":
            label = "standing"
            actor = Actor(at=(0, 0), acts=actor.acts, girth=0.85, breath=0, restless=0)
            actor = actor.changed(clothing=_PLASTIC)
        acts = [Act(label=label, seconds=_SECONDS, facing=rng.normal(180, 20))]
        if label in ("walking", "other"):
            speed = rng.uniform(0.5, 1.0) if label == "walking" else rng.uniform(1.8, 2.2)
            acts = stroll(label, stops[0], stops[1:], speed, _SECONDS)
        ends = np.cumsum([0, *(act.seconds for act in acts)])
        places = np.transpose([stops[0], *(act.to or stops[0] for act in acts)])
        route = np.column_stack([np.interp(_TIMES, ends, axis) for axis in places])
        return actor.changed(at=stops[0].tolist(), acts=acts), route
