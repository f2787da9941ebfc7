"""The `driver` node."""

from ultrasonic_core.errors import InputError
from ultrasonic_core.node import run
from ultrasonic_core.ping import Rig
from ultrasonic_core.playback_node import PlaybackNode
from ultrasonic_core.pose import MOUNT_SETTINGS, mount_pose
from ultrasonic_core.profile import SOUND_SPEED, load_profile
from ultrasonic_driver.audio_file import AudioFile
from ultrasonic_driver.driver import find_pings


class DriverNode(PlaybackNode):
    """Publishes the pings in an audio file."""

    def __init__(self) -> None:
        super().__init__("driver")
        path = self.path_setting("file", "The recording to play.")
        profile = load_profile(self.setting("sensor", "array62k", "A profile's name or file."))
        mount = {
            name: self.setting(name, s.default, s.meaning) for name, s in MOUNT_SETTINGS.items()
        }
        sound_speed = self.setting("sound_speed", SOUND_SPEED, "In m/s.")
        frame_id = self.setting("frame_id", "ultrasonic", "The sensor's frame.")
        if path is None:
            raise InputError("parameter file: give a recording, as in --ros-args -p file:=room.wav")
        source, rig = (
            AudioFile(path, profile),
            Rig(profile, mount_pose(**mount), sound_speed, frame_id),
        )
        self.play(lambda: find_pings(source, rig))


def main() -> int:
    """Run the node."""
    return run(lambda: [DriverNode()])
