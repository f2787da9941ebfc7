"""Write rosbag2 without ROS."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from ultrasonic_core.bag_types import full_name, make, typestore
from ultrasonic_core.messages.topics import NAMESPACE, Builder, Topic

T = TypeVar("T")


class BagWriter:
    """Writes an MCAP bag with the topics' live names."""

    def __init__(self, path: Path) -> None:
        # Humble reads version 8, and not 9.
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._connections: dict[str, Connection] = {}
        self._build = Builder(make)

    def open(self) -> BagWriter:
        """Make the folder."""
        self._writer.open()
        return self

    def close(self) -> None:
        """Finish the bag. Leaving a `with` block by an error abandons it instead."""
        self._writer.close()

    __enter__ = open

    def __exit__(self, *error: Any) -> None:
        self._writer.__exit__(*error)

    def write(self, topics: Iterable[Topic[T]], result: T, stamp: int) -> None:
        """Write a stage's result on each topic that it has something for."""
        for topic in topics:
            message = self._build(topic, result)
            if message is None:
                continue
            kind = full_name(topic.type)
            if topic.name not in self._connections:
                name = str(PurePosixPath("/", NAMESPACE, topic.name))
                connection = self._writer.add_connection(name, kind, typestore=typestore())
                self._connections[topic.name] = connection
            data = typestore().serialize_cdr(message, kind)
            self._writer.write(self._connections[topic.name], stamp, data)
