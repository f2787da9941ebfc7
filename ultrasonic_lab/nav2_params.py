"""Merge the settings for people into a robot's own `nav2_params.yaml`."""

import json
import re
from io import StringIO
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML

from ultrasonic_core.documents import MAX_BYTES, loaded
from ultrasonic_core.errors import InputError

_HERE = Path(__file__).parent
# Installing copies config/nav2/ into this package; a checkout has it at the top.
SETTINGS = _HERE / "nav2" if (_HERE / "nav2").is_dir() else _HERE.parent / "config" / "nav2"
_LISTS = ("plugins", "polygons", "observation_sources")
_THEIRS = ("base_frame_id", "odom_frame_id", "cmd_vel_in_topic", "cmd_vel_out_topic")
"""Settings that stay as they are if the robot has them."""


def settings(distro: str, namespace: str = "ultrasonic", frame_id: str | None = None) -> Any:
    """Return the shipped settings for a sensor. Their names are its own, so several can merge."""
    name = namespace.strip("/").replace("/", "_")
    for what in (name, frame_id or name):
        if not re.fullmatch(r"[A-Za-z][\w/]*", what, re.ASCII):
            raise InputError(f"{what!r} is not a ROS name")
    nodes: dict[str, Any] = {}
    for part in ("costmap", distro):
        text = (SETTINGS / f"{part}.yaml").read_text()
        text = re.sub(r"\bultrasonic_(?=layer|people|stop|slow)", f"{name}_", text)
        text = text.replace("topic: /ultrasonic/", f"topic: /{namespace.strip('/')}/")
        nodes |= YAML().load(text.replace("frame: ultrasonic", f"frame: {frame_id or name}"))
    return nodes


def merged(path: Path, distro: str, namespace: str, frame_id: str | None, rear: bool) -> str:
    """Return a file's text, comments and all, with the settings added."""
    yaml = YAML()
    yaml.indent(sequence=4, offset=2)
    yaml.preserve_quotes, yaml.width = True, MAX_BYTES
    if path.stat().st_size > 10 * MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 100} kB")
    robot = loaded(yaml.load, path.read_bytes(), path)
    try:
        costmap = robot["local_costmap"]["local_costmap"]["ros__parameters"]
        monitor = robot.get("collision_monitor", {}).get("ros__parameters", {})
        plugins, ours = costmap["plugins"], settings(distro, namespace, frame_id)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not Nav2's parameters: no local_costmap with plugins") from error
    for part, key in product((costmap, monitor or {}), _LISTS):
        if not isinstance(part.get(key, []), list):
            raise InputError(f"{path}: {key}: must be a list, as in [first, second]")
    if distro == "jazzy" and not monitor:
        raise InputError(f"{path}: has no collision_monitor, as Jazzy's has; try --distro humble")
    if distro == "humble":
        sources = [monitor.get(name, {}) for name in monitor.get("observation_sources", ())]
        if any(not source.get("topic", "").endswith("/people_cloud") for source in sources):
            raise InputError(
                f"{path}: on Humble, zones for people would also fire on its collision_monitor's "
                "other sources; give them a second monitor"
            )
    if rear:
        _turn_round(ours["collision_monitor"]["ros__parameters"])
    # A zone listens to every source unless told otherwise, and a footprint over a person's would
    # pin the robot down.
    for name in monitor.get("polygons", ()) if distro == "jazzy" else ():
        monitor.get(name, {}).setdefault(
            "sources_names", list(monitor.get("observation_sources", ()))
        )
    _merge(robot, ours)
    # Inflation must come after every layer that it inflates.
    last = [name for name in plugins if "Inflation" in costmap.get(name, {}).get("plugin", "")]
    plugins[:] = [name for name in plugins if name not in last] + last
    yaml.dump(robot, text := StringIO())
    return text.getvalue()


def _turn_round(zone: Any) -> None:
    """Put zones behind the robot, for when it backs up."""
    for value in zone.values():
        if isinstance(value, dict):
            _turn_round(value)
    if isinstance(points := zone.get("points"), str):
        zone["points"] = json.dumps((0.0 - np.array(json.loads(points))).tolist())
    elif points:
        zone["points"] = [0.0 - value for value in points]
    if "linear_min" in zone:
        zone["linear_min"], zone["linear_max"] = -zone["linear_max"], -zone["linear_min"]


def _merge(theirs: Any, ours: Any) -> None:
    for key, value in ours.items():
        if isinstance(value, dict) and key in theirs:
            _merge(theirs[key], value)
        elif key in _LISTS and isinstance(value, list):
            # The rest of our list is Nav2's stock, of which the robot has its own.
            names = theirs.setdefault(key, [])
            names += [name for name in value if name in ours and name not in names]
        elif not (key in _THEIRS and key in theirs):
            theirs[key] = value
