"""Every topic: its name, its type, and how a stage's result becomes its message."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ultrasonic_core.colours import overlay
from ultrasonic_core.frame import POINT_FIELDS, Frame
from ultrasonic_core.messages import custom, standard
from ultrasonic_core.messages.custom import PACKAGE
from ultrasonic_core.messages.detections import detections
from ultrasonic_core.messages.markers import action_markers, markers
from ultrasonic_core.messages.standard import Make, header
from ultrasonic_core.odometry import Base
from ultrasonic_core.people import Activity, Sighting, Truth
from ultrasonic_core.ping import Emission, Ping

NAMESPACE = "ultrasonic"
T = TypeVar("T")
_PACE = 90_000_000
"""The least nanoseconds between the messages of a topic that is only looked at."""


@dataclass(frozen=True)
class Topic(Generic[T]):
    """`build` returns `None` where a result has nothing for the topic.

    A topic that is only looked at is paced by the stamp that `paced_by` gives of a result.
    """

    name: str
    type: str
    build: Callable[[Make, T], Any] = lambda make, result: None
    paced_by: Callable[[T], int] | None = None


class Builder:
    """Builds the messages that are due."""

    def __init__(self, make: Make) -> None:
        self._make, self._last = make, dict[str, int]()

    def __call__(self, topic: Topic[T], result: T) -> Any:
        """Return a result's message on a topic, or `None`."""
        if topic.paced_by:
            stamp = topic.paced_by(result)
            if 0 <= stamp - self._last.get(topic.name, stamp - _PACE) < _PACE:
                return None
            self._last[topic.name] = stamp
        return topic.build(self._make, result)


def _optical(make: Make, emission: Emission) -> Any:
    return header(make, emission.stamp, emission.rig.optical_id)


def _image(make: Make, emission: Emission, pixels: np.ndarray | None) -> Any:
    return None if pixels is None else standard.image(make, _optical(make, emission), pixels)


def _camera_info(make: Make, frame: Frame) -> Any:
    return None if frame.image is None else standard.camera_info(make, _optical(make, frame))


def _points(make: Make, frame: Frame) -> Any:
    head = header(make, frame.stamp, frame.rig.frame_id)
    return None if frame.points is None else standard.cloud(make, head, frame.points, POINT_FIELDS)


def _scan(make: Make, frame: Frame) -> Any:
    head = header(make, frame.stamp, frame.rig.frame_id)
    scan = None if frame.fault else frame.scan
    return scan and standard.laser_scan(make, head, scan, frame.rig.profile)


def _cloud(make: Make, seen: Sighting, points: np.ndarray) -> Any:
    return standard.cloud(make, header(make, seen.stamp, seen.frame_id), points, POINT_FIELDS[:3])


def _overlay(make: Make, seen: Sighting) -> Any:
    image = seen.frame.image
    return None if image is None else _image(make, seen.frame, overlay(image, seen.mask))


_IMAGE, _CLOUD = "sensor_msgs/Image", "sensor_msgs/PointCloud2"
_MARKERS = "visualization_msgs/MarkerArray"
_TURNS = np.exp(2j * np.pi * np.arange(1200) / 1200)
_HORIZON = 6.0 * np.column_stack([_TURNS.real, _TURNS.imag, np.zeros(len(_TURNS))])
"""Rays to these points leave no 5 cm cell of a costmap out."""

ECHO: Topic[Ping] = Topic("echo", f"{PACKAGE}/EchoArray", custom.echo_array)
FRAME: Topic[Frame] = Topic("frame", f"{PACKAGE}/Frame", custom.frame)
SIGHTING: Topic[Sighting] = Topic("sighting", f"{PACKAGE}/Sighting", custom.sighting)
OVERLAY: Topic[Sighting] = Topic("overlay", _IMAGE, _overlay)
ACTIONS: Topic[Activity] = Topic("actions", f"{PACKAGE}/Actions", custom.actions)
ACTION_MARKERS: Topic[tuple[Sighting, Activity]] = Topic(
    "action_markers", _MARKERS, action_markers, lambda both: both[0].stamp
)
PEOPLE: Topic[Sighting] = Topic("people", f"{PACKAGE}/People", custom.people)
PEOPLE_CLOUD: Topic[Sighting] = Topic(
    "people_cloud", _CLOUD, lambda make, seen: _cloud(make, seen, seen.cloud)
)
CLEARING_CLOUD: Topic[Sighting] = Topic(
    "clearing_cloud", _CLOUD, lambda make, seen: _cloud(make, seen, _HORIZON + seen.sensor.position)
)
DETECTIONS: Topic[Sighting] = Topic("detections", "vision_msgs/Detection3DArray", detections)
ODOMETRY: Topic[Base] = Topic("/odom", "nav_msgs/Odometry", standard.odometry)
TEMPERATURE: Topic[None] = Topic("temperature", "sensor_msgs/Temperature")
STATIC_TF: Topic[None] = Topic("/tf_static", "tf2_msgs/TFMessage")

SOUND_IMAGE: Topic[Frame] = Topic(
    "sound_image", _IMAGE, lambda make, frame: _image(make, frame, frame.image)
)
CAMERA_INFO: Topic[Frame] = Topic("camera_info", "sensor_msgs/CameraInfo", _camera_info)
POINTS: Topic[Frame] = Topic("points", _CLOUD, _points)
SCAN: Topic[Frame] = Topic("scan", "sensor_msgs/LaserScan", _scan)
MASK: Topic[Sighting] = Topic(
    "mask", _IMAGE, lambda make, seen: _image(make, seen.frame, seen.mask)
)
MARKERS: Topic[Sighting] = Topic("markers", _MARKERS, markers, lambda seen: seen.stamp)

BEAMFORMER = [SOUND_IMAGE, CAMERA_INFO, POINTS, SCAN]
SEGMENTATION = [PEOPLE, PEOPLE_CLOUD, MASK, MARKERS, OVERLAY]
TRUTH: list[Topic[Truth]] = [
    Topic("truth/mask", _IMAGE, lambda make, truth: _image(make, truth, truth.mask)),
    Topic("truth/people", PEOPLE.type, custom.people),
    Topic("truth/actions", ACTIONS.type, custom.actions),
]
