"""The `beamformer` node."""

from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_beamformer.sound_image import reference_map
from ultrasonic_core.messages.custom import read_ping
from ultrasonic_core.messages.topics import BEAMFORMER, ECHO, FRAME
from ultrasonic_core.node import StageNode, run


class BeamformerNode(StageNode):
    """Turns echoes into frames, sound images, points and scans."""

    def __init__(self) -> None:
        super().__init__("beamformer")
        bag = self.path_setting("reference", "A bag of the empty room, for the sound image.")
        seconds = self.setting(
            "reference_seconds", 0.0, "Or take the reference from this long at the start."
        )
        reference = None
        if bag:
            from ultrasonic_core.bag import read_pings  # slow to import, and seldom needed

            reference = reference_map(read_pings(bag))
        stage, publish = Beamformer(reference, seconds), self.outlet([FRAME, *BEAMFORMER])
        self.inlet(ECHO, read_ping, lambda ping: publish(stage(ping)))


def main() -> int:
    """Run the node."""
    return run(lambda: [BeamformerNode()])
