"""Standard ROS messages. Parts that repeat are built once and shared, so change none in place."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ultrasonic_core.frame import Scan
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.health import Report
from ultrasonic_core.odometry import Base
from ultrasonic_core.pose import BASE_LINK, ODOM, Pose
from ultrasonic_core.profile import SensorProfile

Make = Callable[..., Any]
"""`make("std_msgs/Header", frame_id=...)` builds a message; arrays are given as NumPy arrays."""

_ENCODINGS = {("B", 2): "mono8", ("B", 3): "rgb8", ("f", 2): "32FC1"}
_FLOAT32 = 7


@lru_cache(maxsize=8)
def header(make: Make, stamp: int, frame_id: str) -> Any:
    """Build a header from nanoseconds."""
    sec, nanosec = divmod(stamp, 10**9)
    time = make("builtin_interfaces/Time", sec=sec, nanosec=nanosec)
    return make("std_msgs/Header", stamp=time, frame_id=frame_id)


def stamp_of(message: Any) -> int:
    """Return a message's stamp in nanoseconds."""
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)


def xyz(make: Make, kind: str, values: Any) -> Any:
    """Build a `Point` or a `Vector3`."""
    x, y, z = map(float, values)
    return make(f"geometry_msgs/{kind}", x=x, y=y, z=z)


def read_xyz(message: Any) -> tuple[float, float, float]:
    """Read a `Point` or a `Vector3`."""
    return message.x, message.y, message.z


@lru_cache(maxsize=8)
def pose(make: Make, value: Pose) -> Any:
    """Build a `Pose`."""
    turn = make(
        "geometry_msgs/Quaternion", **dict(zip("xyzw", map(float, value.orientation), strict=True))
    )
    return make("geometry_msgs/Pose", position=xyz(make, "Point", value.position), orientation=turn)


def read_pose(message: Any) -> Pose:
    """Read a `Pose`."""
    return Pose(read_xyz(message.position), (*read_xyz(message.orientation), message.orientation.w))


def odometry(make: Make, base: Base) -> Any:
    """Build an `Odometry` that gives only a pose."""
    placed = make("geometry_msgs/PoseWithCovariance", pose=pose(make, base.pose))
    head = header(make, base.stamp, base.frame_id)
    return make("nav_msgs/Odometry", header=head, child_frame_id=BASE_LINK, pose=placed)


def read_base(message: Any) -> Base:
    """Read an `Odometry`."""
    return Base(stamp_of(message), read_pose(message.pose.pose), message.header.frame_id or ODOM)


def image(make: Make, head: Any, pixels: np.ndarray) -> Any:
    """Build a mono8, rgb8 or 32FC1 `Image`, as the array's type and shape imply."""
    data = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
    return make(
        "sensor_msgs/Image",
        header=head,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=_ENCODINGS[pixels.dtype.char, pixels.ndim],
        step=data.shape[1],
        data=data.ravel(),
    )


def camera_info(make: Make, head: Any) -> Any:
    """Describe the image grid as a `CameraInfo`."""
    (cx, cy), focal = IMAGE_GRID.centre, IMAGE_GRID.focal
    projection = np.array([[focal, 0, cx, 0], [0, focal, cy, 0], [0, 0, 1, 0]])
    return make(
        "sensor_msgs/CameraInfo",
        header=head,
        height=IMAGE_GRID.height,
        width=IMAGE_GRID.width,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=projection[:, :3].ravel(),
        r=np.eye(3).ravel(),
        p=projection.ravel(),
    )


@cache
def _fields(make: Make, names: tuple[str, ...]) -> list[Any]:
    return [
        make("sensor_msgs/PointField", name=name, offset=4 * index, datatype=_FLOAT32, count=1)
        for index, name in enumerate(names)
    ]


def cloud(make: Make, head: Any, points: np.ndarray, names: tuple[str, ...]) -> Any:
    """Build a float32 `PointCloud2` from `(n, names)` values."""
    data = np.ascontiguousarray(points, np.float32).ravel().view(np.uint8)
    return make(
        "sensor_msgs/PointCloud2",
        header=head,
        height=1,
        width=len(points),
        fields=_fields(make, names),
        point_step=4 * len(names),
        row_step=len(data),
        data=data,
        is_dense=True,
    )


def laser_scan(make: Make, head: Any, scan: Scan, profile: SensorProfile) -> Any:
    """Build a `LaserScan`."""
    return make(
        "sensor_msgs/LaserScan",
        header=head,
        angle_min=scan.first,
        angle_max=scan.first + scan.step * (len(scan.ranges) - 1),
        angle_increment=scan.step,
        scan_time=profile.period,
        range_min=profile.range[0],
        range_max=profile.range[1],
        ranges=scan.ranges,
    )


def diagnostics(make: Make, stamp: int, name: str, report: Report) -> Any:
    """Build a `DiagnosticArray` of one node, whose namespace stands for its sensor."""
    status = make(
        "diagnostic_msgs/DiagnosticStatus",
        level=bytes([report.level]),
        name=name,
        message=report.message,
        hardware_id=name.rpartition("/")[0],
        values=[make("diagnostic_msgs/KeyValue", key=k, value=v) for k, v in report.values.items()],
    )
    return make("diagnostic_msgs/DiagnosticArray", header=header(make, stamp, ""), status=[status])
