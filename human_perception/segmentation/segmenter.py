"""The segmentation stage: a `Frame` in, a `Sighting` out."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from human_perception.model import Model, ModelChoice
from human_perception.segmentation.instances import split_mask
from human_perception.tracking.tracker import Tracker
from ultrasonic_core.frame import Frame
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.people import Sighting
from ultrasonic_core.profile import SensorProfile

logger = logging.getLogger(__name__)


class Segmenter:
    """Tracks people, and draws their masks if `model`, or a shipped one, fits the sensor."""

    def __init__(self, model: Path | None = None, odometry: Odometry | None = None) -> None:
        self.odometry = odometry or Odometry()
        self.model: Model | None = None
        self._choice = ModelChoice("segmentation", model)
        self._profile: SensorProfile | None = None
        self._tracker = Tracker()
        self._driving = False

    def reset(self) -> None:
        """Forget everybody."""
        self._tracker.reset()

    def __call__(self, frame: Frame) -> Sighting | None:
        """Process one frame. `None` means that people cannot be told from the room."""
        if frame.rig.profile != self._profile:
            self.model = self._choice.for_sensor(frame.rig.profile)
            self._profile = frame.rig.profile
        base = self.odometry.resting_pose(frame.stamp)
        if base is None and not self._driving:
            logger.warning("No people are reported while the robot moves or odometry is silent.")
        self._driving = base is None
        if base is None or (frame.points is None and frame.rig.profile.channels > 1):
            self.reset()
            return None
        sighting = self._tracker(frame, base)
        if self.model is None or frame.image is None:
            return sighting
        merged = np.zeros(frame.image.shape, bool)
        if sighting.people:
            merged = self.model(frame.image[None, None])[0, 0] > 0.5
        return replace(sighting, mask=split_mask(merged, sighting))
