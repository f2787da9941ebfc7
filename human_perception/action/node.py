"""The `action` node."""

from human_perception.action.recogniser import Recogniser
from human_perception.model import explain_missing
from ultrasonic_core.messages.custom import read_sighting
from ultrasonic_core.messages.topics import ACTIONS, SIGHTING
from ultrasonic_core.node import StageNode, run
from ultrasonic_core.people import Sighting


class ActionNode(StageNode):
    """Labels the people that `segmentation` tracks."""

    def __init__(self) -> None:
        super().__init__("action")
        self._stage = Recogniser(self.path_setting("model", "A model folder or a shipped method."))
        self._publish = self.outlet([ACTIONS])
        self.inlet(SIGHTING, read_sighting, self._recognise)

    def _recognise(self, sighting: Sighting) -> None:
        if activity := self._stage(sighting):
            self._publish(activity)
        else:
            profile = sighting.frame.rig.profile
            self.get_logger().warning(explain_missing(profile, False, True), once=True)


def main() -> int:
    """Run the node."""
    return run(lambda: [ActionNode()])
