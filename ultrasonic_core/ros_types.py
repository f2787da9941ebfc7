"""Build and publish the messages of the installed ROS."""

import array
import importlib
from collections.abc import Mapping
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np

from ultrasonic_core.errors import InputError
from ultrasonic_core.messages.topics import Builder, Topic

T = TypeVar("T")


@cache
def message_class(kind: str) -> Any:
    """Return the class of a type such as `std_msgs/Header`."""
    package, name = kind.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), name)
    except ModuleNotFoundError as error:
        raise InputError(f"the ROS package {package} is not installed") from error


def make(kind: str, /, **fields: Any) -> Any:
    """Build an rclpy message."""
    for name, value in fields.items():
        # rclpy checks an ndarray element by element, but takes an array.array whole.
        if isinstance(value, np.ndarray):
            fields[name] = array.array(value.dtype.char, value.tobytes())
    return message_class(kind)(**fields)


class Outlet(Generic[T]):
    """Topics with their publishers. A message is built only for a topic that has subscribers."""

    def __init__(self, publishers: Mapping[Topic[T], Any]) -> None:
        self._publishers, self._build = publishers, Builder(make)

    def wanted(self, *topics: Topic[T]) -> bool:
        """Say whether any of some topics, or of all, has a subscriber."""
        chosen = topics or self._publishers
        return any(self._publishers[topic].get_subscription_count() for topic in chosen)

    def __call__(self, result: T) -> None:
        """Publish a result."""
        for topic, publisher in self._publishers.items():
            if publisher.get_subscription_count() and (message := self._build(topic, result)):
                publisher.publish(message)
