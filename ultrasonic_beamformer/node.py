"""The `beamformer` node."""

import time
from pathlib import Path
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger

from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_beamformer.sound_image import reference_map
from ultrasonic_core.errors import InputError
from ultrasonic_core.executable import run
from ultrasonic_core.health import Report
from ultrasonic_core.messages.custom import read_ping
from ultrasonic_core.messages.topics import (
    BEAMFORMER,
    CAMERA_INFO,
    ECHO,
    FRAME,
    POINTS,
    SCAN,
    SOUND_IMAGE,
)
from ultrasonic_core.messages.transforms import sensor_links
from ultrasonic_core.node import StageNode
from ultrasonic_core.parameters import Parameter
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_core.pose import BASE_LINK

_PARAMETERS = {
    "reference": Parameter("", "A bag of the empty room, for the sound image."),
    "reference_seconds": Parameter(0.0, "Or take that from this long at the start.", (0, 60)),
    "reference_folder": Parameter(
        "~/.ros/ultrasonic", "Where capture_reference saves its bags.", live=True
    ),
    "open_space": Parameter(
        False, "Take it for an empty room, not for a cover, when no echo comes back.", live=True
    ),
    "base_frame": Parameter(BASE_LINK, "The robot's frame, whose origin is on the floor."),
    "publish_tf": Parameter(True, "Put the pings' mount, and the optical frame, on /tf_static."),
}
_CAPTURED_PINGS = 20


class BeamformerNode(StageNode):
    """Turns echoes into frames, sound images, points and scans."""

    def __init__(self) -> None:
        super().__init__("beamformer", _PARAMETERS)
        self._capture: tuple[list[Ping], Future] | None = None
        # A group of its own lets pings be taken in while the call waits for them.
        group = MutuallyExclusiveCallbackGroup()
        self.create_service(Trigger, "capture_reference", self._on_capture, callback_group=group)

    def build(self) -> None:
        """Make the stage."""
        reference = None
        if bag := self.path_setting("reference"):
            from ultrasonic_core.bag import Bag  # slow to import, and seldom needed

            reference = reference_map(Bag(bag).pings())
        self._stage = Beamformer(reference, self.setting("reference_seconds"))
        self._pass_on, self._publish = self.outlet([FRAME]), self.outlet(BEAMFORMER)
        self._broadcast = self.broadcaster(static=True) if self.setting("publish_tf") else None
        self._shown: Rig | None = None

    def begin(self) -> None:
        """Listen."""
        self.follow(ECHO, read_ping, self._work)
        self.on_deactivating(self._end_capture)

    def check(self, report: Report) -> None:
        """Tell of the sensor."""
        super().check(report)
        if report.errors:
            self._end_capture()
        else:
            self._stage.check(report)

    def _work(self, ping: Ping) -> None:
        self._stage.open_space = self.setting("open_space")
        self._stage.image_wanted = self._publish.wanted(SOUND_IMAGE, CAMERA_INFO)
        self._stage.points_wanted = self._publish.wanted(POINTS, SCAN)
        self._pass_on(frame := self._stage(ping))
        if not frame.fault:
            self._publish(frame)
        if self._broadcast and ping.rig != self._shown:
            self._broadcast(ping.stamp, sensor_links(ping.rig, self.setting("base_frame")))
        self._shown = ping.rig
        if self._capture:
            self._capture[0].extend([] if frame.fault else [ping])
            if frame.fault or len(self._capture[0]) == _CAPTURED_PINGS:
                self._end_capture()

    def _end_capture(self) -> None:
        if self._capture:
            self._capture[1].set_result(None)
        self._capture = None

    async def _on_capture(self, request: Any, response: Any) -> Any:
        pings: list[Ping] = []
        if self.state == "active":
            self._capture = pings, Future(executor=self.executor)
            await self._capture[1]
        try:
            if len(pings) < _CAPTURED_PINGS:
                raise InputError("no usable pings arrive")
            reference, response.message = reference_map(pings), str(self._save(pings))
        except (InputError, OSError) as error:
            response.message = str(error)
        else:
            self._stage.reference, response.success = reference, True
        return response

    def _save(self, pings: list[Ping]) -> Path:
        from ultrasonic_core.bag_writer import BagWriter

        name = (
            f"reference-{pings[0].rig.frame_id.replace('/', '-')}-{time.strftime('%Y%m%d-%H%M%S')}"
        )
        path = (self.path_setting("reference_folder") or Path()).resolve() / name
        if path.exists():
            raise InputError(f"{path} already exists and is never overwritten")
        with BagWriter(path) as bag:
            for ping in pings:
                bag.write([ECHO], ping, ping.stamp)
        return path


def main() -> int:
    """Run the node."""
    return run(lambda: [BeamformerNode()])
