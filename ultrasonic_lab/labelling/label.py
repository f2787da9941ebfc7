"""Write a recording again, with its truth."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from human_perception.cloud import CloudMemory
from ultrasonic_core.bag_writer import BagWriter
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.messages import topics
from ultrasonic_core.odometry import Base, Odometry
from ultrasonic_core.people import LABELS, UNKNOWN, Action, Person, Sighting, Truth
from ultrasonic_core.ping import Ping
from ultrasonic_lab.labelling.camera import Camera
from ultrasonic_lab.labelling.notes import NOBODY, Note, action_at, check_used
from ultrasonic_lab.labelling.pictures import Shot
from ultrasonic_lab.labelling.placing import Placer
from ultrasonic_lab.stages import Models

_EVERY, _NEAR = 180_000_000, 26_000_000
"""Nanoseconds between labelled pings, and from one to its picture."""

Seen = tuple[np.ndarray | None, list[Person]]
"""A mask, if there is a camera, and the people."""


@dataclass(frozen=True)
class Evidence:
    """What tells the truth: `shots` of a `camera`, `notes` that count from `start`, or both."""

    camera: Camera | None
    shots: Iterator[Shot]
    notes: list[Note]
    start: int


def label(pings: Iterable[Ping], odometry: Odometry, evidence: Evidence, out: Path) -> Counter[str]:
    """Write the bag, and count the pings, those with truth, and the people by action."""
    pipeline, counts = Models().pipeline(odometry), Counter[str]()
    pipeline.segmenter.mask_wanted = False
    witness, last = (_Film if evidence.camera else _Diary)(evidence), -_EVERY
    ids = set() if evidence.camera else {max((note.person for note in evidence.notes), default=0)}
    with BagWriter(out) as bag:
        for ping in pings:
            counts["pings"] += 1
            base, t = odometry.pose(ping.stamp), (ping.stamp - evidence.start) * 1e-9
            if base and odometry.known(ping.stamp):
                bag.write([topics.ODOMETRY], Base(ping.stamp, base, odometry.frame_id), ping.stamp)
            bag.write([topics.ECHO], ping, ping.stamp)
            sighting = pipeline.segmenter(pipeline.beamformer(ping))
            if not (
                base and sighting and (seen := witness(sighting, t, ping.stamp - last > _EVERY))
            ):
                continue
            (mask, people), last = seen, ping.stamp
            names = [
                action_at(evidence.notes, t, p.id if evidence.camera else None) for p in people
            ]
            scores = [np.array([name == each for each in LABELS], np.float32) for name in names]
            actions = tuple(Action(p.id, each) for p, each in zip(people, scores, strict=True))
            stamped = ping.rig, ping.stamp, ping.sequence
            truth = Truth(*stamped, actions, tuple(people), mask, base, frame_id=odometry.frame_id)
            bag.write(topics.TRUTH, truth, ping.stamp)
            counts.update(["labelled pings", *(name for name in names if name in LABELS)])
            ids |= {person.id for person in people if person.mask_value and evidence.camera}
    check_used(evidence.notes, t, ids)
    return counts


class _Film:
    """Takes the people from the picture that is nearest in time."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._memory = evidence, CloudMemory()
        self._shot = next(evidence.shots, None)
        self._placer: Placer | None = None

    def __call__(self, sighting: Sighting, t: float, due: bool) -> Seen | None:
        self._memory.add(sighting.frame, sighting.sensor)
        while self._shot and self._shot.stamp < sighting.stamp - _NEAR:
            self._shot = next(self._evidence.shots, None)
        if not (due and self._shot and self._shot.stamp < sighting.stamp + _NEAR):
            return None
        assert self._evidence.camera
        self._placer = self._placer or Placer(self._evidence.camera, sighting.frame.rig)
        cloud = self._memory.cloud()
        mask, people = self._placer(t, self._shot.masks(), cloud)
        # Whoever is tracked where the camera tells nothing is neither right nor wrong.
        for tracked in sighting.people:
            pixel = IMAGE_GRID.project(cloud.eye.from_parent(tracked.position)).round().astype(int)
            column, row = pixel.clip(0, np.array(mask.shape[::-1]) - 1)
            unseen = column != pixel[0] or mask[row, column] == UNKNOWN
            if unseen and all(np.linalg.norm(p.position - tracked.position) > 0.6 for p in people):
                people.append(replace(tracked, id=2**30 + tracked.id, mask_value=0, confidence=0.0))
        return mask, people


class _Diary:
    """Takes the one person of the notes to be where the shipped detector last had somebody."""

    def __init__(self, evidence: Evidence) -> None:
        self._notes = evidence.notes
        self._person: Person | None = None

    def __call__(self, sighting: Sighting, t: float, due: bool) -> Seen | None:
        self._person = max(sighting.people, key=lambda p: p.confidence, default=self._person)
        if not (due and (action := action_at(self._notes, t))):
            return None
        ahead = sighting.sensor.to_parent(
            np.array([np.mean(sighting.frame.rig.profile.range), 0, 0])
        )
        person = self._person or Person(1, 1, ahead, np.zeros(3), np.zeros((3, 3)), 1.7, 1.0)
        return None, [replace(person, id=1, mask_value=1, confidence=1.0)] * (action != NOBODY)
