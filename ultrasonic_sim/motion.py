"""Join a person's acts, procedural or captured, into one motion through a room."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from ultrasonic_core.errors import InputError
from ultrasonic_core.people import LABELS
from ultrasonic_sim.actions import GESTURES, idle, walking
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.parts import turned
from ultrasonic_sim.scene import Actor, Furniture
from ultrasonic_sim.skeleton import FPS, JOINTS, SIDES, pose_joints

_BLEND = 0.15 * FPS
_SWAY = {"sitting": 0.3, "lying-down": 0.04}
"""How much of a standing person's sway is left when the body is supported."""
_SEAT_BEHIND = 0.22
"""How far the pelvis moves back on sitting down, as a share of stature."""


@dataclass(frozen=True, eq=False)
class Motion:
    """Joints in the room, `(frames, 22, 3)` at `FPS`, each frame's index in `LABELS`, and seats."""

    joints: np.ndarray
    labels: np.ndarray
    seats: tuple[Furniture, ...]

    @cached_property
    def _spline(self) -> CubicSpline:
        return CubicSpline(np.arange(len(self.joints)) / FPS, self.joints)

    def at(self, t: np.ndarray | float) -> np.ndarray:
        """Return the joints at times `t`. The ends are held."""
        return self._spline(np.clip(t, 0.0, (len(self.joints) - 1) / FPS))

    def centre(self, t: np.ndarray | float) -> np.ndarray:
        """Return the point midway between pelvis and chest."""
        return self.at(t)[..., [JOINTS["pelvis"], JOINTS["chest"]], :].mean(axis=-2)

    def label_at(self, t: float) -> int:
        """Return the action at time `t`."""
        return int(self.labels[min(max(round(t * FPS), 0), len(self.labels) - 1)])


def perform(actor: Actor, seed: int, library: MotionLibrary | None = None) -> Motion:
    """Perform the acts in turn, blending each into the next. `seed` varies the take."""
    acts, rng = actor.acts, np.random.default_rng([seed, actor.style])
    which = np.repeat(np.arange(len(acts)), [max(round(act.seconds * FPS), 2) for act in acts])
    t = np.arange(len(which)) / FPS
    angles: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(t)))
    path, heading, sway = np.zeros((len(t), 2)), np.zeros(len(t)), np.zeros(len(t))
    place, facing, captured = np.array(actor.at), 180.0, []
    for index, act in enumerate(acts):
        now = np.flatnonzero(which == index)
        # An act reaches only as far as it is blended.
        near = slice(max(now[0] - FPS, 0), now[-1] + FPS)
        step = np.zeros(2) if act.to is None else act.to - place
        wanted = facing if act.facing is None else act.facing
        if step.any():
            wanted = float(np.degrees(np.arctan2(step[1], step[0])))
        facing += (wanted - facing + 180) % 360 - 180
        weight = _blend((which[near] == index).astype(float))
        since = np.maximum(t[near] - t[now[0]], 0)
        path[now] = place + np.linspace(0, 1, len(now), endpoint=False)[:, None] * step
        heading[now], sway[now] = facing, _SWAY.get(act.label, 1.0)
        if act.clip:
            if library is None:
                raise InputError(f"the scene plays the clip {act.clip}; give its motion library")
            clip = library.play(act.clip, len(now), actor.stature, actor.mirrored)
            clip = turned(clip, np.radians(facing)) + np.append(place, 0)
            captured.append(
                (near, weight, clip[np.rint(since * FPS).astype(int).clip(max=len(clip) - 1)])
            )
            path[now] = clip[:, JOINTS["pelvis"], :2]
            place = path[now[-1]].copy()
            continue
        # The first act is already under way, so that scenes catch every phase of it.
        since = _uneven(since + (rng.uniform(0, 9) if index == 0 else 0), rng)
        style = np.random.default_rng([actor.style, LABELS.index(act.label)])
        if step.any():
            pace = float(np.hypot(*step)) / act.seconds * 1.72 / actor.stature
            gesture = walking(t[near] + 7.3 * seed % 2, style, pace)
        else:
            gesture = GESTURES[act.label](since, style)
        for name, degrees in gesture.items():
            slip = rng.normal(0, 3.0 * actor.restless) * (("shoulder" in name) + ("elbow" in name))
            angles[name][near] += weight * (degrees + slip)
        if act.label == "sitting" and index:
            behind = _SEAT_BEHIND * actor.stature * np.exp(1j * np.radians(facing))
            path[now] -= behind.real, behind.imag
        place = place + step
    for name, degrees in idle(t, rng).items():
        angles[name] += actor.restless * _blend(sway) * degrees
    angles["pelvis.twist"] += _blend(heading)
    for side in SIDES:
        angles[f"{side}_shoulder.spread"] += 7 * actor.girth

    joints = _on_the_floor(pose_joints(angles, actor.stature, len(t)), actor.stature)
    joints[..., :2] += _blend(path)[:, None]
    for near, weight, clip in captured:
        joints[near] += weight[:, None, None] * (clip - joints[near])
    middles = [
        int(np.median(np.flatnonzero(which == i)))
        for i, act in enumerate(acts)
        if act.label == "sitting"
    ]
    seats = (_seat(joints[frame], actor) for frame in middles)
    labels = np.array([LABELS.index(act.label) for act in acts])[which]
    return Motion(joints, labels, tuple(seat for seat in seats if seat))


def _blend(values: np.ndarray) -> np.ndarray:
    return gaussian_filter1d(values, _BLEND, axis=0, mode="nearest")


def _uneven(t: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Warp time a little, since nobody repeats a motion exactly."""
    return t * rng.uniform(0.92, 1.08) + 0.12 * np.sin(
        rng.uniform(0.7, 1.6) * t + rng.uniform(0, 7)
    )


def _on_the_floor(joints: np.ndarray, stature: float) -> np.ndarray:
    clearance = np.full(len(JOINTS), 0.02 * stature)
    clearance[[JOINTS["pelvis"], JOINTS["chest"]]] = 0.06 * stature
    sunk = (joints[..., 2] - clearance).min(axis=1)
    joints[..., 2] -= gaussian_filter1d(sunk, 1.5, mode="nearest")[:, None]
    return joints


def _seat(joints: np.ndarray, actor: Actor) -> Furniture | None:
    """Return the chair under a sitter, or `None` for one who sits on the floor."""
    x, y, z = joints[JOINTS["pelvis"]].tolist()
    left = joints[JOINTS["l_hip"]] - joints[JOINTS["r_hip"]]
    height = z - 0.07 * actor.stature * actor.girth
    if height < 0.12:
        return None
    facing = float(np.degrees(np.arctan2(-left[0], left[1])))
    return Furniture(kind="chair", at=(x, y), facing=facing, size=(0.42, 0.44, height))
