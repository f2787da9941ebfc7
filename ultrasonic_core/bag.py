"""Read one sensor's pings, and its robot's odometry, from a rosbag2 without ROS."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ultrasonic_core.bag_files import BagFiles
from ultrasonic_core.bag_types import full_name, typestore
from ultrasonic_core.errors import InputError
from ultrasonic_core.messages.custom import read_ping
from ultrasonic_core.messages.standard import read_base
from ultrasonic_core.messages.topics import ECHO, ODOMETRY
from ultrasonic_core.odometry import Base, Odometry
from ultrasonic_core.ping import Ping
from ultrasonic_core.strays import Dropped, Strays, T, base_strays, ping_strays

logger = logging.getLogger(__name__)


class Bag:
    """A bag as one sensor heard it. The topics need naming only if there are several of a type."""

    def __init__(
        self, path: Path, echo_topic: str | None = None, odom_topic: str | None = None
    ) -> None:
        self.path, self._files = path, BagFiles(path)
        self._echo_topic, self._odom_topic = echo_topic, odom_topic
        self.left_out, self.left_out_at_ends = Counter[str](), 0
        """How many pings the last pass has left out, by cause."""

    @cached_property
    def echo_topic(self) -> str:
        """The topic of the pings."""
        if topic := self._choose(ECHO.type, self._echo_topic, ["/ultrasonic/echo"], "echo"):
            return topic
        raise InputError(f"{self.path}: no pings: the bag has no {ECHO.type} messages")

    def topics(self, *kinds: str) -> list[str]:
        """List the topics of some types."""
        wanted = list(map(full_name, kinds))
        return sorted(name for name, kind in self._files.topics.items() if kind in wanted)

    def messages(self, topic: str, kind: str) -> Iterator[Any]:
        """Yield a topic's messages, or none if the bag has no such topic of that type."""
        if self._files.topics.get(topic) == full_name(kind):
            for data in self._files.messages(topic):
                with self._files.reading():
                    message = typestore().deserialize_cdr(data, full_name(kind))
                yield message

    def pings(self) -> Iterator[Ping]:
        """Yield the pings. As in the nodes, malformed ones are left out and counted."""
        self.left_out = causes = Counter[str]()
        pings = self._sound(self.echo_topic, ECHO.type, read_ping, ping_strays, causes)
        if not (first := next(pings, None)):
            cause = next(iter(causes), f"{self.echo_topic} has no messages")
            raise InputError(f"{self.path}: no pings: {cause}")
        before = within = causes.total()
        for ping in chain([first], pings):
            within = causes.total()
            yield ping
        self.left_out_at_ends = before + causes.total() - within
        for cause, count in causes.most_common(3):
            logger.warning("%s: left out %d of its pings: %s.", self.path, count, cause)

    def bases(self) -> Iterator[Base]:
        """Yield the odometry, in the order of its stamps."""
        # Of several robots' `odom`, this sensor's shares the most of its namespace.
        names = [name for name in self._files.topics if name.endswith(ODOMETRY.name)]
        own = [name for name in names if self.echo_topic.startswith(name.removesuffix("odom"))]
        topic = self._choose(ODOMETRY.type, self._odom_topic, sorted(own, key=len)[::-1], "odom")
        last, told, causes = None, False, Counter[str]()
        for base in self._sound(topic, ODOMETRY.type, read_base, base_strays, causes):
            if last and base.stamp < last.stamp:
                raise InputError(
                    f"{self.path}: its odometry's stamps run backwards; split the bag there"
                )
            if causes and not told:
                told = True
                logger.warning("%s: left out some of %s: %s.", self.path, topic, next(iter(causes)))
            yield (last := base)
        if causes and not last:
            raise InputError(f"{self.path}: {topic}: {next(iter(causes))}")

    def odometry(self) -> Odometry:
        """Return the odometry, which may be none, for one pass through the pings."""
        bases = self.bases()
        return Odometry(chain(list(islice(bases, 1)), bases))

    def _sound(
        self,
        topic: str,
        kind: str,
        read: Callable[[Any], T],
        sifter: Callable[[Dropped], Strays[T]],
        causes: Counter[str],
    ) -> Iterator[T]:
        """Yield the messages that are neither malformed nor strays, and count the rest."""
        strays = sifter(lambda cause: causes.update([cause]))
        for message in self.messages(topic, kind):
            try:
                items = strays(read(message))
            except InputError as error:
                causes[str(error)] += 1
            else:
                yield from items
        yield from strays.end()

    def _choose(self, kind: str, named: str | None, usual: list[str], what: str) -> str:
        found = self.topics(kind)
        if not named and len(found) < 2:
            return "".join(found)
        for name in [f"/{named.strip('/')}"] if named else usual:
            if name in found:
                return name
        problem = f"has no {kind} on {named}" if named else f"has several {kind} topics"
        choices = f"give {' or '.join(found)} as the {what} topic" if found else "nor on any other"
        raise InputError(f"{self.path}: {problem}; {choices}")
