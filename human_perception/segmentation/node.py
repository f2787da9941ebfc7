"""The `segmentation` node."""

from typing import Any

from human_perception.model import explain_missing
from human_perception.segmentation.segmenter import Segmenter
from ultrasonic_core.frame import Frame
from ultrasonic_core.messages.custom import read_frame
from ultrasonic_core.messages.standard import read_pose, stamp_of
from ultrasonic_core.messages.topics import FRAME, ODOMETRY, SEGMENTATION, SIGHTING
from ultrasonic_core.node import StageNode, run
from ultrasonic_core.pose import Pose

_ODOMETRY_KEPT = 5 * 10**9


def _read_odometry(message: Any) -> tuple[int, Pose]:
    return stamp_of(message), read_pose(message.pose.pose)


class SegmentationNode(StageNode):
    """Turns frames into people and their masks."""

    def __init__(self) -> None:
        super().__init__("segmentation")
        self._stage = Segmenter(
            self.path_setting("model", "A model folder or a shipped method, for the masks."),
            detector=self.path_setting("detector", "A model folder, for finding people."),
        )
        self._publish = self.outlet([*SEGMENTATION, SIGHTING])
        self.inlet(ODOMETRY, _read_odometry, self._move, ours=False)
        self.inlet(FRAME, read_frame, self._segment)
        self._heard = False
        self.diagnose(self._problem)

    def _problem(self) -> str | None:
        heard, self._heard = self._heard, False
        problem = self._stage.problem if heard else "no pings arrive"
        return problem and f"No people are reported: {problem}."

    def _move(self, stamped: tuple[int, Pose]) -> None:
        self._stage.odometry.add(*stamped)
        self._stage.odometry.forget(stamped[0] - _ODOMETRY_KEPT)

    def _segment(self, frame: Frame) -> None:
        self._heard = True
        if sighting := self._stage(frame):
            self._publish(sighting)
        if self._stage.model is None:
            self.get_logger().warning(explain_missing(frame.rig.profile, True, False), once=True)


def main() -> int:
    """Run the node."""
    return run(lambda: [SegmentationNode()])
