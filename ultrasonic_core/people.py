"""People and what they do."""

from dataclasses import dataclass, field

import numpy as np

from ultrasonic_core.frame import Frame
from ultrasonic_core.ping import Emission
from ultrasonic_core.pose import ODOM, Pose

LABELS = (
    "hand-waving",
    "throwing",
    "kicking",
    "picking-up",
    "walking",
    "lying-down",
    "sitting",
    "standing",
    "other",
)
MOST_AT_ONCE = 255
"""The people whom a mask's byte can tell apart."""
UNKNOWN = 255
"""In a true mask, a pixel that the camera did not see."""
_RADIUS, _LYING_RADIUS, _LYING_HEIGHT = 0.25, 0.9, 0.6


@dataclass(frozen=True, eq=False)
class Person:
    """One person in `odom`, in metres and seconds.

    `position` is midway between pelvis and chest, `covariance` is that of `position`, `(3, 3)`,
    and `height` is the top of the body in its present posture.
    """

    id: int
    mask_value: int
    position: np.ndarray
    velocity: np.ndarray
    covariance: np.ndarray
    height: float
    confidence: float

    @property
    def radius(self) -> float:
        """How far the body may reach over the floor. Which way somebody lies is not known."""
        return _LYING_RADIUS if self.height < _LYING_HEIGHT else _RADIUS


@dataclass(frozen=True, eq=False)
class Action:
    """One person's score for each of `LABELS`; they sum to 1."""

    id: int
    scores: np.ndarray

    @property
    def index(self) -> int:
        """The likeliest action's place in `LABELS`; -1 for a truth that does not say."""
        return int(self.scores.argmax()) if self.scores.any() else -1

    @property
    def label(self) -> str:
        """The likeliest action."""
        return LABELS[self.index] if self.index >= 0 else ""


@dataclass(frozen=True, eq=False)
class Sighting:
    """The people in one frame.

    `sensor` is the sensor's pose in `odom`, and `cloud` holds the points there that a robot must
    keep clear of, `(n, 3)`. `mask` is uint8 `(rows, columns)`, or `None` without a model for the
    sensor. `frame_id` is what the robot calls its `odom`.
    """

    frame: Frame
    sensor: Pose
    people: tuple[Person, ...]
    cloud: np.ndarray
    mask: np.ndarray | None = None
    frame_id: str = ODOM

    @property
    def stamp(self) -> int:
        """The ping's stamp."""
        return self.frame.stamp

    @property
    def floor(self) -> float:
        """The floor's height in `odom`."""
        return self.sensor.position[2] - self.frame.rig.mount.position[2]


@dataclass(frozen=True, eq=False)
class Activity(Emission):
    """What people were doing at one ping. Someone only just seen has no action yet."""

    actions: tuple[Action, ...]
    frame_id: str = field(default=ODOM, kw_only=True)

    @property
    def labels(self) -> dict[int, str]:
        """The label of each id."""
        return {action.id: action.label for action in self.actions}


@dataclass(frozen=True, eq=False)
class Truth(Activity):
    """What was really there at one ping, in the types of the outputs.

    A person's `confidence` is the share of their body in the mask, which shows those in range.
    `base` is the robot's pose in `odom`. A recording without a camera has no mask.
    """

    people: tuple[Person, ...]
    mask: np.ndarray | None
    base: Pose

    def in_view(self) -> list[tuple[Person, Action]]:
        """Return those who count in scores: in range, and at least a quarter in view."""
        pairs = zip(self.people, self.actions, strict=True)
        return [(person, action) for person, action in pairs if person.confidence >= 0.25]
