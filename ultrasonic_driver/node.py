"""The `driver` node."""

import time
from dataclasses import replace
from pathlib import Path

from ultrasonic_core.bag_files import is_bag
from ultrasonic_core.errors import InputError
from ultrasonic_core.executable import run
from ultrasonic_core.health import Report
from ultrasonic_core.messages.topics import ECHO, STATIC_TF, TEMPERATURE
from ultrasonic_core.messages.transforms import Link, pose_in, read_links
from ultrasonic_core.node import LATCHED, THEIRS
from ultrasonic_core.parameters import Parameter
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_core.playback_node import PLAYBACK, PlaybackNode
from ultrasonic_core.pose import MOUNT_SETTINGS, ODOM, ORIGIN, mount_pose
from ultrasonic_core.profile import SOUND_SPEED, SOUND_SPEED_LIMITS, load_profile
from ultrasonic_driver.audio_file import AudioFile
from ultrasonic_driver.devices import FORMS, open_device
from ultrasonic_driver.driver import Driver
from ultrasonic_driver.listener_thread import ListenerThread
from ultrasonic_driver.live import LiveSensor
from ultrasonic_driver.sound_card import Wiring
from ultrasonic_driver.thermometer import Thermometer

_PARAMETERS = {
    "device": Parameter("", f"A live sensor: {FORMS}."),
    "inputs": Parameter("", "A sound card's socket of each microphone, counted from 1."),
    "output": Parameter(1.0, "Its socket of the emitter; 0 to record only.", (0, 64)),
    "level": Parameter(Wiring.level, "The pulse's peak, as a share of full scale.", (0, 1)),
    "file": Parameter("", "Or an audio file or a bag to play."),
    "echo_topic": Parameter("", "Which of a bag's sensors to play, if it has several."),
    "odom_topic": Parameter("", "Which of a bag's odometries to play, if it has several."),
    **PLAYBACK,
    **{
        name: Parameter(each.default, f"The mount: {each.meaning}.", (each.low, each.high))
        for name, each in MOUNT_SETTINGS.items()
    },
    "mount_from_tf": Parameter(False, "Take the mount from /tf_static, as a URDF gives it."),
    "stands_still": Parameter(False, "There is no odometry, so put the base at odom on TF."),
    "sound_speed": Parameter(
        SOUND_SPEED, "In m/s, until a temperature arrives.", SOUND_SPEED_LIMITS, live=True
    ),
}


class DriverNode(PlaybackNode):
    """Publishes the pings of a live sensor, an audio file or a bag."""

    def __init__(self) -> None:
        super().__init__("driver", _PARAMETERS)

    def build(self) -> None:
        """Open the source."""
        self._driver: Driver | LiveSensor | None = None
        self._thermometer, self._links = Thermometer(), list[Link]()
        self._mount = mount_pose(**{name: self.setting(name) for name in MOUNT_SETTINGS})
        self._placed = not self.setting("mount_from_tf")
        path, device = self.path_setting("file"), self.setting("device")
        if bool(path) == bool(device):
            raise InputError("parameter file or device: give one, as in -p file:=room.wav")
        if not self._placed:
            self._refuse([*MOUNT_SETTINGS], "with mount_from_tf, the URDF states the mount")
        if self.setting("stands_still"):
            self._pin()
        if path and is_bag(path):
            self._load_bag(path)
            return
        profile = load_profile(self.setting("sensor"))
        rig = Rig(profile, self._mount, self.setting("sound_speed"), self.setting("frame_id"))
        if path:
            self._driver = driver = Driver(AudioFile(path, profile), rig)
            self.load(lambda: (iter(driver), ()), with_odometry=False)
        else:
            wiring = Wiring(
                self.setting("inputs"), round(self.setting("output")), self.setting("level")
            )
            self._driver = open_device(device, rig, wiring)
            self._publish_echo, self._shift = self.outlet([ECHO]), 0

    def begin(self) -> None:
        """Start the source, and listen for the air's temperature and the mount."""
        if isinstance(self._driver, LiveSensor):
            guard = self.create_guard_condition(self._pass_on)
            self.on_deactivating(lambda: self.destroy_guard_condition(guard))
            self._listener = ListenerThread(self._driver, guard.trigger)
            self.on_deactivating(self._listener.close)
        else:
            super().begin()
        if self._driver:
            self.inlet(TEMPERATURE, self._thermometer.read, lambda _: None, THEIRS)
        if self.setting("mount_from_tf"):
            self.inlet(STATIC_TF, read_links, self._place, LATCHED)

    def publish(self, ping: Ping) -> None:
        """Publish a ping, once it is known where the sensor is."""
        if self._driver:
            speed = self._thermometer.sound_speed or self.setting("sound_speed")
            self._driver.cutter.sound_speed = speed
            ping = replace(ping, rig=replace(ping.rig, mount=self._mount))
        if self._placed:
            super().publish(ping)

    def check(self, report: Report) -> None:
        """Say why there are no pings."""
        silent = self.meter.silent(time.monotonic())
        if not self._placed:
            frames = self.setting("base_frame"), self.setting("frame_id")
            report.errors.append("/tf_static does not join {} and {}".format(*frames))
        elif silent and not self.playing:
            report.errors.append(f"waiting for subscribers of {self.setting('wait_for')}")
        elif self._driver:
            self._driver.check(report, silent)
            self._thermometer.check(report)
        elif silent:
            report.errors.append("the bag has no pings here")

    def _pass_on(self) -> None:
        for ping in self._listener.take():
            self._shift = self.get_clock().now().nanoseconds - time.monotonic_ns()
            self.publish(ping)

    def _load_bag(self, path: Path) -> None:
        from ultrasonic_core.bag import Bag  # slow to import, and a live sensor does without

        own = [*MOUNT_SETTINGS, "mount_from_tf", "sound_speed", "sensor"]
        self._refuse(own, "a bag brings its own sensor and mount")
        bag = Bag(path, self.setting("echo_topic"), self.setting("odom_topic"))
        self.load(lambda: (bag.pings(), bag.bases()), drives := any(bag.bases()))
        if not drives:
            self._pin()

    def _pin(self) -> None:
        self.broadcaster(static=True)(0, [Link(ODOM, self.setting("base_frame"), ORIGIN)])

    def _refuse(self, names: list[str], reason: str) -> None:
        for name in names:
            if self.setting(name) != self.parameters[name].default:
                raise InputError(f"parameter {name}: {reason}")

    def _place(self, messages: list[list[Link]]) -> None:
        self._links += [link for links in messages for link in links]
        if mount := pose_in(self.setting("base_frame"), self.setting("frame_id"), self._links):
            self._mount, self._placed = mount, True


def main() -> int:
    """Run the node."""
    return run(lambda: [DriverNode()])
