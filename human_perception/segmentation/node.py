"""The `segmentation` node."""

from functools import partial
from itertools import chain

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
from ultrasonic_core.odometry import KEPT, Base
from ultrasonic_core.parameters import Parameter
from ultrasonic_core.strays import base_strays

_PARAMETERS = {
    "model": Parameter("", "A model folder or a shipped method, for the masks."),
    "detector": Parameter("", "A model folder or a shipped method, for finding people."),
    "require_odometry": Parameter(False, "Report nobody before the first odometry.", live=True),
    "confidence": Parameter(
        CONFIRMED, "The evidence at which a person is first reported.", (0.3, 0.9), live=True
    ),
    "hold_seconds": Parameter(
        HOLD_SECONDS, "The longest that people_cloud keeps who is too near.", (0, 3600), live=True
    ),
}


class SegmentationNode(StageNode):
    """Turns frames into people and their masks."""

    def __init__(self) -> None:
        super().__init__("segmentation", _PARAMETERS)

    def build(self) -> None:
        """Load the models."""
        self._stage = Segmenter(self.path_setting("model"), detector=self.path_setting("detector"))
        self._publish = self.outlet(
            [topics.PEOPLE, topics.SIGHTING, topics.MASK, topics.OVERLAY, topics.MARKERS]
        )
        self._explained = False
        self._mark = self.outlet([topics.PEOPLE_CLOUD])
        self._clear = self.outlet([topics.CLEARING_CLOUD])

    def begin(self) -> None:
        """Listen."""
        # A resting robot may tell its pose seldom, and holding one back would make it stale.
        self._strays = base_strays(partial(self.drop, topics.ODOMETRY), KEPT)
        self._ask_for_images = self.demand(topics.CAMERA_INFO)
        self._ask_for_images(self._stage.reads_image)
        self._catch_up = self.inlet(topics.ODOMETRY, read_base, self._move, THEIRS, wakes=False)
        self.follow(topics.FRAME, read_frame, self._segment)

    def check(self, report: Report) -> None:
        """Tell of the odometry and the models."""
        super().check(report)
        self._stage.check(report)

    def _move(self, bases: list[Base]) -> None:
        for base in chain.from_iterable(map(self._strays, bases)):
            self._stage.odometry.add(*base)
            self._stage.odometry.forget(base.stamp - KEPT)

    def _segment(self, frame: Frame) -> None:
        stage = self._stage
        stage.odometry.required = self.setting("require_odometry")
        stage.tracker.confirmed = self.setting("confidence")
        stage.blind_zone.hold_seconds = self.setting("hold_seconds")
        stage.mask_wanted = self._publish.wanted(topics.MASK, topics.OVERLAY)
        stage.cloud_wanted = self._mark.wanted()
        self._ask_for_images(stage.reads_image or self._publish.wanted(topics.OVERLAY))
        self._catch_up()
        if sighting := stage(frame):
            # Until there has been time to find somebody, an empty cloud would let the robot drive.
            if stage.settled:
                if stage.cloud_wanted:
                    self._mark(sighting)
                self._clear(sighting)
            self._publish(sighting)
        if not (stage.model or self._explained):
            self._explained = True
            self.get_logger().warning(explain_missing(frame.rig.profile, True, False))


def main() -> int:
    """Run the node."""
    return run(lambda: [SegmentationNode()])
