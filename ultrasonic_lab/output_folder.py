"""Write a folder or a file of results whole, or not at all."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ultrasonic_core.errors import InputError

_SCRATCH = "ultrasonic-unfinished"


def _left_over(entry: Path) -> bool:
    return entry.name == _SCRATCH or entry.suffix == ".unfinished"


def check_unused(path: Path) -> None:
    """Refuse a path that holds anything but what a killed run has left."""
    if path.exists() and (not path.is_dir() or not all(map(_left_over, path.iterdir()))):
        raise InputError(f"{path} already exists and is never overwritten; choose another folder")


@contextmanager
def output_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `path` if the block succeeds."""
    check_unused(path)
    existed, scratch = path.exists(), path / _SCRATCH
    path.mkdir(parents=True, exist_ok=True)
    with _held(path):
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            scratch.mkdir()
            yield scratch
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            if not existed and not any(path.iterdir()):
                path.rmdir()
            raise
        # A model's card and a bag's metadata vouch for the rest, so they come last.
        for entry in sorted(scratch.iterdir(), key=lambda entry: entry.suffix == ".yaml"):
            entry.rename(path / entry.name)
        scratch.rmdir()


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(f"another run is writing into {folder}") from error
        except OSError:
            pass  # Some network file systems have no locks.
        yield
    finally:
        os.close(handle)


@contextmanager
def output_file(path: Path) -> Iterator[Path]:
    """Yield a scratch name for a file, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{path.name}.{os.getpid()}.unfinished")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def numbered_folder(parent: Path, stem: str) -> Path:
    """Return the first of `stem-1`, `stem-2`, ... that does not exist."""
    number = 1
    while (parent / f"{stem}-{number}").exists():
        number += 1
    return parent / f"{stem}-{number}"
