"""The three stages after the driver, as one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from human_perception.action.recogniser import Recogniser
from human_perception.segmentation.segmenter import Segmenter
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_beamformer.sound_image import ReferenceMap
from ultrasonic_core.frame import Frame
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.people import Activity, Sighting
from ultrasonic_core.ping import Ping


@dataclass(frozen=True)
class Pipeline:
    """What the nodes `beamformer`, `segmentation` and `action` do."""

    beamformer: Beamformer = field(default_factory=Beamformer)
    segmenter: Segmenter = field(default_factory=Segmenter)
    recogniser: Recogniser = field(default_factory=Recogniser)

    def __call__(self, ping: Ping) -> tuple[Frame, Sighting | None, Activity | None]:
        """Process one ping."""
        frame = self.beamformer(ping)
        sighting = self.segmenter(frame)
        return frame, sighting, self.recogniser(sighting) if sighting else None


@dataclass(frozen=True)
class Models:
    """A model for each task; `None` is the shipped one."""

    detection: Path | None = None
    segmentation: Path | None = None
    action: Path | None = None

    def pipeline(
        self, odometry: Odometry, reference: Callable[[], ReferenceMap | None] = lambda: None
    ) -> Pipeline:
        """Return stages that make only masks, tracks and actions."""
        segmenter = Segmenter(self.segmentation, odometry, self.detection)
        beamformer = Beamformer(reference() if segmenter.reads_image else None)
        beamformer.image_wanted = segmenter.reads_image
        beamformer.points_wanted = segmenter.cloud_wanted = False
        return Pipeline(beamformer, segmenter, Recogniser(self.action))
