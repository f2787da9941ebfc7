"""Motion-capture libraries: a folder with `index.csv` and `clips/<clip>.npz`."""

import csv
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ultrasonic_core.errors import InputError
from ultrasonic_core.people import LABELS
from ultrasonic_core.tables import read_table
from ultrasonic_sim.parts import normalised
from ultrasonic_sim.skeleton import FPS, JOINTS, MIRRORED, stature_of

CLIP_LABELS = (*LABELS, "running", "falling")
_HELD = ("standing", "sitting", "lying-down")
_OVERLAP = FPS // 4
_HALF_SHOULDERS = 0.105


@dataclass(frozen=True)
class Clip:
    """One row of `index.csv`. `split_group` is the person who was captured."""

    clip: str
    label: str
    split_group: str
    split: str

    @property
    def action(self) -> str:
        """The label among `LABELS`: running and falling are `other`."""
        return self.label if self.label in LABELS else "other"


_COLUMNS = [column.name for column in fields(Clip)]


class MotionLibrary:
    """Clips by name, and by split and action."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.clips = {clip.clip: clip for clip in _read_index(folder / "index.csv")}

    def fingerprint(self) -> int:
        """Return a number that changes when a clip or its row does."""
        files = (zlib.crc32(self._path(name).read_bytes()) for name in self.clips)
        return zlib.crc32(repr((list(self.clips.values()), list(files))).encode())

    def choices(self, split: str, action: str) -> list[Clip]:
        """List the clips of an action in `train`, `validation` or `test`."""
        return [
            clip
            for clip in self.clips.values()
            if clip.action == action
            and split == ("validation" if clip.split_group in self._held_back else clip.split)
        ]

    @cached_property
    def _held_back(self) -> set[str]:
        """Set aside for validation the least used quarter of those who train each action."""
        train = [clip for clip in self.clips.values() if clip.split == "train"]
        sizes, held = Counter(clip.split_group for clip in train), set[str]()
        for action in LABELS:
            groups = {clip.split_group for clip in train if clip.action == action}
            held.update(sorted(groups, key=lambda g: (sizes[g], g))[: (len(groups) + 1) // 4])
        return held

    def play(self, name: str, frames: int, stature: float, mirrored: bool = False) -> np.ndarray:
        """Return `(frames, 22, 3)`: the clip on a body of `stature`, repeated as needed."""
        joints = self._load(name)
        joints = _widened(joints * stature / stature_of(joints), stature)
        if mirrored:
            joints = joints[:, MIRRORED] * (1, -1, 1)
        label = self.clips[name].label
        if label in _HELD:
            # Capture jitter is as large as a wavelength, and would pass for breathing.
            there_and_back = np.pad(joints, ((0, frames), (0, 0), (0, 0)), "reflect")
            return gaussian_filter1d(there_and_back, 0.4 * FPS, axis=0)[:frames]
        if label == "falling":
            return np.pad(joints, ((0, frames), (0, 0), (0, 0)), "edge")[:frames]
        played, fade = joints, np.sin(np.linspace(0, np.pi / 2, _OVERLAP))[:, None, None] ** 2
        while len(played) < frames:
            again = joints + (played[-_OVERLAP, 0] - joints[0, 0]) * (1, 1, 0)
            seam = (1 - fade) * played[-_OVERLAP:] + fade * again[:_OVERLAP]
            played = np.concatenate([played[:-_OVERLAP], seam, again[_OVERLAP:]])
        return played[:frames]

    def _path(self, name: str) -> Path:
        if name not in self.clips:
            raise InputError(f"{self.folder}: has no clip called {name}")
        return self.folder / "clips" / f"{name}.npz"

    def _load(self, name: str) -> np.ndarray:
        path = self._path(name)
        try:
            with np.load(path) as file:
                joints = file["joints"].astype(float)
        except Exception as error:  # NumPy passes on whatever the zip reader raises.
            raise InputError(f"{path}: not a readable clip: {error}") from error
        if joints.shape[1:] != (len(JOINTS), 3) or len(joints) < FPS // 2:
            raise InputError(f"{path}: `joints` must be (frames, 22, 3), and 0.5 s or longer")
        if not (np.isfinite(joints).all() and 0.5 < stature_of(joints) < 2.5):
            raise InputError(f"{path}: `joints` must be a person's, in metres")
        return joints


def _widened(joints: np.ndarray, stature: float) -> np.ndarray:
    """Move the arms out of the trunk: many skeletons have their shoulders far inside the skin."""
    across = joints[:, JOINTS["l_shoulder"]] - joints[:, JOINTS["r_shoulder"]]
    short = max(_HALF_SHOULDERS * stature - np.linalg.norm(across, axis=1).mean() / 2, 0)
    for side, sign in (("l", 1), ("r", -1)):
        arm = slice(JOINTS[f"{side}_shoulder"], JOINTS[f"{side}_hand_tip"] + 1)
        joints[:, arm] += sign * short * normalised(across)[:, None]
    return joints


def _read_index(path: Path) -> list[Clip]:
    clips: dict[str, Clip] = {}
    splits: dict[str, str] = {}
    for number, cells in read_table(path, _COLUMNS):
        name, label, group, split = (cells[column] for column in _COLUMNS)
        clip = Clip(name, label.lower(), group, split.lower())
        problems = {
            f"the label {label!r} is not one of {', '.join(CLIP_LABELS)}": clip.label
            not in CLIP_LABELS,
            f"the split {split!r} is not train or test": clip.split not in ("train", "test"),
            "split_group is empty": not group,
            f"{group} is in both splits": splits.setdefault(group.lower(), clip.split)
            != clip.split,
            f"the clip {name!r} is not a plain file name": not re.fullmatch(r"[^/\\\n]+", name),
            f"{name} is listed twice": name in clips,
            f"clips/{name}.npz is missing": not (path.parent / "clips" / f"{name}.npz").is_file(),
        }
        for problem in filter(problems.get, problems):
            raise InputError(f"{path}: line {number}: {problem}")
        clips[name] = clip
    return list(clips.values())


def write_library(folder: Path, clips: Iterable[tuple[Clip, np.ndarray]]) -> None:
    """Write clips with their joints into an empty folder."""
    (folder / "clips").mkdir()
    with (folder / "index.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(_COLUMNS)
        for clip, joints in clips:
            # Anything else could be a path out of the folder, or a spreadsheet's formula.
            for cell in astuple(clip):
                if not re.fullmatch(r"\w[\w. -]*", cell):
                    raise InputError(f"{cell!r}: a name must be letters, digits, `_`, `.` and `-`")
            np.savez_compressed(folder / "clips" / f"{clip.clip}.npz", joints=joints.astype("f4"))
            table.writerow(astuple(clip))
