"""Find our 22 joints in a BVH skeleton.

Only the head, wrists and ankles go by name. The rest follows from the hierarchy, since one
convention's `LeftShoulder` is another's collar bone.
"""

import re

import numpy as np

from ultrasonic_core.errors import InputError
from ultrasonic_sim.bvh_file import Capture
from ultrasonic_sim.parts import normalised
from ultrasonic_sim.skeleton import JOINTS

STATURE = 1.7
"""BVH states no unit, so a body's own size is the ruler. Clips are rescaled when played."""
_CONTROL = re.compile(r"(^|_)(ik|target|pole|ctrl)(_|$)")
_PART_OF_A_BONE = re.compile(r"twist|roll|_0\d\d$")
# Shares of stature, as in `skeleton`. The trunk's are measured from between the hips.
_TRUNK = {"pelvis": 0.03, "spine": 0.11, "chest": 0.22, "neck": 0.32, "head": 0.38}
_LEG, _HEAD, _HAND, _LONGEST_FOOT = 0.48, 0.10, 0.09, 0.12


def body_joints(capture: Capture) -> np.ndarray:
    """Return `(frames, 22, 3)` in the file's axes, in metres on a body of `STATURE`."""
    places, nodes = capture.places, {"head": _find(capture, "head", "head")}
    for side, word in (("l", "left"), ("r", "right")):
        for limb, end in (("wrist elbow shoulder", "hand|wrist"), ("ankle knee hip", "foot|ankle")):
            what, sided = f"{word} {end.replace('|', ' or ')}", f"({side}|{word})"
            last = _find(capture, f"{sided}_?({end})|({end})_{sided}", what)
            line = _line(capture, last)
            chain = [n for n in line if not _PART_OF_A_BONE.search(_words(capture.names[n]))]
            if len(chain) < 4:
                raise InputError(f"{capture.names[last]} is not at the end of a limb of two bones")
            nodes.update(zip((f"{side}_{name}" for name in limb.split()), chain, strict=False))
    if len(set(nodes.values())) < len(nodes):
        raise InputError("the skeleton does not have four separate limbs of two bones each")
    joints = {name: places[:, node] for name, node in nodes.items()}

    below = _line(capture, nodes["l_hip"])
    back = [places[:, node] for node in _line(capture, nodes["head"]) if node not in below]
    trunk = np.array([(joints["l_hip"] + joints["r_hip"]) / 2, *reversed(back)])
    along = np.cumsum([0, *_length(np.diff(trunk, axis=0))])
    leg = _length(np.diff([joints[f"l_{name}"] for name in ("hip", "knee", "ankle")], axis=0))
    if not (0.4 * leg.sum() < along[-1] < 1.2 * leg.sum() and leg.min() > 0.4 * leg.max()):
        raise InputError("the skeleton's trunk and legs do not have a person's proportions")
    for name, share in _TRUNK.items():
        at = along[-1] * share / _TRUNK["head"]
        weights = [np.interp(at, along, row) for row in np.eye(len(along))]
        joints[name] = np.tensordot(weights, trunk, 1)

    stature = (along[-1] + leg.sum()) / (_TRUNK["head"] + _LEG)
    tips = [("head_top", "head", "neck", _HEAD)]
    tips += [(f"{side}_hand_tip", f"{side}_wrist", f"{side}_elbow", _HAND) for side in "lr"]
    for tip, joint, before, share in tips:
        # Ends are often missing or of a token length, so only their direction is used.
        bone = normalised(joints[joint] - joints[before])
        ends = _beyond(capture, nodes[joint])
        reach = (ends * bone).sum(axis=-1).mean(axis=-1)
        usable = reach.max() > 0.01 * stature
        aim = ends[reach.argmax()] if usable else capture.onward[:, nodes[joint]]
        joints[tip] = joints[joint] + share * stature * normalised(aim)
    for side in "lr":
        ankle = nodes[f"{side}_ankle"]
        foot = max(_beyond(capture, ankle), key=_length)
        if _length(foot) < 0.01 * stature:
            raise InputError(f"{capture.names[ankle]} has no toe or end site to give it a length")
        shortened = min(_LONGEST_FOOT * stature / _length(foot), 1)
        joints[f"{side}_toe"] = places[:, ankle] + foot * shortened
    return np.stack([joints[name] for name in JOINTS], axis=1) * STATURE / stature


def _words(name: str) -> str:
    """Spell `mixamorig:LeftHand` as `mixamorig_left_hand`."""
    return re.sub(r"[^a-zA-Z0-9]+|(?<=[a-z0-9])(?=[A-Z])", "_", name).strip("_").lower()


def _find(capture: Capture, pattern: str, what: str) -> int:
    for node, words in enumerate(map(_words, capture.names)):
        if re.search(f"(^|_)({pattern})(_joint|_jnt)?$", words) and not _CONTROL.search(words):
            return node
    raise InputError(f"no joint of the skeleton is named as a {what}")


def _line(capture: Capture, node: int) -> list[int]:
    """List a node and its ancestors, the root last."""
    return [] if node < 0 else [node, *_line(capture, capture.parents[node])]


def _beyond(capture: Capture, node: int) -> np.ndarray:
    """Return `(nodes, frames, 3)`: from a node to itself and to everything that hangs from it."""
    after = [other for other in range(len(capture.names)) if node in _line(capture, other)]
    return capture.places[:, after].swapaxes(0, 1) - capture.places[:, node]


def _length(bones: np.ndarray) -> np.ndarray:
    """Return the usual length of `(..., frames, 3)` bones."""
    return np.median(np.linalg.norm(bones, axis=-1), axis=-1)
