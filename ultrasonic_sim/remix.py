"""New motions from old ones: slower or gentler, in another posture, or with another's arms.

A few captured people show each action in a few ways, most of them vigorous. A network that trains
on those alone learns the people, and not the action.
"""

from functools import cache, lru_cache

import numpy as np
from numpy.random import Generator
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax

from ultrasonic_core.people import LABELS
from ultrasonic_sim.body import trunk_axes
from ultrasonic_sim.library import Clip, MotionLibrary
from ultrasonic_sim.motion import perform
from ultrasonic_sim.parts import normalised, turned
from ultrasonic_sim.random_hardware import log_uniform
from ultrasonic_sim.random_scene import SPLITS
from ultrasonic_sim.scene import Act, Actor
from ultrasonic_sim.skeleton import FPS, JOINTS, MIRRORED, PARENTS, SIDES, pose_joints

_EACH = 5000
"""Remixes of each action in each split."""
_STATURE, _CAPTURED = 1.72, 0.65
_LATEST_START, _PACES = 2.2, (0.6, 1.25)


def _joints(*names: str) -> list[int]:
    return [JOINTS[name] for name in names]


_ARMS = [_joints(f"{side}_elbow", f"{side}_wrist", f"{side}_hand_tip") for side in SIDES]
_LEGS = _joints("l_knee", "l_ankle", "r_knee", "r_ankle")
_TRUNK, _ANKLES = _joints("spine", "chest", "neck"), _joints("l_ankle", "r_ankle")
_LOOSENESS = np.zeros((len(JOINTS), 1))
"""Radians by which each bone may differ from one person to the next."""
_LOOSENESS[np.ravel(_ARMS)], _LOOSENESS[_LEGS], _LOOSENESS[_TRUNK] = 0.16, 0.05, 0.05
_FIDGETS = {"lying-down": (0.002, 0.05), "sitting": (0.005, 0.3), "standing": (0.005, 0.3)}
"""The share of that by which they differ from one second to the next."""


class Remixes(MotionLibrary):
    """A library of endless variety, drawn from the built-in motions and the clips of `captured`.

    A split's remixes use only that split's clips.
    """

    def __init__(self, captured: MotionLibrary | None = None) -> None:
        self._captured = captured
        self._mixed = lru_cache(8)(self._mix)

    def choices(self, split: str, action: str) -> list[Clip]:
        """List the remixes of an action."""
        return _listed(split, action)

    def play(self, name: str, frames: int, stature: float, mirrored: bool = False) -> np.ndarray:
        """Return `(frames, 22, 3)`, on a body of `stature`."""
        joints = self._mixed(name, frames) * (stature / _STATURE)
        return joints[:, MIRRORED] * (1, -1, 1) if mirrored else joints

    def _mix(self, name: str, frames: int) -> np.ndarray:
        split, action, number = name.split()
        rng = np.random.default_rng([SPLITS[split], LABELS.index(action), int(number)])
        lead = body = self._take(split, action, frames, rng)
        if rng.random() < {"hand-waving": 0.6, "throwing": 0.15}.get(action, 0):
            body = self._take(split, "standing", frames, rng)
        bones = _bones(body)
        vigour = {"hand-waving": 0.1, "throwing": 0.3, "kicking": 0.4, "picking-up": 0.75}
        if action in vigour:
            bones = _calmed(bones, body, min(rng.uniform(vigour[action], 1.2), 1.05))
        axes, arms = trunk_axes(_rebuilt(bones)), [_own(lead, arm) for arm in _ARMS]
        if action == "hand-waving":
            sweep = rng.uniform(0.5, 1.15)
            arms = [arm.mean(axis=0) + sweep * (arm - arm.mean(axis=0)) for arm in arms]
        busy = int(np.argmax([np.abs(np.diff(arm, axis=0)).sum() for arm in arms]))
        spare = {"hand-waving": [1 - busy], "throwing": [1 - busy], "picking-up": [1 - busy]}
        if rng.random() < {"hand-waving": 0.7, "lying-down": 0, "other": 0}.get(action, 0.4):
            like = action if action in ("walking", "sitting") else "standing"
            lender = self._take(split, like, frames, rng)
            for side in spare.get(action, (0, 1)):
                arms[side] = _own(lender, _ARMS[side])
        lengths = np.linalg.norm(bones, axis=-1, keepdims=True)
        for arm, directions in zip(_ARMS, arms, strict=True):
            bones[:, arm] = directions @ axes
        fidgets = log_uniform(rng, *_FIDGETS.get(action, (0.05, 0.5))) * _wander(frames, rng)
        style = rng.uniform(0, 1) * rng.standard_normal((len(JOINTS), 3)) + fidgets
        bones = normalised(normalised(bones) + _LOOSENESS * style) * lengths
        glide = 1 if action in ("walking", "other") else rng.random()
        return _planted(_rebuilt(bones), body, glide)

    def _take(self, split: str, action: str, frames: int, rng: Generator) -> np.ndarray:
        """Return some motion of an action from some moment on, at an uneven pace."""
        t = np.arange(frames) / FPS
        pace = rng.uniform(*_PACES)
        t = 0.2 + pace * (t + 0.15 * np.sin(rng.uniform(1, 3) * t + rng.uniform(0, 7)))
        t += rng.uniform(0, _LATEST_START)
        seconds, mirrored = t[-1] + 0.1, rng.random() < 0.5
        clips = self._captured.choices(split, action) if self._captured else []
        if self._captured and clips and rng.random() < _CAPTURED:
            clip = clips[rng.integers(len(clips))].clip
            joints = self._captured.play(clip, round(seconds * FPS), _STATURE, mirrored)
        else:
            to = (rng.uniform(0.6, 1.4) * seconds, 0) if action == "walking" else None
            act = Act(label=action, seconds=seconds, facing=0, to=to)
            style, restless = int(rng.integers(2**40)), rng.uniform(0.1, 2)
            actor = Actor(at=(0, 0), acts=(act,), style=style, restless=restless)
            joints = perform(actor, style).joints
        return CubicSpline(np.arange(len(joints)) / FPS, joints)(t)


@cache
def _listed(split: str, action: str) -> list[Clip]:
    return [Clip(f"{split} {action} {number}", action, "", split) for number in range(_EACH)]


def _bones(joints: np.ndarray) -> np.ndarray:
    """Return each joint's offset from its parent; the pelvis has none."""
    return joints - joints[:, np.maximum(PARENTS, 0)]


def _rebuilt(bones: np.ndarray) -> np.ndarray:
    joints = bones.copy()
    for joint, parent in enumerate(PARENTS[1:], 1):
        joints[:, joint] += joints[:, parent]
    return joints


def _own(joints: np.ndarray, limb: list[int]) -> np.ndarray:
    """Return the directions of a limb's bones as the trunk sees them."""
    return normalised(_bones(joints)[:, limb]) @ trunk_axes(joints).transpose(0, 2, 1)


def _calmed(bones: np.ndarray, joints: np.ndarray, vigour: float) -> np.ndarray:
    """Keep a share of how far the trunk and legs depart from standing upright."""
    left = joints[:, JOINTS["l_hip"]] - joints[:, JOINTS["r_hip"]]
    upright = normalised(_bones(pose_joints({}, _STATURE, 1)))[0]
    rest = turned(upright, np.arctan2(-left[:, :1], left[:, 1:2]))
    lengths = np.linalg.norm(bones, axis=-1, keepdims=True)
    return normalised(rest + vigour * (normalised(bones) - rest)) * lengths


def _wander(frames: int, rng: Generator) -> np.ndarray:
    """Return slow noise of about unit size for each bone."""
    hertz, phases = rng.uniform(0.05, 0.5, (2, 3, len(JOINTS), 3)) * [[[[1]]], [[[100]]]]
    t = np.arange(frames)[:, None, None, None] / FPS
    return np.sin(2 * np.pi * hertz * t + phases).sum(axis=1)


def _planted(joints: np.ndarray, source: np.ndarray, glide: float) -> np.ndarray:
    """Stand a body on the floor. Its lower foot keeps a share, `glide`, of its move in `source`."""
    weights = softmax(-source[1:, _ANKLES, 2:] / 0.03, axis=1)
    steps = np.diff(glide * source[:, _ANKLES, :2] - joints[:, _ANKLES, :2], axis=0)
    steps = gaussian_filter1d((weights * steps).sum(axis=1), 2, axis=0)
    joints[1:, :, :2] += steps.cumsum(axis=0)[:, None]
    was, now = (np.delete(each[..., 2], _ARMS, axis=1).min(axis=1) for each in (source, joints))
    joints[..., 2] = np.maximum(joints[..., 2] + gaussian_filter1d(was - now, 3)[:, None], 0.02)
    return joints
