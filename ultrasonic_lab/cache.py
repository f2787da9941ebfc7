"""Simulate examples once, in parallel, and keep them on disk in shards."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypeVar
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from ultrasonic_core.errors import InputError
from ultrasonic_lab.output_folder import output_file
from ultrasonic_lab.parallel import in_parallel

_VERSION = 1
"""Raised whenever the simulator or a stage changes what a recipe gives."""

T = TypeVar("T")
Examples = dict[str, np.ndarray]
"""Named arrays, with one example per row."""
Recipe = Callable[[int], Examples]
"""Makes the examples of a seed. Its `repr` must tell it from every other recipe."""

Source = Callable[[], Iterator[Examples]]
"""Makes examples bit by bit. The same holds for its `repr`."""


def digest(*values: object) -> str:
    """Return a short name for values whose `repr` describes them whole."""
    return hashlib.sha256(repr((_VERSION, values)).encode()).hexdigest()[:16]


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
        return joined(self.parts(recipe, seeds, per_shard))

    def parts(self, recipe: Recipe, seeds: range, per_shard: int = 20) -> Iterator[Examples]:
        """Yield the same, a few seeds at a time."""
        shards = [seeds[start : start + per_shard] for start in range(0, len(seeds), per_shard)]
        return self.streams([_Seeds(recipe, shard) for shard in shards], "simulating")

    def streams(self, sources: Sequence[Source], description: str) -> Iterator[Examples]:
        """Yield the examples of sources, in the parts in which they were made."""
        shards = [(source, self.folder / "examples" / _name(source)) for source in sources]
        missing = [(source, path) for source, path in shards if not path.exists()]
        list(in_parallel(_write_shard, missing, self.jobs, description, "shard"))
        for _, path in shards:
            with read_whole(path, np.load) as shard:
                for _, keys in groupby(shard, lambda key: key.rpartition("/")[0]):
                    names = {key.rpartition("/")[2]: key for key in keys}
                    yield read_whole(path, lambda _: {n: shard[k] for n, k in names.items()})  # noqa: B023


@dataclass(frozen=True)
class _Seeds:
    recipe: Recipe
    seeds: range

    def __call__(self) -> Iterator[Examples]:
        yield joined(map(self.recipe, self.seeds))


def _name(source: Source) -> str:
    if isinstance(source, _Seeds):
        return f"{digest(source.recipe)}/{source.seeds.start}-{source.seeds.stop}.npz"
    return f"{digest(source)}.npz"


def _write_shard(shard: tuple[Source, Path]) -> None:
    with output_file(shard[1]) as path, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as file:
        for index, part in enumerate(shard[0]()):
            for name, array in part.items():
                with file.open(f"{index}/{name}.npy", "w", force_zip64=True) as entry:
                    np.save(entry, array)


def joined(parts: Iterable[Examples]) -> Examples:
    """Put examples after each other."""
    arrays = defaultdict(list)
    for part in parts:
        for name, array in part.items():
            arrays[name].append(array)
    return {name: _concatenated(found) for name, found in arrays.items()}


def _concatenated(arrays: list[np.ndarray]) -> np.ndarray:
    """Join arrays, of which the empty ones may have any shape."""
    return np.concatenate([array for array in arrays if len(array)] or arrays)
