"""Name the clips in a folder of `<label>/<subject>_<anything>.bvh`."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from ultrasonic_core.errors import InputError
from ultrasonic_sim.library import CLIP_LABELS, Clip


def find_clips(folder: Path, test_subjects: Iterable[str] = ()) -> dict[Path, Clip]:
    """Return each BVH file's row of `index.csv`. Hidden and other files are passed over."""
    tested = {_plain(subject) for subject in test_subjects}
    clips: dict[Path, Clip] = {}
    sources: dict[str, Path] = {}
    for path in _bvh_files(folder):
        top = path.relative_to(folder).parts[0]
        label = re.sub("[ _]", "-", top.lower())
        if label not in CLIP_LABELS:
            problem = "is in no label's folder" if path.parent == folder else f"{top} is no label"
            raise InputError(f"{path}: {problem}; the labels are {', '.join(CLIP_LABELS)}")
        subject = _plain(path.stem.partition("_")[0])
        if not subject:
            raise InputError(f"{path}: the name must start with the subject, as in anna_01.bvh")
        name = f"{label}__{_plain(path.stem)}"
        if sources.setdefault(name, path) != path:
            raise InputError(f"{path}: has the same clip name as {sources[name]}; rename one")
        clips[path] = Clip(name, label, subject, "test" if subject in tested else "train")
    if not clips:
        raise InputError(f"{folder}: holds no <label>/<subject>_<anything>.bvh")
    subjects = {clip.split_group for clip in clips.values()}
    for subject in sorted(tested - subjects):
        raise InputError(f"--test {subject}: the subjects are {', '.join(sorted(subjects))}")
    return clips


def _bvh_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for entry in folder.iterdir()
        for path in (entry.rglob("*") if entry.is_dir() else [entry])
        if path.suffix.lower() == ".bvh"
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def _plain(name: str) -> str:
    """Keep letters, digits and underscores, in lower case, with hyphens for what lies between."""
    return re.sub(r"\W+", "-", unicodedata.normalize("NFC", name).lower()).strip("-")
