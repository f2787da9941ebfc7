"""A user's labelled recordings: who is in each, where, and what it may be used for."""

from dataclasses import dataclass
from pathlib import Path

from ultrasonic_core.errors import InputError
from ultrasonic_core.tables import read_table
from ultrasonic_sim.random_scene import SPLITS


@dataclass(frozen=True)
class Recording:
    """A labelled bag. `reference` is a bag of its room, empty."""

    path: Path
    subject: str = ""
    room: str = ""
    split: str = "test"
    reference: Path | None = None


def read_manifest(path: Path) -> dict[str, list[Recording]]:
    """Return the recordings by split. If none is for validation, every fifth of `train` is."""
    found: dict[Path, Recording] = {}
    for number, cells in read_table(path, ["recording", "subject", "room", "split"]):
        bag, empty = (
            (path.parent / Path(text.replace("\\", "/")).expanduser()).resolve() if text else None
            for text in (cells["recording"], cells.get("reference"))
        )
        split = cells["split"].lower()
        problems = {
            f"the split {cells['split']!r} is not one of {', '.join(SPLITS)}": split not in SPLITS,
            f"the recording {cells['recording']!r} does not exist": not (bag and bag.exists()),
            f"the reference {empty} does not exist": empty and not empty.exists(),
            f"{cells['recording']} is listed twice": bag in found,
        }
        for problem in filter(problems.get, problems):
            raise InputError(f"{path}: line {number}: {problem}")
        assert bag
        found[bag] = Recording(bag, cells["subject"], cells["room"], split, empty)
    splits = {name: [each for each in found.values() if each.split == name] for name in SPLITS}
    if not splits["validation"] and len(train := splits["train"]) > 1:
        splits["validation"] = train[::-5]
        splits["train"] = [each for each in train if each not in splits["validation"]]
    return splits


def split_of(path: Path, split: str) -> list[Recording]:
    """Return the recordings of a split, which must have some."""
    if not (recordings := read_manifest(path)[split]):
        hint = "; give two or more as train" * (split == "validation")
        raise InputError(f"{path}: no recording is for {split}{hint}")
    return recordings
