"""A 22-joint skeleton, posed by joint angles."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial.transform import Rotation

# name: (parent, offset from it at rest as a share of stature). The body faces +x; +y is its left.
_TRUNK = {
    "pelvis": ("", (0.0, 0.0, 0.0)),
    "spine": ("pelvis", (0.0, 0.0, 0.08)),
    "chest": ("spine", (0.0, 0.0, 0.11)),
    "neck": ("chest", (0.0, 0.0, 0.10)),
    "head": ("neck", (0.005, 0.0, 0.06)),
    "head_top": ("head", (0.0, 0.0, 0.10)),
}
_ARM = {
    "shoulder": ("chest", (0.0, 0.11, 0.07)),
    "elbow": ("shoulder", (0.0, 0.0, -0.175)),
    "wrist": ("elbow", (0.0, 0.0, -0.15)),
    "hand_tip": ("wrist", (0.0, 0.0, -0.09)),
}
_LEG = {
    "hip": ("pelvis", (0.0, 0.052, -0.03)),
    "knee": ("hip", (0.0, 0.0, -0.24)),
    "ankle": ("knee", (0.0, 0.0, -0.24)),
    "toe": ("ankle", (0.10, 0.0, -0.02)),
}
SIDES = {"l": 1.0, "r": -1.0}
_REST = _TRUNK | {
    f"{side}_{name}": (parent if parent in _TRUNK else f"{side}_{parent}", (x, sign * y, z))
    for limb in (_ARM, _LEG)
    for side, sign in SIDES.items()
    for name, (parent, (x, y, z)) in limb.items()
}
JOINTS = {name: index for index, name in enumerate(_REST)}
PARENTS = [JOINTS.get(parent, -1) for parent, _ in _REST.values()]
MIRRORED = [JOINTS[{"l_": "r_", "r_": "l_"}.get(name[:2], name[:2]) + name[2:]] for name in JOINTS]
FPS = 60

Angles = Mapping[str, np.ndarray | float]
"""Degrees by `joint.axis`. `bend` swings a hanging limb forward and an upright part back,
`spread` swings a limb outward and leans the trunk to the right, and `twist` turns to the left."""


def stature_of(joints: np.ndarray) -> float:
    """Estimate a body's height from its bones, whatever its posture in `(frames, 22, 3)`."""
    chain = [JOINTS[name] for name in (*list(_TRUNK)[1:], "l_knee", "l_ankle")]
    bones = joints[0, chain] - joints[0, np.array(PARENTS)[chain]]
    return float(np.linalg.norm(bones, axis=1).sum() / 0.93)


def pose_joints(angles: Angles, stature: float, frames: int) -> np.ndarray:
    """Return joint positions from the pelvis, `(frames, 22, 3)`, in metres."""
    joints = np.zeros((frames, len(JOINTS), 3))
    turns: dict[str, Rotation] = {}
    for name, (parent, offset) in _REST.items():
        mirror = -1.0 if name.startswith("r_") else 1.0
        euler = np.zeros((frames, 3))
        for column, (axis, sign) in enumerate(
            (("twist", mirror), ("bend", -1), ("spread", mirror))
        ):
            euler[:, column] = sign * angles.get(f"{name}.{axis}", 0.0)
        turns[name] = Rotation.from_euler("ZYX", euler, degrees=True)
        if parent:
            reach = turns[parent].apply(np.multiply(offset, stature))
            joints[:, JOINTS[name]] = joints[:, JOINTS[parent]] + reach
            turns[name] = turns[parent] * turns[name]
    return joints
