"""Simulate examples once, in parallel, and keep them on disk in shards."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from ultrasonic_core.errors import InputError
from ultrasonic_lab.parallel import in_parallel

_VERSION = 1
"""Raised whenever the simulator or a stage changes what a recipe gives."""

T = TypeVar("T")
Examples = dict[str, np.ndarray]
"""Named arrays, with one example per row."""
Recipe = Callable[[int], Examples]
"""Makes the examples of a seed. Its `repr` must tell it from every other recipe."""


def digest(*values: object) -> str:
    """Return a short name for values whose `repr` describes them whole."""
    return hashlib.sha256(repr((_VERSION, values)).encode()).hexdigest()[:16]


def write_whole(path: Path, write: Callable[[Path], object]) -> None:
    """Let `write` make a file under another name, so that an interruption leaves no half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"partial-{os.getpid()}-{path.name}")
    write(scratch)
    scratch.replace(path)


def read_whole(path: Path, read: Callable[[Path], T]) -> T:
    """Return what `read` makes of a cached file."""
    try:
        return read(path)
    except Exception as error:  # The readers pass on whatever their formats raise.
        raise InputError(f"{path}: damaged; delete it, and it will be made again") from error


@dataclass(frozen=True)
class Cache:
    """A folder that may be deleted at any time, filled by `jobs` processes."""

    folder: Path
    jobs: int | None = None

    def examples(self, recipe: Recipe, seeds: range, per_shard: int = 20) -> Examples:
        """Return the examples of all `seeds`, making only those that are not kept yet."""
        folder = self.folder / "examples" / digest(recipe)
        shards = [seeds[start : start + per_shard] for start in range(0, len(seeds), per_shard)]
        missing = [shard for shard in shards if not _path(folder, shard).exists()]
        self._fill([(recipe, folder, shard) for shard in missing], "simulating")
        return joined([read_whole(_path(folder, shard), _read_shard) for shard in shards])

    def each(self, recipes: Sequence[Recipe]) -> list[Examples]:
        """Return the examples of recipes that take no seed."""
        shards = [
            (recipe, self.folder / "examples" / digest(recipe), range(1)) for recipe in recipes
        ]
        self._fill([shard for shard in shards if not _path(*shard[1:]).exists()], "reading")
        return [read_whole(_path(*shard[1:]), _read_shard) for shard in shards]

    def _fill(self, shards: list[tuple[Recipe, Path, range]], description: str) -> None:
        list(in_parallel(_write_shard, shards, self.jobs, description, "shard"))


def _path(folder: Path, seeds: range) -> Path:
    return folder / f"{seeds.start}-{seeds.stop}.npz"


def _write_shard(shard: tuple[Recipe, Path, range]) -> None:
    recipe, folder, seeds = shard
    arrays = joined([recipe(seed) for seed in seeds])
    write_whole(_path(folder, seeds), lambda path: np.savez_compressed(path, **arrays))


def _read_shard(path: Path) -> Examples:
    with np.load(path) as shard:
        return dict(shard)


def joined(parts: list[Examples]) -> Examples:
    """Put examples after each other."""
    arrays = defaultdict(list)
    for part in parts:
        for name, array in part.items():
            arrays[name].append(array)
    return {
        name: np.concatenate([array for array in found if len(array)] or found)
        for name, found in arrays.items()
    }
