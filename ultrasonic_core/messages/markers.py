"""People and their actions as RViz markers."""

import math
from functools import cache
from typing import Any

from ultrasonic_core.colours import person_colour
from ultrasonic_core.messages.standard import Make, header, pose, xyz
from ultrasonic_core.people import Activity, Person, Sighting
from ultrasonic_core.pose import Pose

_ARROW, _CYLINDER, _TEXT = 0, 3, 9
_LIFETIME = 300_000_000
"""Nanoseconds. Markers expire by themselves, because deleting them each ping makes them blink."""
_WALKING = 0.15
"""The least speed, in m/s, that gets an arrow."""


@cache
def _look(make: Make, colour: tuple[int, int, int], alpha: float) -> dict[str, Any]:
    red, green, blue = (value / 255 for value in colour)
    return {
        "color": make("std_msgs/ColorRGBA", r=red, g=green, b=blue, a=alpha),
        "lifetime": make("builtin_interfaces/Duration", nanosec=_LIFETIME),
    }


def _marker(
    make: Make, seen: Sighting, person: Person, z: float, heading: float = 0.0, **fields: Any
) -> Any:
    turn = heading / 2
    return make(
        "visualization_msgs/Marker",
        header=header(make, seen.stamp, seen.frame_id),
        id=person.id,
        pose=pose(make, Pose((*person.position[:2], z), (0, 0, math.sin(turn), math.cos(turn)))),
        **_look(
            make, person_colour(person.mask_value), 0.5 if fields["type"] == _CYLINDER else 1.0
        ),
        **fields | {"scale": xyz(make, "Vector3", fields["scale"])},
    )


def _text(make: Make, seen: Sighting, person: Person, space: str, over: float, text: str) -> Any:
    z = seen.floor + person.height + over
    return _marker(make, seen, person, z, ns=space, type=_TEXT, scale=(0, 0, 0.18), text=text)


def markers(make: Make, seen: Sighting) -> Any:
    """Build a `MarkerArray`: each person's cylinder and id, and where they will be in a second."""
    entries = []
    for person in seen.people:
        top, (vx, vy, _) = max(person.height, 0.1), person.velocity
        body = {"ns": "body", "type": _CYLINDER, "scale": (0.45, 0.45, top)}
        entries.append(_marker(make, seen, person, seen.floor + top / 2, 0.0, **body))
        entries.append(_text(make, seen, person, "name", 0.15, f"#{person.id}"))
        if (speed := math.hypot(vx, vy)) > _WALKING:
            arrow = {"ns": "velocity", "type": _ARROW, "scale": (speed, 0.06, 0.06)}
            z, heading = person.position[2], math.atan2(vy, vx)
            entries.append(_marker(make, seen, person, z, heading, **arrow))
    return make("visualization_msgs/MarkerArray", markers=entries)


def action_markers(make: Make, results: tuple[Sighting, Activity]) -> Any:
    """Build a `MarkerArray` with each person's label over their id."""
    seen, labels = results[0], results[1].labels
    labelled = (person for person in seen.people if person.id in labels)
    entries = [_text(make, seen, person, "action", 0.35, labels[person.id]) for person in labelled]
    return make("visualization_msgs/MarkerArray", markers=entries)
