"""Message types for reading and writing bags without ROS."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ultrasonic_core.messages.custom import PACKAGE

_HERE = Path(__file__).parent
# Installing copies msg/ into this package; a checkout has it at the top.
_DEFINITIONS = _HERE / "msg" if (_HERE / "msg").is_dir() else _HERE.parent / "msg"


def full_name(type: str) -> str:
    """Turn `std_msgs/Header` into `std_msgs/msg/Header`."""
    return type.replace("/", "/msg/")


@cache
def typestore() -> Typestore:
    """Return Jazzy's types and ours."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types: dict[str, Any] = {}
    for path in sorted(_DEFINITIONS.glob("*.msg")):
        types |= get_types_from_msg(path.read_text(), f"{PACKAGE}/msg/{path.stem}")
    store.register(types)
    return store


def make(kind: str, /, **fields: Any) -> Any:
    """Build a message. As in rclpy, a field that is not given is zero or empty."""
    return _maker(kind)(**fields)


@cache
def _maker(kind: str) -> Callable[..., Any]:
    return partial(typestore().types[full_name(kind)], **_defaults(full_name(kind)))


@cache
def _defaults(name: str) -> dict[str, Any]:
    return {field: _zero(*kind) for field, kind in typestore().fielddefs[name][1]}


def _zero(node: Nodetype, detail: Any) -> Any:
    if node == Nodetype.NAME:
        return typestore().types[detail](**_defaults(detail))
    if node == Nodetype.BASE:
        return "" if detail[0] == "string" else np.zeros((), detail[0]).item()
    (inner, base), length = detail
    if inner == Nodetype.NAME or base[0] == "string":
        return []
    return np.zeros(length if node == Nodetype.ARRAY else 0, base[0])
