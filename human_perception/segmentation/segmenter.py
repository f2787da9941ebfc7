"""The segmentation stage: a `Frame` in, a `Sighting` out."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from human_perception.model import Model, ModelChoice, describe
from human_perception.segmentation.masks import Masks
from human_perception.segmentation.neighbours import HEARD, LIT, Neighbours
from human_perception.tracking.blind_zone import BlindZone
from human_perception.tracking.footprint import footprint
from human_perception.tracking.search import PlanSearch, RangeSearch
from human_perception.tracking.tracker import Tracker
from ultrasonic_core.frame import Frame
from ultrasonic_core.health import Report
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.people import Sighting
from ultrasonic_core.pose import Pose
from ultrasonic_core.profile import SensorProfile

_SETTLING = 1_000_000_000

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
        self.mask_wanted = self.cloud_wanted = True
        """Whether to draw the mask, and to gather the cloud. Tracks need neither."""
        self._choices = ModelChoice("segmentation", model), ModelChoice("detection", detector)
        self._profile: SensorProfile | None = None
        self.tracker, self.blind_zone = Tracker(), BlindZone()
        self._neighbours = Neighbours()
        self._before: Frame | None = None
        self._since = 0

    @property
    def reads_image(self) -> bool:
        """Whether frames must carry their sound image."""
        return self._choices[0].reads("sound-image")

    @property
    def settled(self) -> bool:
        """Whether the sensor has listened for long enough to have found whoever is there."""
        return bool(self._before and self._before.stamp - self._since > _SETTLING)

    def check(self, report: Report) -> None:
        """Tell of the odometry and the models."""
        if self.problem and not report.errors:
            report.errors.append(self.problem)
        report.warnings += [HEARD] * (self._neighbours.news == HEARD)
        known = self._before and self.odometry.known(self._before.stamp)
        report.values["odometry"] = "yes" if known else "none, so the sensor must stand still"
        report.values |= describe("detection", self.detector) | describe("segmentation", self.model)

    def reset(self) -> None:
        """Forget everybody."""
        model = self.detector
        array = model and model.card.input == "points"
        self._search = PlanSearch(model) if model and array else RangeSearch(model)
        self._masks = self.model and Masks(self.model)

    def __call__(self, frame: Frame) -> Sighting | None:
        """Process one frame. `None` means that people are unknown, and `problem` says why."""
        if frame.rig.profile != self._profile:
            self.model, self.detector = (c.for_sensor(frame.rig.profile) for c in self._choices)
            self._profile = frame.rig.profile
            self.reset()
        base = self.odometry.pose(frame.stamp)
        self._neighbours.listen(frame, bool(frame.foreign) and self.odometry.moves(frame.stamp))
        before, self.problem = self.problem, self._problem(frame, base)
        if self.problem:
            if self.problem != before:
                logger.warning("No people are reported: %s.", self.problem)
            return None
        assert base
        found = self._search(frame, sensor := base @ frame.rig.mount)
        if self._search.afresh:
            self.tracker.reset()
            self._since = frame.stamp
        if self._before and _replayed(frame, self._before):
            self.blind_zone.reset()
        # Counted from the start, times round alike whatever clock stamped the pings.
        self._before, t = frame, (frame.stamp - self._since) * 1e-9
        people = self.tracker(t, found)
        near = (*people, *self.blind_zone(t, people, sensor))
        parts = [np.empty((0, 3))]
        if self.cloud_wanted:
            parts += [footprint(person, base.position[2]) for person in near]
            parts += self._search.points_of(people)
        cloud = np.concatenate(parts)
        sighting = Sighting(frame, sensor, people, cloud, frame_id=self.odometry.frame_id)
        if self._masks and self._search.cloud and self.mask_wanted:
            return replace(sighting, mask=self._masks(sighting, self._search.cloud))
        return sighting

    def _problem(self, frame: Frame, base: Pose | None) -> str | None:
        if frame.fault:
            return frame.fault
        if self._neighbours.news == LIT:
            return LIT
        if base is None and self.odometry.known(frame.stamp):
            return "odometry has stopped"
        if base is None:
            ahead = self.odometry.ahead(frame.stamp)
            return "odometry is ahead of the pings" if ahead else "no odometry has arrived"
        if frame.rig.profile.channels == 1:
            moves = self.odometry.moves(frame.stamp)
            return "the robot moves, and one microphone must stand still" if moves else None
        return "pings were lost" if frame.moving is None else None


def _replayed(frame: Frame, before: Frame) -> bool:
    """Say whether a recording has started again. A driver that has takes longer to."""
    periods = (frame.stamp - before.stamp) * 1e-9 / frame.rig.profile.period
    return periods <= 0 or (frame.sequence <= before.sequence and periods < 3)
