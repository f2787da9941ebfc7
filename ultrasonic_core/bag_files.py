"""Read the files that `ros2 bag record` leaves, also when it did not live to close them.

`metadata.yaml` is written last, so nothing here depends on it.
"""

import logging
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import zstandard
from mcap.reader import NonSeekingReader, SeekingReader

from ultrasonic_core.errors import InputError

_SUFFIXES = (".mcap", ".db3", ".zstd")
_MCAP = b"\x89MCAP0\r\n"

logger = logging.getLogger(__name__)


def is_bag(path: Path) -> bool:
    """Say whether a path is meant as a bag: its folder, or one of its storage files."""
    return path.is_dir() or path.suffix in _SUFFIXES


@dataclass
class McapFile:
    """An MCAP file. One that is cut short is read up to its last whole chunk."""

    path: Path

    @cached_property
    def topics(self) -> dict[str, str]:
        """Each topic's type."""
        if self._closed:
            with self.path.open("rb") as file:
                summary = SeekingReader(file).get_summary()
            if summary and summary.channels:
                types = {key: schema.name for key, schema in summary.schemas.items()}
                return {c.topic: types.get(c.schema_id, "") for c in summary.channels.values()}
        return {channel.topic: schema.name for schema, channel, _ in self._records(None) if schema}

    def messages(self, topic: str) -> Iterator[bytes]:
        """Yield a topic's messages as they were recorded."""
        return (message.data for _, _, message in self._records([topic]))

    @cached_property
    def _closed(self) -> bool:
        with self.path.open("rb") as file:
            if not _MCAP.startswith(file.read(len(_MCAP))):
                raise InputError("not MCAP")
            file.seek(max(self.path.stat().st_size - len(_MCAP), len(_MCAP)))
            closed = file.read() == _MCAP
        if not closed:
            logger.warning("%s was cut short, and is read as far as it goes.", self.path)
        return closed

    def _records(self, topics: list[str] | None) -> Iterator[Any]:
        with self.path.open("rb") as file:
            reader = (SeekingReader if self._closed else NonSeekingReader)(file, validate_crcs=True)
            try:
                yield from reader.iter_messages(topics, log_time_order=False)
            except Exception:  # The end can fall anywhere. After a power cut, zeros may follow it.
                if self._closed or file.read(1 << 20).strip(b"\0"):
                    raise


@dataclass
class SqliteFile:
    """An SQLite file, with its write-ahead log if a crash has left one."""

    path: Path

    @cached_property
    def topics(self) -> dict[str, str]:
        """Each topic's type."""
        if not self.path.stat().st_size:
            return {}
        with self._opened() as database:
            return dict(database.execute("SELECT name, type FROM topics"))

    def messages(self, topic: str) -> Iterator[bytes]:
        """Yield a topic's messages as they were recorded."""
        query = (
            "SELECT data FROM messages NOT INDEXED "
            "WHERE topic_id IN (SELECT id FROM topics WHERE name = ?) ORDER BY id"
        )
        with self._opened() as database:
            try:
                yield from (data for (data,) in database.execute(query, [topic]))
            except sqlite3.DatabaseError:
                if not self._cut_short:
                    raise

    @cached_property
    def _cut_short(self) -> bool:
        with self.path.open("rb") as file:
            head = file.read(32)
        promised = int.from_bytes(head[16:18], "big") * int.from_bytes(head[28:32], "big")
        if short := self.path.stat().st_size < promised:
            logger.warning("%s was cut short, and is read as far as it goes.", self.path)
        return short

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        uri = f"{self.path.resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            # Without this, SQLite refuses all of a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            yield database


class BagFiles:
    """The files of a bag's folder, or one such file, as one stream of each topic."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path}: No such file or directory")
        self._path, found = path, path.iterdir() if path.is_dir() else [path]
        # While a file is being compressed, it is there twice.
        packed = (f for f in found if f.suffix != ".zstd" or not f.with_suffix("").exists())
        files = sorted(
            (f for f in packed if f.suffix in _SUFFIXES and not f.name.startswith(".")),
            key=lambda file: [int(number) for number in re.findall(r"\d+", file.name)],
        )
        with self.reading():
            if not files:
                hint = f"; try {path / 'bag'}" if (path / "bag").is_dir() else ""
                raise InputError(f"it has no .mcap or .db3 file{hint}")
            if len({re.sub(r"(_\d+)?\.(mcap|db3).*", "", file.name) for file in files}) > 1:
                raise InputError("it holds the files of several recordings; name one file")
            self._files = [
                McapFile(file) if file.suffix == ".mcap" else SqliteFile(file)
                for file in map(self._unpacked, files)
            ]
            self.topics = {name: kind for f in self._files for name, kind in f.topics.items()}
            """Each topic's type."""

    def messages(self, topic: str) -> Iterator[bytes]:
        """Yield a topic's messages as CDR."""
        with self.reading():
            for file in self._files:
                for data in file.messages(topic) if topic in file.topics else ():
                    packed = data.startswith(zstandard.FRAME_HEADER)
                    yield zstandard.decompress(data, 1 << 27) if packed else data

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Name the bag in any error."""
        try:
            yield
        except Exception as error:  # A damaged bag can fail anywhere in the storage libraries.
            cause = " ".join(str(error).split()) or type(error).__name__
            raise InputError(f"{self._path}: not a readable bag: {cause}") from error

    @cached_property
    def _scratch(self) -> TemporaryDirectory:
        return TemporaryDirectory()

    def _unpacked(self, file: Path) -> Path:
        if file.suffix != ".zstd":
            return file
        plain = Path(self._scratch.name, file.stem)
        with zstandard.open(file) as packed, plain.open("wb") as out:
            shutil.copyfileobj(packed, out)
        return plain
