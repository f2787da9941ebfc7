"""The `pipeline` executable: every node in one process."""

from collections.abc import Iterator

from human_perception.action.node import ActionNode
from human_perception.segmentation.node import SegmentationNode
from ultrasonic_beamformer.node import BeamformerNode
from ultrasonic_core.executable import run
from ultrasonic_core.health import Report
from ultrasonic_core.node import StageNode
from ultrasonic_core.parameters import Parameter
from ultrasonic_driver.node import DriverNode

_SOURCE = Parameter(
    "driver", "What publishes `echo` in this process.", choices=("driver", "simulator", "none")
)


class PipelineNode(StageNode):
    """Holds the choice of nodes."""

    def check(self, report: Report) -> None:
        """Leave the pings to the others."""
        report.values.clear()


def _nodes() -> Iterator[StageNode]:
    yield (pipeline := PipelineNode("pipeline", {"source": _SOURCE}))
    if pipeline.setting("source") == "driver":
        yield DriverNode()
    elif pipeline.setting("source") == "simulator":
        from ultrasonic_sim.node import SimulatorNode  # Numba is large, and a robot does without

        yield SimulatorNode()
    yield from (BeamformerNode(), SegmentationNode(), ActionNode())


def main() -> int:
    """Run the nodes."""
    return run(_nodes)
