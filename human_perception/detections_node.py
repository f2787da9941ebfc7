"""The `detections` node."""

from ultrasonic_core.executable import run
from ultrasonic_core.messages.custom import read_sighting
from ultrasonic_core.messages.topics import DETECTIONS, SIGHTING
from ultrasonic_core.node import StageNode


class DetectionsNode(StageNode):
    """Publishes the people again, as `vision_msgs/Detection3DArray`."""

    def __init__(self) -> None:
        super().__init__("detections", {})

    def build(self) -> None:
        """Open the outlet."""
        self._publish = self.outlet([DETECTIONS])

    def begin(self) -> None:
        """Listen."""
        self.follow(SIGHTING, read_sighting, self._publish)


def main() -> int:
    """Run the node."""
    return run(lambda: [DetectionsNode()])
