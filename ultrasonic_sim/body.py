"""A clothed, breathing body of capsules around a moving skeleton."""

import numpy as np

from ultrasonic_sim.motion import Motion
from ultrasonic_sim.parts import Thing, capsules, normalised
from ultrasonic_sim.scene import Actor
from ultrasonic_sim.skeleton import JOINTS, SIDES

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
_HEAD = 1
_BARE = np.array([str(part[1]).endswith(("head", "head_top", "hand_tip")) for part in _PARTS])
_SKIN = (0.6, 0.1)
_BOW = 0.4
_SPOTS = 300


def trunk_axes(joints: np.ndarray) -> np.ndarray:
    """Return forward, left and up as rows, `(times, 3, 3)`."""
    left = normalised(joints[:, JOINTS["l_shoulder"]] - joints[:, JOINTS["r_shoulder"]])
    forward = normalised(np.cross(left, joints[:, JOINTS["neck"]] - joints[:, JOINTS["pelvis"]]))
    return np.stack([forward, left, np.cross(forward, left)], axis=1)


def embody(actor: Actor, motion: Motion, rng: np.random.Generator) -> Thing:
    """Put flesh and clothes on a motion."""
    phase, stature = rng.random(), actor.stature
    radii = _RADII * stature * actor.girth
    # A child's head is large for its body.
    radii[_HEAD] = _RADII[_HEAD] * 1.72 * (stature / 1.72) ** 0.35
    # Each limb turns the shortest way from its mean direction, so its spots never spin on it.
    some = motion.joints[::4]
    bones = normalised(some[:, _ENDS] - some[:, _STARTS])
    rest = normalised((bones @ trunk_axes(some).transpose(0, 2, 1)).mean(axis=0))
    rest_across = normalised(np.cross(rest, [0.31, 0.57, 0.76]))

    def shape(t: np.ndarray) -> np.ndarray:
        joints = motion.at(t)
        axes = trunk_axes(joints)
        shift = (_SHIFTS * stature * actor.girth)[:, None] * axes[:, None, 1]
        starts, ends = joints[:, _STARTS] + shift, joints[:, _ENDS] + shift
        along, usual, across = normalised(ends - starts), rest @ axes, rest_across @ axes
        halfway = normalised(along + usual)
        across -= 2 * halfway * np.sum(across * halfway, axis=-1, keepdims=True)
        ends[:, _HEAD] -= radii[_HEAD] * along[:, _HEAD]
        starts[:, _HEAD] = ends[:, _HEAD] - 0.04 * stature * along[:, _HEAD]
        breath = actor.breath * np.sin(2 * np.pi * (actor.breaths_per_minute / 60 * t + phase))
        return capsules(starts, ends, radii + np.outer(breath, _BREATHS), across)

    cloth = actor.clothing.specular, actor.clothing.diffuse
    finish = np.where(_BARE[:, None], (*_SKIN, _BOW), (*cloth, _BOW))
    return Thing(shape, finish, _SPOTS)
