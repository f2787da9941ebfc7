"""The segmentation stage: a `Frame` in, a `Sighting` out."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from human_perception.model import Model, ModelChoice
from human_perception.segmentation.masks import draw_mask
from human_perception.tracking.search import PlanSearch, RangeSearch
from human_perception.tracking.tracker import Tracker
from ultrasonic_core.frame import Frame
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.people import Sighting
from ultrasonic_core.pose import Pose
from ultrasonic_core.profile import SensorProfile

logger = logging.getLogger(__name__)


class Segmenter:
    """Tracks people, and draws their masks if `model`, or a shipped one, fits the sensor."""

    def __init__(
        self,
        model: Path | None = None,
        odometry: Odometry | None = None,
        detector: Path | None = None,
    ) -> None:
        self.odometry = odometry or Odometry()
        self.model: Model | None = None
        self.detector: Model | None = None
        self.problem: str | None = None
        """Why the last frame gave nothing."""
        self._choices = ModelChoice("segmentation", model), ModelChoice("detection", detector)
        self._profile: SensorProfile | None = None
        self._tracker = Tracker()

    @property
    def reads_image(self) -> bool:
        """Whether frames must carry their sound image."""
        return self._choices[0].reads("sound-image")

    def reset(self) -> None:
        """Forget everybody."""
        model = self.detector
        array = model and model.card.input == "points"
        self._search = PlanSearch(model) if model and array else RangeSearch(model)

    def __call__(self, frame: Frame) -> Sighting | None:
        """Process one frame. `None` means that people are unknown, and `problem` says why."""
        if frame.rig.profile != self._profile:
            self.model, self.detector = (c.for_sensor(frame.rig.profile) for c in self._choices)
            self._profile = frame.rig.profile
            self.reset()
        base = self.odometry.pose(frame.stamp)
        before, self.problem = self.problem, self._problem(frame, base)
        if self.problem:
            if self.problem != before:
                logger.warning("No people are reported: %s.", self.problem)
            return None
        assert base
        found = self._search(frame, sensor := base @ frame.rig.mount)
        if self._search.afresh:
            self._tracker.reset()
        people = self._tracker(frame.stamp * 1e-9, found)
        # The middle stands for somebody too faint or too still to have points of their own.
        parts = [part for p in people for part in (p.position, self._search.points_of(p))]
        sighting = Sighting(frame, sensor, people, np.vstack([np.empty((0, 3)), *parts]))
        if self.model and self._search.cloud:
            return replace(sighting, mask=draw_mask(self.model, sighting, self._search.cloud))
        return sighting

    def _problem(self, frame: Frame, base: Pose | None) -> str | None:
        if base is None:
            stopped = self.odometry.known(frame.stamp)
            return f"odometry {'has stopped' if stopped else 'is ahead of the pings'}"
        if frame.rig.profile.channels == 1:
            moves = self.odometry.moves(frame.stamp)
            return "the robot moves, and one microphone must stand still" if moves else None
        return "the array gives no points, or pings were lost" if frame.moving is None else None
