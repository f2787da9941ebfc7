"""The sensor's frames on TF."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ultrasonic_core.messages.standard import Make, header, pose, read_xyz, xyz
from ultrasonic_core.ping import Rig
from ultrasonic_core.pose import ORIGIN, Pose

OPTICAL = (-0.5, 0.5, -0.5, 0.5)
"""Turns x forward, y left, z up into z forward, x right, y down."""


class Link(NamedTuple):
    """A frame's pose in its parent."""

    parent: str
    child: str
    pose: Pose


def sensor_links(rig: Rig, base_frame: str) -> list[Link]:
    """Return the mount, and the optical frame at the array's centre."""
    optical = Pose(tuple(rig.profile.centre.tolist()), OPTICAL)
    return [Link(base_frame, rig.frame_id, rig.mount), Link(rig.frame_id, rig.optical_id, optical)]


def transforms(make: Make, stamp: int, links: Iterable[Link]) -> Any:
    """Build a `TFMessage`."""
    entries = [
        make(
            "geometry_msgs/TransformStamped",
            header=header(make, stamp, link.parent),
            child_frame_id=link.child,
            transform=make(
                "geometry_msgs/Transform",
                translation=xyz(make, "Vector3", link.pose.position),
                rotation=pose(make, link.pose).orientation,
            ),
        )
        for link in links
    ]
    return make("tf2_msgs/TFMessage", transforms=entries)


def read_links(message: Any) -> list[Link]:
    """Read a `TFMessage`."""
    return [
        Link(
            each.header.frame_id,
            each.child_frame_id,
            Pose(read_xyz(each.transform.translation), (*read_xyz(turn), turn.w)),
        )
        for each in message.transforms
        for turn in [each.transform.rotation]
    ]


def pose_in(base_frame: str, frame: str, links: Iterable[Link]) -> Pose | None:
    """Return a frame's pose in another of the same tree, or `None` if no links join them."""
    by_child = {link.child: link for link in links}

    def from_root(name: str) -> tuple[str, Pose]:
        found, left = ORIGIN, dict(by_child)
        while link := left.pop(name, None):
            name, found = link.parent, link.pose @ found
        return name, found

    (root, base), (own_root, own) = from_root(base_frame), from_root(frame)
    return base.inverse @ own if root == own_root else None
