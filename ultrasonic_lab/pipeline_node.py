"""The `pipeline` executable: every node in one process."""

from collections.abc import Iterator

from human_perception.action.node import ActionNode
from human_perception.segmentation.node import SegmentationNode
from ultrasonic_beamformer.node import BeamformerNode
from ultrasonic_core.errors import InputError
from ultrasonic_core.node import StageNode, run
from ultrasonic_driver.node import DriverNode


def _nodes() -> Iterator[StageNode]:
    yield (pipeline := StageNode("pipeline"))
    source = pipeline.setting("source", "driver", "driver, simulator, or none to listen on `echo`.")
    if source == "driver":
        yield DriverNode()
    elif source == "simulator":
        from ultrasonic_sim.node import SimulatorNode  # Numba is large, and a robot does without

        yield SimulatorNode()
    elif source != "none":
        raise InputError(f"parameter source: expected driver, simulator or none, not {source!r}")
    yield from (BeamformerNode(), SegmentationNode(), ActionNode())


def main() -> int:
    """Run the nodes."""
    return run(_nodes)
