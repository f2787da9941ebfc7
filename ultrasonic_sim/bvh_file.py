"""Read a BVH file with pybvh, and place its joints in every frame."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from warnings import catch_warnings, simplefilter

import numpy as np
import pybvh
from scipy.spatial.transform import Rotation

from ultrasonic_core.errors import InputError

_NAME = re.compile(r"^[ \t]*(ROOT|JOINT)[ \t]+([^{\n]*)", re.MULTILINE)
_SLIDING = re.compile(
    r"(JOINT \S+\s+\{\s+OFFSET[^{}C]+)CHANNELS\s+6\s+Xposition\s+Yposition\s+Zposition"
)
# pybvh takes positions on the root alone, but Blender writes them on other joints too. A childless
# joint put in front of such a joint receives those three columns as its angles.
_CARRIER = "<position>"
_CARRIED = f"JOINT {_CARRIER}\n{{\nOFFSET 0 0 0\nCHANNELS 3 Xrotation Yrotation Zrotation\n}}\n"


@dataclass(frozen=True, eq=False)
class Capture:
    """A file's joints and end sites, parents first, in the file's own units and axes.

    `places` is `(frames, nodes, 3)`. `onward`, of the same shape, is the bone that ends at each
    node, turned as that node is. `rate` is in frames a second.
    """

    names: list[str]
    parents: list[int]
    places: np.ndarray
    onward: np.ndarray
    rate: float


def read_capture(path: Path) -> Capture:
    """Read a file. An error gives the cause, and leaves it to the caller to name the file."""
    bvh = _parse(path)
    angles = iter(bvh.joint_angles.swapaxes(0, 1).copy())
    nodes: dict[int, int] = {}
    names: list[str] = []
    parents: list[int] = []
    places: list[np.ndarray] = []
    turns: list[Rotation] = []
    onward, slide = [], bvh.root_pos.copy()
    for node in bvh.nodes:
        if node.name == _CARRIER:
            slide = np.degrees(next(angles))
            continue
        bone = slide if slide.any() else np.tile(node.offset, (bvh.frame_count, 1))
        slide = np.zeros(3)
        turn = Rotation.identity(bvh.frame_count)
        if not node.is_end_site():
            turn = Rotation.from_euler("".join(node.rot_channels), next(angles))
        parent = nodes.get(id(node.parent), -1)
        places.append(bone if parent < 0 else places[parent] + turns[parent].apply(bone))
        turns.append(turn if parent < 0 else turns[parent] * turn)
        onward.append(turns[-1].apply(bone))
        nodes[id(node)] = len(names)
        names.append("" if node.is_end_site() else node.name)
        parents.append(parent)
    return Capture(names, parents, np.stack(places, 1), np.stack(onward, 1), 1 / bvh.frame_time)


def _parse(path: Path) -> Any:
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(error.strerror) from error
    except UnicodeError as error:
        raise InputError("not UTF-8 text") from error
    if "ROOT" not in text:
        raise InputError("not a BVH file: it has no ROOT")
    if not re.search(r"Frame\s+Time:.*\n\s*\S", text):
        raise InputError("has no frames after `Frame Time:`; is it cut short?")
    # pybvh ends a name at its first space, and 3ds Max writes `Bip01 L Hand`.
    text = _NAME.sub(lambda match: f"{match[1]} {'_'.join(match[2].split())} ", text)
    text = _SLIDING.sub(_CARRIED + r"\1CHANNELS 3", text)
    with TemporaryDirectory() as folder, catch_warnings():
        simplefilter("ignore")
        copy = Path(folder) / "copy.bvh"
        copy.write_text(text, "ascii", "replace")
        try:
            bvh = pybvh.read_bvh_file(copy, world_up="+y")
        except (ValueError, IndexError) as error:
            # Line numbers are the copy's, and NumPy's advice is for programmers.
            where = rf",?( at line \d+)? in (file )?{re.escape(str(copy))}|; use `usecols`.*"
            cause = " ".join(re.sub(where, "", str(error)).split())
            raise InputError(f"cut short or not valid BVH: {cause}") from error
    numbers = (bvh.root_pos, bvh.joint_angles, [node.offset for node in bvh.nodes])
    if not all((np.abs(values) < 1e12).all() for values in numbers):
        raise InputError("holds a number that is not finite, or is far too large")
    return bvh
