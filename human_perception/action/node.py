"""The `action` node."""

from human_perception.action.recogniser import Recogniser
from human_perception.model import describe, explain_missing
from ultrasonic_core.executable import run
from ultrasonic_core.health import Report
from ultrasonic_core.messages.custom import read_sighting
from ultrasonic_core.messages.topics import ACTION_MARKERS, ACTIONS, SIGHTING
from ultrasonic_core.node import StageNode
from ultrasonic_core.parameters import Parameter
from ultrasonic_core.people import Sighting


class ActionNode(StageNode):
    """Labels the people that `segmentation` tracks."""

    def __init__(self) -> None:
        super().__init__("action", {"model": Parameter("", "A model folder or a shipped method.")})

    def build(self) -> None:
        """Load the model."""
        self._stage, self._explained = Recogniser(self.path_setting("model")), False
        self._publish, self._mark = self.outlet([ACTIONS]), self.outlet([ACTION_MARKERS])

    def begin(self) -> None:
        """Listen."""
        self.follow(SIGHTING, read_sighting, self._recognise)

    def check(self, report: Report) -> None:
        """Tell of the model."""
        super().check(report)
        report.values |= describe("action", self._stage.model)
        if not (report.errors or self._stage.model):
            report.warnings.append("no model fits this sensor")

    def _recognise(self, sighting: Sighting) -> None:
        self._stage.wanted = self._publish.wanted() or self._mark.wanted()
        if (activity := self._stage(sighting)) and self._stage.wanted:
            self._publish(activity)
            self._mark((sighting, activity))
        elif not (activity or self._explained):
            profile, self._explained = sighting.frame.rig.profile, True
            self.get_logger().warning(explain_missing(profile, False, True))


def main() -> int:
    """Run the node."""
    return run(lambda: [ActionNode()])
