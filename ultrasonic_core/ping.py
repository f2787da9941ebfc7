"""One pulse's echoes, and the setting that they were heard in."""

from dataclasses import dataclass, field

import numpy as np

from ultrasonic_core.errors import InputError
from ultrasonic_core.pose import Pose, mount_pose
from ultrasonic_core.profile import SOUND_SPEED, SOUND_SPEED_LIMITS, SensorProfile


@dataclass(frozen=True)
class Rig:
    """A sensor as installed: its profile, its pose on the robot's base, and the air."""

    profile: SensorProfile
    mount: Pose = field(default_factory=mount_pose)
    sound_speed: float = SOUND_SPEED
    frame_id: str = "ultrasonic"

    def __post_init__(self) -> None:
        low, high = SOUND_SPEED_LIMITS
        if not low <= self.sound_speed <= high:
            raise InputError(
                f"sound speed: {self.sound_speed:g} is not from {low:g} to {high:g} m/s"
            )

    @property
    def gate_samples(self) -> int:
        """The length of a ping."""
        return self.profile.gate_samples(self.sound_speed)

    @property
    def optical_id(self) -> str:
        """The frame of the images."""
        return f"{self.frame_id}_optical"

    def same_sensor(self, other: "Rig") -> bool:
        """Say whether nothing but the air differs."""
        return self is other or (self.profile, self.mount) == (other.profile, other.mount)


@dataclass(frozen=True, eq=False)
class Emission:
    """One pulse leaving, at `stamp` nanoseconds. `sequence` counts periods, heard or not."""

    rig: Rig
    stamp: int
    sequence: int


@dataclass(frozen=True, eq=False)
class Ping(Emission):
    """Conditioned echoes from the moment of emission to the end of the range gate.

    `samples` is int16, `(microphones, samples)`. Times `scale`, it is in units of the converter's
    full scale.
    """

    samples: np.ndarray
    scale: float


def follows(later: Emission, earlier: Emission, most: int = 1) -> bool:
    """Say whether `later` comes from the same sensor, at most `most` periods after `earlier`."""
    periods = (later.stamp - earlier.stamp) * 1e-9 / later.rig.profile.period
    in_order = 0 < later.sequence - earlier.sequence <= most and 0 < periods < most + 0.5
    return in_order and later.rig.same_sensor(earlier.rig)
