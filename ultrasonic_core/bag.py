"""Read and write rosbag2 without ROS."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from rosbags.highlevel import AnyReader
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from ultrasonic_core.bag_types import full_name, make, typestore
from ultrasonic_core.errors import InputError
from ultrasonic_core.messages.custom import read_ping
from ultrasonic_core.messages.standard import read_pose, stamp_of
from ultrasonic_core.messages.topics import ECHO, NAMESPACE, ODOMETRY, Topic
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.ping import Ping

T = TypeVar("T")
_MOST_STRAYS = 10


def is_bag(path: Path) -> bool:
    """Say whether a path is meant as a bag: its folder, or one of its storage files."""
    return path.is_dir() or path.suffix in (".mcap", ".db3")


class BagWriter:
    """Writes an MCAP bag with the topics' live names."""

    def __init__(self, path: Path) -> None:
        # Humble reads version 8, and not 9.
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._connections: dict[str, Connection] = {}

    def __enter__(self) -> BagWriter:
        self._writer.open()
        return self

    def __exit__(self, *error: Any) -> None:
        self._writer.__exit__(*error)

    def write(self, topics: Iterable[Topic[T]], result: T, stamp: int) -> None:
        """Write a stage's result on each topic that it has something for."""
        for topic in topics:
            message = topic.build(make, result)
            if message is None:
                continue
            kind = full_name(topic.type)
            if topic.name not in self._connections:
                name = str(PurePosixPath("/", NAMESPACE, topic.name))
                connection = self._writer.add_connection(name, kind, typestore=typestore())
                self._connections[topic.name] = connection
            data = typestore().serialize_cdr(message, kind)
            self._writer.write(self._connections[topic.name], stamp, data)


def read_messages(path: Path, kind: str, name: str, exactly: bool = False) -> Iterator[Any]:
    """Yield the messages of a bag's one topic of type `kind`; of several, the one called `name`.

    With `exactly`, no other name will do.
    """
    if not path.exists():
        raise InputError(f"{path}: No such file or directory")
    if path.is_dir() and not (path / "metadata.yaml").exists():
        hint = f"; try {path / 'bag'}" if (path / "bag").is_dir() else ""
        raise InputError(f"{path}: not a readable bag: it has no metadata.yaml{hint}")
    try:
        with AnyReader([path], default_typestore=typestore()) as reader:
            found = [each for each in reader.connections if each.msgtype == full_name(kind)]
            topics = sorted({each.topic for each in found})
            if exactly or len(topics) > 1:
                found = [each for each in found if each.topic == name]
                if not (found or exactly):
                    raise InputError(f"has several {kind} topics: {', '.join(topics)}")
            for connection, _, data in reader.messages(found) if found else ():
                yield reader.deserialize(data, connection.msgtype)
    except Exception as error:  # A damaged bag can fail anywhere in the storage libraries.
        cause = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"{path}: not a readable bag: {cause}") from error


def read_pings(path: Path) -> Iterator[Ping]:
    """Yield a bag's pings."""
    count = 0
    for count, message in enumerate(read_messages(path, ECHO.type, f"/{NAMESPACE}/echo"), 1):
        try:
            yield read_ping(message)
        except InputError as error:
            raise InputError(f"{path}: message {count}: {error}") from error
    if not count:
        raise InputError(f"{path}: no pings: the bag has no {ECHO.type} messages")


def read_odometry(path: Path) -> Odometry:
    """Return a bag's odometry, which may be empty."""
    odometry, last, strays = Odometry(), 0, 0
    for message in read_messages(path, ODOMETRY.type, ODOMETRY.name):
        # A stray stamp is skipped. Taken in, it would erase every pose after it.
        strays = strays + 1 if stamp_of(message) < last else 0
        if strays > _MOST_STRAYS:
            raise InputError(f"{path}: its odometry's stamps run backwards; split the bag there")
        if not strays:
            odometry.add(last := stamp_of(message), read_pose(message.pose.pose))
    return odometry
