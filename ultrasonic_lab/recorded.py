"""What is kept of a user's labelled recording, in the forms of the simulated recipes."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from human_perception.cloud import CloudMemory
from human_perception.model_card import Input
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_beamformer.sound_image import reference_map
from ultrasonic_core.bag import Bag
from ultrasonic_core.errors import InputError
from ultrasonic_core.frame import Frame
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import UNKNOWN, Truth
from ultrasonic_core.ping import follows
from ultrasonic_core.pose import Pose
from ultrasonic_core.truth_bag import read_truth
from ultrasonic_lab.cache import Cache, Examples
from ultrasonic_lab.manifest import Recording
from ultrasonic_lab.recipes import ECHO_SECONDS, MOMENTS, MOST_PEOPLE, echo_example, person_row

Heard = tuple[Frame, Pose, Truth | None]
"""A frame, the base's pose, and the truth if that ping has one."""
_ELSEWHERE = (-50, 0, 1, 0, 0, 1.7, 0, -1)
"""The row of somebody who is in a stretch of a recording, but not at this moment."""
_HOP_SECONDS = 0.5


def recorded_examples(
    recordings: list[Recording], input: Input, cache: Cache
) -> tuple[Iterator[Examples], str]:
    """Return the examples of whole recordings, and a name that changes when one of them does."""
    kind = input if input in ("points", "sound-image") else "ranges"
    recipes = [_Recorded(each, kind, _changed(each)) for each in recordings]
    parts = cache.streams(recipes, "reading")
    if not (first := next(parts, None)):
        raise InputError(f"{recordings[0].path} and its split have no labels that {input} can use")
    return chain([first], parts), repr(recipes)


def _changed(recording: Recording) -> list[tuple[int, int]]:
    bags = filter(None, (recording.path, recording.reference))
    files = (file for bag in bags for file in (bag, *sorted(bag.glob("*"))))
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]


@dataclass(frozen=True)
class _Recorded:
    recording: Recording
    input: Input
    changed: list[tuple[int, int]]

    def __call__(self) -> Iterator[Examples]:
        makers = {"points": _clouds, "sound-image": _images, "ranges": _echoes}
        return makers[self.input](self._heard())

    def _heard(self) -> Iterator[Heard]:
        bag, empty = Bag(self.recording.path), self.recording.reference
        odometry, images = bag.odometry(), self.input == "sound-image"
        beamformer = Beamformer(reference_map(Bag(empty).pings()) if empty and images else None)
        beamformer.image_wanted, beamformer.points_wanted = images, False
        truth_of = read_truth(bag, odometry)
        for ping in bag.pings():
            frame = beamformer(ping)
            if (base := odometry.pose(ping.stamp)) and not frame.fault:
                yield frame, base, truth_of(ping)


def _images(heard: Iterator[Heard]) -> Iterator[Examples]:
    for frame, _, truth in heard:
        if truth and truth.mask is not None and frame.image is not None:
            pair = np.rint(
                255 * np.array([frame.image, (truth.mask > 0) & (truth.mask != UNKNOWN)])
            )
            yield dict(
                zip(("inputs", "targets"), pair.astype(np.uint8)[:, None, None], strict=True)
            )


def _echoes(heard: Iterator[Heard]) -> Iterator[Examples]:
    """Yield the windows through which one action, or nobody, is noted."""
    window: deque[Heard] = deque()
    for each in heard:
        period = each[0].rig.profile.period
        if window and not follows(each[0], window[-1][0], 5):
            window.clear()
        window.append(each)
        if len(window) < round(ECHO_SECONDS / period):
            continue
        truths = [truth for _, _, truth in window if truth]
        labels = {tuple(action.index for _, action in truth.in_view()) for truth in truths}
        spanned = truths and truths[-1].stamp - truths[0].stamp > 0.75e9 * ECHO_SECONDS
        if spanned and len(labels) == 1 and -1 not in labels.pop():
            sequences = [truth.sequence for truth in truths]
            yield echo_example(
                [frame for frame, _, _ in window],
                lambda at, t=truths, s=sequences: t[min(bisect_left(s, at), len(t) - 1)],  # type: ignore[misc]
            )
        window = deque(islice(window, round(_HOP_SECONDS / period), None))


def _clouds(heard: Iterator[Heard]) -> Iterator[Examples]:
    stretch: list[Heard] = []
    for each in heard:
        if stretch and not follows(each[0], stretch[-1][0], 5):
            stretch = []
        stretch.append(each)
        count = round(MOMENTS[-1] / each[0].rig.profile.period)
        if each[0].sequence - stretch[0][0].sequence >= count - 1:
            yield from _cloud(stretch, count)
            stretch = []


def _cloud(stretch: list[Heard], count: int) -> Iterator[Examples]:
    """Yield a stretch as a scene that starts at the origin, if it has truth."""
    first, origin, memory = stretch[0][0], stretch[0][1].inverse, CloudMemory()
    counts, points, labelled = np.zeros(count, int), [], {}
    for frame, base, truth in stretch:
        if (index := frame.sequence - first.sequence) < count:
            points.append(memory.add(frame, origin @ base @ frame.rig.mount))
            counts[index] = len(points[-1])
            if truth and memory.seconds > 0.75 * MOMENTS[0]:
                labelled[index] = truth, memory.cloud().eye
    ids = sorted({person.id for truth, _ in labelled.values() for person in truth.people})
    if not labelled or len(ids) > 2 * MOST_PEOPLE:
        return
    moments = np.array([*labelled])[
        np.linspace(0, len(labelled) - 1, len(MOMENTS)).round().astype(int)
    ]
    people = np.full((len(moments), 2 * MOST_PEOPLE, 8), np.nan)
    masks = np.full((len(moments), IMAGE_GRID.height, IMAGE_GRID.width), UNKNOWN, np.uint8)
    people[:, : len(ids)] = _ELSEWHERE
    for rows, mask, (truth, _) in zip(
        people, masks, map(labelled.__getitem__, moments), strict=True
    ):
        values = np.append(0, np.full(255, UNKNOWN))
        for person, action in zip(truth.people, truth.actions, strict=True):
            rows[ids.index(person.id)] = person_row(person, action, origin.inverse)
            values[person.mask_value] = ids.index(person.id) + 1 if person.mask_value else 0
        if truth.mask is not None:
            mask[:] = values[truth.mask]
    eyes = [labelled[moment][1].position + labelled[moment][1].orientation for moment in moments]
    scene = {"counts": counts, "moments": moments, "eyes": eyes, "people": people, "masks": masks}
    columns = {name: np.array([value]) for name, value in scene.items()}
    yield columns | {"points": np.vstack(points).astype(np.float16)}
