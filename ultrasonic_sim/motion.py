"""Join actions into one person's motion through a room."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from ultrasonic_sim.actions import GESTURES, idle, walking
from ultrasonic_sim.skeleton import JOINTS, pose_joints

FPS = 60
_BLEND = 0.15 * FPS


@dataclass(frozen=True)
class Act:
    """One action. A walk leads `to` a place; any other may turn to `facing` degrees from +x."""

    label: str
    seconds: float
    to: tuple[float, float] | None = None
    facing: float | None = None


@dataclass(frozen=True, eq=False)
class Motion:
    """Joint positions in the room, `(frames, 22, 3)` at `FPS`, and each frame's label."""

    joints: np.ndarray
    labels: Sequence[str]

    @cached_property
    def _spline(self) -> CubicSpline:
        return CubicSpline(np.arange(len(self.joints)) / FPS, self.joints)

    def at(self, t: float, derivative: int = 0) -> np.ndarray:
        """Return the joints, or their velocities, at time `t`. The ends are held."""
        return self._spline(min(max(t, 0.0), (len(self.joints) - 1) / FPS), derivative)

    def label_at(self, t: float) -> str:
        """Return the action at time `t`."""
        return self.labels[min(max(round(t * FPS), 0), len(self.labels) - 1)]


def perform(
    acts: Sequence[Act], start: tuple[float, float], stature: float, rng: np.random.Generator
) -> Motion:
    """Perform `acts` in turn from `start`, blending each into the next."""
    which = np.repeat(np.arange(len(acts)), [round(act.seconds * FPS) for act in acts])
    t = np.arange(len(which)) / FPS
    angles: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(t)))
    path, heading = np.zeros((len(t), 2)), np.zeros(len(t))
    place, facing = np.array(start, float), 180.0
    for index, act in enumerate(acts):
        now = which == index
        # The first act is already under way, so that scenes catch every phase of it.
        since = np.maximum(t - t[now][0], 0) + (rng.uniform(0, 5) if index == 0 else 0)
        step = np.zeros(2) if act.to is None else act.to - place
        if step.any():
            gesture = walking(since, rng, float(np.hypot(*step)) / act.seconds)
            wanted = float(np.degrees(np.arctan2(step[1], step[0])))
        else:
            gesture = GESTURES[act.label](since, rng)
            wanted = facing if act.facing is None else act.facing
        facing += (wanted - facing + 180) % 360 - 180
        weight = _blend(now.astype(float))
        for name, degrees in gesture.items():
            angles[name] += weight * degrees
        path[now] = place + np.linspace(0, 1, now.sum(), endpoint=False)[:, None] * step
        heading[now] = facing
        place = place + step
    for name, degrees in idle(t, rng).items():
        angles[name] += degrees
    angles["pelvis.twist"] += _blend(heading)

    joints = pose_joints(angles, stature, len(t))
    clearance = np.full(len(JOINTS), 0.02 * stature)
    clearance[[JOINTS["pelvis"], JOINTS["chest"]]] = 0.06 * stature
    sunk = (joints[..., 2] - clearance).min(axis=1)
    joints[..., 2] -= gaussian_filter1d(sunk, 1.5, mode="nearest")[:, None]
    joints[..., :2] += _blend(path)[:, None]
    return Motion(joints, [acts[index].label for index in which])


def _blend(values: np.ndarray) -> np.ndarray:
    return gaussian_filter1d(values, _BLEND, axis=0, mode="nearest")
