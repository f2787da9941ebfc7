"""The `simulator` node."""

from collections.abc import Iterator
from dataclasses import replace

from ultrasonic_core.documents import check_document, read_document
from ultrasonic_core.executable import run
from ultrasonic_core.messages.topics import TRUTH
from ultrasonic_core.odometry import Base
from ultrasonic_core.parameters import Parameter
from ultrasonic_core.ping import Ping
from ultrasonic_core.playback_node import PLAYBACK, PlaybackNode
from ultrasonic_core.profile import load_profile
from ultrasonic_sim.demo_scene import demo_scene
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.scene import MAX_SECONDS, Scene
from ultrasonic_sim.simulator import Simulator

_PARAMETERS = PLAYBACK | {
    "scene": Parameter("", "A scene file; empty for the demo."),
    "motions": Parameter("", "The motion library that holds the scene's clips."),
    "seconds": Parameter(0.0, "How much of the scene to play; 0 for all.", (0, MAX_SECONDS)),
}


class SimulatorNode(PlaybackNode):
    """Stands in for the driver and the robot, and publishes the truth."""

    def __init__(self) -> None:
        super().__init__("simulator", _PARAMETERS)

    def build(self) -> None:
        """Set the scene."""
        profile = load_profile(self.setting("sensor"))
        file, motions = self.path_setting("scene"), self.path_setting("motions")
        scene = read_document(Scene, file) if file else demo_scene(profile)
        seconds = self.setting("seconds") or scene.seconds
        scene = check_document(Scene, dict(scene) | {"seconds": seconds}, "the parameters")
        self._simulator = Simulator(scene, profile, MotionLibrary(motions) if motions else None)
        self._rig = replace(self._simulator.rig, frame_id=self.setting("frame_id"))
        # Compiling the kernels now keeps the first pings on time.
        self._simulator.truth(0)
        self._publish_truth = self.outlet(TRUTH)
        self.load(lambda: (self._simulator.pings(), self._odometry()), with_odometry=True)

    def publish(self, ping: Ping) -> None:
        """Publish the truth, then the ping."""
        if self._publish_truth.wanted():
            truth = self._simulator.truth(ping.sequence)
            self._publish_truth(self.restamp(replace(truth, rig=self._rig)))
        super().publish(replace(ping, rig=self._rig))

    def _odometry(self) -> Iterator[Base]:
        simulator = self._simulator
        return (Base(simulator.stamp(i), simulator.odometry(i)) for i in range(simulator.count))


def main() -> int:
    """Run the node."""
    return run(lambda: [SimulatorNode()])
