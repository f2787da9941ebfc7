"""Read the truth of a labelled bag, simulated or real."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ultrasonic_core.bag import Bag
from ultrasonic_core.errors import InputError
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.messages.custom import read_actions, read_people
from ultrasonic_core.messages.standard import stamp_of
from ultrasonic_core.messages.topics import TRUTH
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.people import LABELS, Truth
from ultrasonic_core.ping import Ping
from ultrasonic_core.pose import ORIGIN


class _Stream:
    """A topic's messages, asked for by rising stamps."""

    def __init__(self, messages: Iterator[Any]) -> None:
        self._messages, self.next = messages, next(messages, None)

    def at(self, stamp: int) -> Any:
        while self.next and stamp_of(self.next) < stamp:
            self.next = next(self._messages, None)
        return self.next if self.next and stamp_of(self.next) == stamp else None


def read_truth(bag: Bag, odometry: Odometry) -> Callable[[Ping], Truth | None]:
    """Return what gives each ping's truth in turn, or `None` for a ping that has none."""
    streams, path = [], bag.path
    for topic in TRUTH:
        name = f"{bag.echo_topic.rpartition('/')[0]}/{topic.name}"
        streams.append(_Stream(bag.messages(name, topic.type)))
        if not streams[-1].next and topic is not TRUTH[0]:
            raise InputError(f"{path}: not a labelled bag: it has no {name}")

    filmed = bool(streams[0].next)

    def truth_of(ping: Ping) -> Truth | None:
        mask, people, actions = (stream.at(ping.stamp) for stream in streams)
        if not (people and actions) or (filmed and not mask):
            return None
        shape = IMAGE_GRID.height, IMAGE_GRID.width
        if mask and (mask.height, mask.width, len(mask.data)) != (*shape, shape[0] * shape[1]):
            raise InputError(f"{path}: truth/mask is not mono8 of {shape[1]} x {shape[0]}")
        found = read_people(people)
        by_id = {a.id: a for a in read_actions(actions) if len(a.scores) == len(LABELS)}
        if any(person.id not in by_id for person in found):
            raise InputError(f"{path}: truth/actions lacks the scores of somebody in truth/people")
        labels = tuple(by_id[person.id] for person in found)
        pixels, base = mask and np.reshape(mask.data, shape), odometry.pose(ping.stamp) or ORIGIN
        return Truth(ping.rig, ping.stamp, ping.sequence, labels, found, pixels, base)

    return truth_of
