"""The three stages after the driver, as one."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from human_perception.action.recogniser import Recogniser
from human_perception.segmentation.segmenter import Segmenter
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_beamformer.sound_image import ReferenceMap
from ultrasonic_core.frame import Frame
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.people import Activity, Sighting
from ultrasonic_core.ping import Ping

_RUN = 20


@dataclass(frozen=True)
class Pipeline:
    """What the nodes `beamformer`, `segmentation` and `action` do."""

    beamformer: Beamformer = field(default_factory=Beamformer)
    segmenter: Segmenter = field(default_factory=Segmenter)
    recogniser: Recogniser = field(default_factory=Recogniser)

    def __call__(self, ping: Ping) -> tuple[Frame, Sighting | None, Activity | None]:
        """Process one ping."""
        return next(self.over([ping]))[1:]

    def over(
        self, pings: Iterable[Ping]
    ) -> Iterator[tuple[Ping, Frame, Sighting | None, Activity | None]]:
        """Process a recording, and yield each ping with its results.

        A stage takes a run of pings at a time, and so stays in the processor's cache. A run lies
        within one second, so its odometry is still kept when its results come.
        """
        runs = groupby(enumerate(pings), lambda each: (each[0] // _RUN, each[1].stamp // 10**9))
        for _, numbered in runs:
            run = [ping for _, ping in numbered]
            frames = [*map(self.beamformer, run)]
            sightings = [*map(self.segmenter, frames)]
            activities = [self.recogniser(each) if each else None for each in sightings]
            yield from zip(run, frames, sightings, activities, strict=True)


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
