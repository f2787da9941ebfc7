"""The `simulator` node."""

from ultrasonic_core.documents import check_document, read_document
from ultrasonic_core.messages.topics import TRUTH
from ultrasonic_core.node import run
from ultrasonic_core.ping import Ping
from ultrasonic_core.playback_node import PlaybackNode
from ultrasonic_core.profile import load_profile
from ultrasonic_sim.demo_scene import demo_scene
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.simulator import Simulator


class SimulatorNode(PlaybackNode):
    """Stands in for the driver and the robot, and publishes the truth."""

    def __init__(self) -> None:
        super().__init__("simulator")
        profile = load_profile(self.setting("sensor", "array62k", "A profile's name or file."))
        file = self.path_setting("scene", "A scene file; empty for the demo.")
        motions = self.path_setting("motions", "The motion library that holds the scene's clips.")
        scene = read_document(Scene, file) if file else demo_scene(profile)
        seconds = self.setting("seconds", scene.seconds, "How much of the scene to play.")
        scene = check_document(Scene, dict(scene) | {"seconds": seconds}, "the parameters")
        self._simulator = Simulator(scene, profile, MotionLibrary(motions) if motions else None)
        # Compiling the kernels now keeps the first pings on time.
        self._simulator.truth(0)
        self._publish_truth = self.outlet(TRUTH)
        self.play(self._simulator.pings)

    def publish(self, ping: Ping) -> None:
        """Publish the odometry and the truth, then the ping."""
        self._publish_truth(self.restamp(self._simulator.truth(ping.sequence)))
        super().publish(ping)


def main() -> int:
    """Run the node."""
    return run(lambda: [SimulatorNode()])
