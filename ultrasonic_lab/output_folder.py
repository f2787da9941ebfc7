"""Write a folder of results whole, or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ultrasonic_core.errors import InputError


def check_unused(path: Path) -> None:
    """Refuse a path that holds anything."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists and is never overwritten; choose another folder")


@contextmanager
def output_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `path` if the block succeeds."""
    check_unused(path)
    existed, scratch = path.exists(), path / "unfinished"
    scratch.mkdir(parents=True)
    try:
        yield scratch
    except BaseException:
        shutil.rmtree(scratch)
        if not existed and not any(path.iterdir()):
            path.rmdir()
        raise
    for entry in scratch.iterdir():
        entry.rename(path / entry.name)
    scratch.rmdir()


def numbered_folder(parent: Path, stem: str) -> Path:
    """Return the first of `stem-1`, `stem-2`, ... that does not exist."""
    number = 1
    while (parent / f"{stem}-{number}").exists():
        number += 1
    return parent / f"{stem}-{number}"
