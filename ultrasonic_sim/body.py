"""A clothed, breathing body of capsules around a moving skeleton."""

from dataclasses import dataclass

import numpy as np

from ultrasonic_sim.motion import Motion
from ultrasonic_sim.skeleton import JOINTS, SIDES
from ultrasonic_sim.surfaces import CapsuleSurface, Material, normalised

# start joint, end joint, radius and leftward shift as shares of stature, share of the breath.
_PARTS = [
    ("neck", "head", 0.030, 0.0, 0.0),
    ("head", "head_top", 0.052, 0.0, 0.0),
    ("l_shoulder", "r_shoulder", 0.036, 0.0, 0.3),
    *[
        part
        for side, sign in SIDES.items()
        for part in (
            ("pelvis", "spine", 0.062, 0.032 * sign, 1.0),
            ("spine", "chest", 0.064, 0.034 * sign, 1.0),
            (f"{side}_shoulder", f"{side}_elbow", 0.028, 0.0, 0.0),
            (f"{side}_elbow", f"{side}_wrist", 0.022, 0.0, 0.0),
            (f"{side}_wrist", f"{side}_hand_tip", 0.019, 0.0, 0.0),
            (f"{side}_hip", f"{side}_knee", 0.045, 0.0, 0.0),
            (f"{side}_knee", f"{side}_ankle", 0.032, 0.0, 0.0),
            (f"{side}_ankle", f"{side}_toe", 0.021, 0.0, 0.0),
        )
    ],
]
_STARTS, _ENDS = (np.array([JOINTS[str(part[end])] for part in _PARTS]) for end in (0, 1))
_RADII, _SHIFTS, _BREATHS = np.array([part[2:] for part in _PARTS]).T
_HEAD, _SHOULDERS = 1, 2


@dataclass(frozen=True, eq=False)
class Actor:
    """A person in a scene. `girth` scales the limbs' thickness; `breath` is its depth in metres."""

    motion: Motion
    stature: float = 1.72
    girth: float = 1.0
    clothing: Material = Material(specular=0.25, diffuse=0.2)
    breath: float = 0.003
    breaths_per_second: float = 0.25


class Body:
    """An actor's shape and echoes at any time."""

    def __init__(self, actor: Actor, rng: np.random.Generator) -> None:
        self.actor = actor
        self._breath_phase = rng.random()
        self._surface = CapsuleSurface(self.capsules(0.0), actor.clothing, rng)

    def capsules(self, t: float) -> np.ndarray:
        """Return the body's parts in the room, `(parts, 7)`."""
        return self._shape(t)[0]

    def reflectors(self, t: float, eye: np.ndarray) -> np.ndarray:
        """Return the reflectors that face `eye`, `(n, 4)`."""
        return self._surface.reflectors(*self._shape(t), eye)

    def centre(self, t: float, derivative: int = 0) -> np.ndarray:
        """Return the point midway between pelvis and chest, or its velocity."""
        return self.actor.motion.at(t, derivative)[[JOINTS["pelvis"], JOINTS["chest"]]].mean(axis=0)

    def _shape(self, t: float) -> tuple[np.ndarray, np.ndarray]:
        actor, joints = self.actor, self.actor.motion.at(t)
        left = normalised(joints[JOINTS["l_shoulder"]] - joints[JOINTS["r_shoulder"]])
        up = normalised(joints[JOINTS["chest"]] - joints[JOINTS["pelvis"]])
        breath = np.sin(2 * np.pi * (actor.breaths_per_second * t + self._breath_phase))
        radii = _RADII * actor.stature * actor.girth + _BREATHS * actor.breath * breath
        radii[_HEAD] = _RADII[_HEAD] * actor.stature
        shift = (_SHIFTS * actor.stature * actor.girth)[:, None] * left
        starts, ends = joints[_STARTS] + shift, joints[_ENDS] + shift
        ends[_HEAD] -= radii[_HEAD] * normalised(ends[_HEAD] - starts[_HEAD])
        across = np.tile(left, (len(_PARTS), 1))
        across[_SHOULDERS] = up
        return np.column_stack([starts, ends, radii]), across
