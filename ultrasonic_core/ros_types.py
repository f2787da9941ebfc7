"""Message types of the installed ROS."""

import array
import importlib
from functools import cache
from typing import Any

import numpy as np

from ultrasonic_core.errors import InputError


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
