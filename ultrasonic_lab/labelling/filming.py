"""Find a recording's camera: its pictures, its lens and its place."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ultrasonic_core.bag import Bag
from ultrasonic_core.errors import InputError
from ultrasonic_core.messages.topics import STATIC_TF
from ultrasonic_core.messages.transforms import OPTICAL, pose_in, read_links, sensor_links
from ultrasonic_core.ping import Rig
from ultrasonic_core.pose import BASE_LINK, Pose, mount_pose
from ultrasonic_lab.labelling.camera import GRID_LENS, Camera, Lens, read_lens
from ultrasonic_lab.labelling.pictures import (
    COMPRESSED,
    RAW,
    Shot,
    folder_shots,
    numbered,
    topic_shots,
)

_INFO = "sensor_msgs/CameraInfo"


@dataclass(frozen=True)
class Filming:
    """The options of `ultrasonic label` that tell of the camera."""

    images: str | None
    masks: str | None
    weights: Path | None
    fps: float | None
    camera_info: Path | None
    camera_pose: tuple[float, ...] | None

    def open(self, bag: Bag | None, rig: Rig, start: int) -> tuple[Camera, Iterator[Shot]]:
        """Return the camera and its shots. Files count their time from `start`."""
        if rig.profile.channels == 1:
            raise InputError("one microphone gives no direction, so it takes --actions alone")
        lens = read_lens(self.camera_info) if self.camera_info else None
        if self.masks and Path(self.masks).is_dir():
            optical = self._stated() or sensor_links(rig, BASE_LINK)[1].pose
            return Camera(lens or GRID_LENS, optical), folder_shots(
                Path(self.masks), start, self.fps
            )
        topic, pictures = (
            self.images or self.masks or "",
            bag.topics(RAW, COMPRESSED) if bag else [],
        )
        if not bag or topic not in pictures:
            raise InputError(
                f"{topic}: no such folder or topic; there are {', '.join(pictures) or 'no images'}"
            )
        # A camera's info lies beside its images, or above them if they are compressed.
        beside = [f"{parent}/camera_info".replace("//", "/") for parent in Path(topic).parents]
        names = [name for name in beside if name in bag.topics(_INFO)]
        info = next(bag.messages(names[0], _INFO), None) if names else None
        if not (lens := lens or (info and Lens.of(info, "rect" in topic))):
            raise InputError(f"the bag has no {beside[0]}; give --camera-info FILE")
        camera = Camera(
            lens, self._stated() or _from_tf(bag, rig, info.header.frame_id if info else "")
        )
        if not self.images:
            return camera, topic_shots(bag, topic, numbered)
        from ultrasonic_lab.training.mask_r_cnn import MaskRCnn

        return camera, topic_shots(bag, topic, MaskRCnn(self.weights))

    def _stated(self) -> Pose | None:
        if not self.camera_pose:
            return None
        x, y, z, yaw, pitch = self.camera_pose
        turn = mount_pose(height=0, yaw=yaw, pitch=pitch).orientation
        return Pose((x, y, z), turn) @ Pose(orientation=OPTICAL)


def _from_tf(bag: Bag, rig: Rig, frame: str) -> Pose:
    links = sensor_links(rig, BASE_LINK)
    links += [
        link for each in bag.messages(STATIC_TF.name, STATIC_TF.type) for link in read_links(each)
    ]
    if not (optical := pose_in(rig.frame_id, frame, links)):
        raise InputError(
            f"/tf_static does not place the camera's frame {frame!r}; give --camera-pose"
        )
    return optical
