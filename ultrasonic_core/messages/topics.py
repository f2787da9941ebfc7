"""Every topic: its name, its type, and how a stage's result becomes its message."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ultrasonic_core.colours import overlay
from ultrasonic_core.frame import POINT_FIELDS, Frame
from ultrasonic_core.messages import custom, standard
from ultrasonic_core.messages.custom import PACKAGE
from ultrasonic_core.messages.markers import markers
from ultrasonic_core.messages.standard import ODOM, Make, header
from ultrasonic_core.people import Activity, Sighting, Truth
from ultrasonic_core.ping import Emission, Ping
from ultrasonic_core.pose import Pose

NAMESPACE = "ultrasonic"
T = TypeVar("T")


@dataclass(frozen=True)
class Topic(Generic[T]):
    """`build` returns `None` where a result has nothing for the topic."""

    name: str
    type: str
    build: Callable[[Make, T], Any]


def _optical(make: Make, emission: Emission) -> Any:
    return header(make, emission.stamp, f"{emission.rig.frame_id}_optical")


def _image(make: Make, emission: Emission, pixels: np.ndarray | None) -> Any:
    return None if pixels is None else standard.image(make, _optical(make, emission), pixels)


def _camera_info(make: Make, frame: Frame) -> Any:
    return None if frame.image is None else standard.camera_info(make, _optical(make, frame))


def _points(make: Make, frame: Frame) -> Any:
    head = header(make, frame.stamp, frame.rig.frame_id)
    return None if frame.points is None else standard.cloud(make, head, frame.points, POINT_FIELDS)


def _scan(make: Make, frame: Frame) -> Any:
    head = header(make, frame.stamp, frame.rig.frame_id)
    return frame.scan and standard.laser_scan(make, head, frame.scan, frame.rig.profile)


def _people_cloud(make: Make, seen: Sighting) -> Any:
    return standard.cloud(make, header(make, seen.stamp, ODOM), seen.cloud, POINT_FIELDS[:3])


def _overlay(make: Make, seen: Sighting) -> Any:
    image = seen.frame.image
    return None if image is None else _image(make, seen.frame, overlay(image, seen.mask))


def _people(make: Make, result: Sighting | Truth) -> Any:
    return custom.people(make, result.stamp, result.people)


_IMAGE, _CLOUD = "sensor_msgs/Image", "sensor_msgs/PointCloud2"

ECHO: Topic[Ping] = Topic("echo", f"{PACKAGE}/EchoArray", custom.echo_array)
FRAME: Topic[Frame] = Topic("frame", f"{PACKAGE}/Frame", custom.frame)
SIGHTING: Topic[Sighting] = Topic("sighting", f"{PACKAGE}/Sighting", custom.sighting)
OVERLAY: Topic[Sighting] = Topic("overlay", _IMAGE, _overlay)
ACTIONS: Topic[Activity] = Topic("actions", f"{PACKAGE}/Actions", custom.actions)
ODOMETRY: Topic[tuple[int, Pose]] = Topic(
    "/odom", "nav_msgs/Odometry", lambda make, stamped: standard.odometry(make, *stamped)
)

BEAMFORMER: list[Topic[Frame]] = [
    Topic("sound_image", _IMAGE, lambda make, frame: _image(make, frame, frame.image)),
    Topic("camera_info", "sensor_msgs/CameraInfo", _camera_info),
    Topic("points", _CLOUD, _points),
    Topic("scan", "sensor_msgs/LaserScan", _scan),
]
SEGMENTATION: list[Topic[Sighting]] = [
    Topic("people", f"{PACKAGE}/People", _people),
    Topic("people_cloud", _CLOUD, _people_cloud),
    Topic("mask", _IMAGE, lambda make, seen: _image(make, seen.frame, seen.mask)),
    Topic("markers", "visualization_msgs/MarkerArray", markers),
    OVERLAY,
]
TRUTH: list[Topic[Truth]] = [
    Topic(
        ODOMETRY.name,
        ODOMETRY.type,
        lambda make, truth: ODOMETRY.build(make, (truth.stamp, truth.base)),
    ),
    Topic("truth/mask", _IMAGE, lambda make, truth: _image(make, truth, truth.mask)),
    Topic("truth/people", f"{PACKAGE}/People", _people),
    Topic("truth/actions", ACTIONS.type, custom.actions),
]
