"""People as `vision_msgs`."""

from typing import Any

import numpy as np

from ultrasonic_core.messages.standard import Make, header, pose, xyz
from ultrasonic_core.people import Sighting
from ultrasonic_core.pose import Pose


def detections(make: Make, seen: Sighting) -> Any:
    """Build a `Detection3DArray`. A box stands on the floor, and has the class `person`."""
    head, entries = header(make, seen.stamp, seen.frame_id), []
    for person in seen.people:
        covariance = np.zeros((6, 6))
        covariance[:3, :3] = person.covariance
        middle = pose(make, Pose(tuple(person.position)))
        result = make(
            "vision_msgs/ObjectHypothesisWithPose",
            hypothesis=make(
                "vision_msgs/ObjectHypothesis", class_id="person", score=float(person.confidence)
            ),
            pose=make(
                "geometry_msgs/PoseWithCovariance", pose=middle, covariance=covariance.ravel()
            ),
        )
        box = make(
            "vision_msgs/BoundingBox3D",
            center=pose(make, Pose((*person.position[:2], seen.floor + person.height / 2))),
            size=xyz(make, "Vector3", (2 * person.radius, 2 * person.radius, person.height)),
        )
        fields = {"header": head, "results": [result], "bbox": box, "id": str(person.id)}
        entries.append(make("vision_msgs/Detection3D", **fields))
    return make("vision_msgs/Detection3DArray", header=head, detections=entries)
