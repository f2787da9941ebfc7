"""The `segmentation` node."""

from human_perception.model import explain_missing
from human_perception.segmentation.segmenter import Segmenter
from human_perception.tracking.blind_zone import HOLD_SECONDS
from human_perception.tracking.tracker import CONFIRMED
from ultrasonic_core.executable import run
from ultrasonic_core.frame import Frame
from ultrasonic_core.health import Report
from ultrasonic_core.messages import topics
from ultrasonic_core.messages.custom import read_frame
from ultrasonic_core.messages.standard import read_base
from ultrasonic_core.node import THEIRS, StageNode
from ultrasonic_core.odometry import Base
from ultrasonic_core.parameters import Parameter

_PARAMETERS = {
    "model": Parameter("", "A model folder or a shipped method, for the masks."),
    "detector": Parameter("", "A model folder, for finding people."),
    "require_odometry": Parameter(False, "Report nobody before the first odometry.", live=True),
    "confidence": Parameter(
        CONFIRMED, "The evidence at which a person is first reported.", (0.3, 0.9), live=True
    ),
    "hold_seconds": Parameter(
        HOLD_SECONDS, "The longest that people_cloud keeps who is too near.", (0, 3600), live=True
    ),
}
_ODOMETRY_KEPT = 5 * 10**9
_NAVIGATION = [topics.PEOPLE_CLOUD, topics.CLEARING_CLOUD]


class SegmentationNode(StageNode):
    """Turns frames into people and their masks."""

    def __init__(self) -> None:
        super().__init__("segmentation", _PARAMETERS)

    def build(self) -> None:
        """Load the models."""
        self._stage = Segmenter(self.path_setting("model"), detector=self.path_setting("detector"))
        shown = [topic for topic in topics.SEGMENTATION if topic not in _NAVIGATION]
        self._publish = self.outlet([topics.SIGHTING, *shown])
        self._navigate = self.outlet(_NAVIGATION)

    def begin(self) -> None:
        """Listen."""
        self._catch_up = self.inlet(topics.ODOMETRY, read_base, self._move, THEIRS)
        self.follow(topics.FRAME, read_frame, self._segment)

    def check(self, report: Report) -> None:
        """Tell of the odometry and the models."""
        super().check(report)
        self._stage.check(report)

    def _move(self, bases: list[Base]) -> None:
        for base in bases:
            self._stage.odometry.add(*base)
        self._stage.odometry.forget(bases[-1].stamp - _ODOMETRY_KEPT)

    def _segment(self, frame: Frame) -> None:
        stage = self._stage
        stage.odometry.required = self.setting("require_odometry")
        stage.tracker.confirmed = self.setting("confidence")
        stage.blind_zone.hold_seconds = self.setting("hold_seconds")
        self._catch_up()
        if sighting := stage(frame):
            # Until there has been time to find somebody, an empty cloud would let the robot drive.
            if stage.settled:
                self._navigate(sighting)
            self._publish(sighting)
        if stage.model is None:
            self.get_logger().warning(explain_missing(frame.rig.profile, True, False), once=True)


def main() -> int:
    """Run the node."""
    return run(lambda: [SegmentationNode()])
