"""People as RViz markers."""

from typing import Any

from ultrasonic_core.colours import person_colour
from ultrasonic_core.messages.standard import ODOM, Make, header, pose, xyz
from ultrasonic_core.people import Sighting
from ultrasonic_core.pose import Pose

_CYLINDER, _TEXT = 3, 9
_LIFETIME = 300_000_000
"""Nanoseconds. Markers expire by themselves, because deleting them each ping makes them blink."""


def markers(make: Make, sighting: Sighting) -> Any:
    """Build a `MarkerArray` with a cylinder and a name for each person."""
    head, entries = header(make, sighting.stamp, ODOM), []
    for person in sighting.people:
        (x, y, _), top = person.position, max(person.height, 0.1)
        red, green, blue = (value / 255 for value in person_colour(person.mask_value))
        shapes = (
            ("body", _CYLINDER, top / 2, (0.45, 0.45, top), ""),
            ("name", _TEXT, top + 0.2, (0.0, 0.0, 0.2), f"#{person.id}"),
        )
        for space, kind, z, size, text in shapes:
            marker = make(
                "visualization_msgs/Marker",
                header=head,
                ns=space,
                id=person.id,
                type=kind,
                pose=pose(make, Pose((x, y, z))),
                scale=xyz(make, "Vector3", size),
                color=make("std_msgs/ColorRGBA", r=red, g=green, b=blue, a=1.0 if text else 0.6),
                lifetime=make("builtin_interfaces/Duration", nanosec=_LIFETIME),
                text=text,
            )
            entries.append(marker)
    return make("visualization_msgs/MarkerArray", markers=entries)
