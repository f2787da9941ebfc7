"""Examples for the networks that read points, made anew from cached clouds at every use."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from human_perception.action import points as action
from human_perception.cloud import SECONDS, Cloud
from human_perception.point_batch import PointBatch, batched
from human_perception.segmentation import silhouette
from human_perception.tracking import detector
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import LABELS, UNKNOWN, Person
from ultrasonic_core.pose import Pose
from ultrasonic_lab.cache import Examples
from ultrasonic_lab.training.pairs import Index, Pairs

_SHOWN, _LABEL = 6, 7
_NEAR, _FAR = 0.33, 0.5
"""A cell is a person's up to the first of these metres from them, and nobody's past the second."""
_CELLS = np.dstack([detector.CENTRES, np.ones(detector.GRID)])
_MIRROR = np.array([1, -1, 1])


class Moment:
    """A scene at one moment."""

    def __init__(self, cloud: Cloud, people: np.ndarray, mask: np.ndarray) -> None:
        self.cloud, self.people, self.mask = cloud, people, mask

    def shows(self, places: np.ndarray) -> np.ndarray | bool:
        """Say where, of `(..., 3)` places, the truth is known: a camera may have told nothing."""
        if not (unknown := (self.mask[::8] == UNKNOWN).mean(axis=0) > 0.2).any():
            return True
        columns = IMAGE_GRID.project(self.cloud.eye.from_parent(places))[..., 0]
        return ~unknown[columns.clip(0, len(unknown) - 1).astype(int)]

    def flatten(self, rng: np.random.Generator) -> None:
        """Now and then, put every point in one plane, as microphones in a row do."""
        if rng.random() < 0.04:
            x, y, z = self.cloud.eye.from_parent(self.cloud.places).T
            flat = np.column_stack([np.hypot(x, z), y, 0 * z])
            self.cloud = replace(self.cloud, places=self.cloud.eye.to_parent(flat))

    def vary(self, rng: np.random.Generator) -> None:
        """Make it a like scene, as another sensor might hear it."""
        cloud = self.cloud[
            np.flatnonzero(rng.random(len(self.cloud.ages)) < rng.uniform(0.45, 1.3))
        ]
        places, traits, eye = cloud.places, cloud.traits, cloud.eye
        if rng.random() < 0.5:
            x, y, z, w = eye.orientation
            eye = Pose(tuple(eye.position * _MIRROR), (-x, y, -z, w))
            places, self.mask = places * _MIRROR, self.mask[:, ::-1]
            self.people = self.people * (1, -1, 1, 1, -1, 1, 1, 1)
        scale = rng.uniform(0.92, 1.08)
        places, eye = places * scale, Pose(tuple(np.multiply(eye.position, scale)), eye.orientation)
        self.people = self.people * (*[scale] * 6, 1, 1)
        if rng.random() < 0.3:
            # A smaller or less even array gives coarser directions.
            blur = rng.uniform(0, 0.035) * (traits[:, 6:7] + 2)
            places = places + blur * rng.standard_normal(places.shape) * (0.4, 1, 1)
        traits = traits + rng.standard_normal(8) * (0, 0.3, 0.12, 0.12, 0.1, 0.08, 0, 0)
        traits[:, 0] *= rng.uniform(0.7, 1.3)
        if rng.random() < 0.04:
            traits[:, 7] = 1  # Odometry that jitters while the robot stands.
        self.cloud = Cloud(places, cloud.ages, traits, eye, rng.normal(0, 0.03))

    def tracked(self, rng: np.random.Generator) -> list[Person]:
        """Return the people with errors like a tracker's."""
        people = []
        for id, row in enumerate(self.people, 1):
            spread = rng.uniform(0.03, 0.11) * (1.8 if row[5] < 0.6 else 1)
            position = row[:3] + rng.standard_normal(3) * (spread, spread, 0.1)
            gain = rng.uniform(0.6, 1) if np.hypot(*row[3:5]) > 0.5 else rng.uniform(0.1, 0.9)
            velocity = np.append(gain * row[3:5] + rng.normal(0, rng.uniform(0.02, 0.15), 2), 0)
            people.append(Person(id, id, position, velocity, np.zeros((3, 3)), row[5], 1))
        return people


class CloudPairs(Pairs):
    """`keys` holds each example's scene, moment and, if it is of one, person."""

    grid: tuple[int, int]
    keys: np.ndarray

    def __init__(self, examples: Examples, name: str, period: float, varied: bool) -> None:
        self._scenes, self.name, self._period, self._varied = examples, name, period, varied
        self._starts = np.append(0, examples["counts"].cumsum())
        self.keys = self._keys(examples["people"])

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, index: Index) -> tuple[tuple[Tensor, ...], Tensor]:
        rows, made = np.atleast_1d(index), []
        seed = int(torch.randint(2**62, ())) if self._varied else int(rows[0])
        rng = np.random.default_rng(seed)
        for scene, number, *person in self.keys[rows]:
            moment = self._varied_moment(rng, scene, number, *person)
            made.append(self._example(moment, rng, *person))
        inputs, targets = zip(*made, strict=True)
        return tuple(map(torch.from_numpy, batched(inputs, self.grid))), torch.as_tensor(
            np.array(targets)
        )

    def _varied_moment(
        self, rng: np.random.Generator, scene: int, number: int, *picked: int
    ) -> Moment:
        moment = self.moment(scene, number)
        if self._varied:
            moment.vary(rng)
        return moment

    def moment(self, scene: int, number: int) -> Moment:
        """Return a scene as it was at one of its moments."""
        scenes = self._scenes
        counts, last = scenes["counts"][scene], scenes["moments"][scene, number]
        first = max(last + 1 - round(SECONDS / self._period), 0)
        start, stop = self._starts[scene * len(counts) + np.array([first, last + 1])]
        rows = torch.from_numpy(scenes["points"][start:stop]).float().numpy()
        ages = np.repeat(
            (last - np.arange(first, last + 1)) * self._period, counts[first : last + 1]
        )
        pose, people = scenes["eyes"][scene, number].tolist(), scenes["people"][scene, number]
        cloud = Cloud(rows[:, :3], ages, rows[:, 3:], Pose(tuple(pose[:3]), tuple(pose[3:])), 0.0)
        return Moment(cloud, people[np.isfinite(people[:, 0])], scenes["masks"][scene, number])

    def _keys(self, people: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _example(
        self, moment: Moment, rng: np.random.Generator, person: int = 0
    ) -> tuple[PointBatch, np.ndarray]:
        raise NotImplementedError


class PlanPairs(CloudPairs):
    """A plan view, and per cell `detector.OUTPUTS` with the weights of the first and the rest."""

    grid = detector.GRID

    def _keys(self, people: np.ndarray) -> np.ndarray:
        return np.argwhere(self._scenes["filmed"])

    def _example(
        self, moment: Moment, rng: np.random.Generator, person: int = 0
    ) -> tuple[PointBatch, np.ndarray]:
        if self._varied:
            moment.flatten(rng)
        cloud, ground = moment.cloud, moment.cloud.ground
        targets, nearest = np.zeros((7, *self.grid), np.float32), np.full(self.grid, np.inf)
        fresh = cloud.newest(0.4).places[:, :2]
        targets[5] = moment.shows(ground.to_parent(_CELLS))
        for row in moment.people:
            place = ground.from_parent(row[:3])
            offsets = place[:2] - detector.CENTRES
            gaps = np.hypot(offsets[..., 0], offsets[..., 1])
            own, nearest = gaps < np.minimum(nearest, _FAR), np.minimum(nearest, gaps)
            # The array hears past the image's edges. Who is neither shown nor heard is no target.
            wanted = row[_SHOWN] >= 0.25 or np.sum(np.hypot(*(fresh - row[:2]).T) < 0.4) > 25
            near = wanted & (gaps[own] < _NEAR)
            targets[0, own], targets[1:3, own] = near, offsets[own].T
            targets[3, own], targets[4, own] = place[2], row[5]
            targets[5, own], targets[6, own] = near, wanted * (0.3 + 0.7 * near)
        return detector.plan_view(cloud), targets


class SilhouettePairs(CloudPairs):
    """A person's points, and their mask in the square around them; -1 where that is unknown."""

    grid = silhouette.GRID

    def _keys(self, people: np.ndarray) -> np.ndarray:
        return np.argwhere((people[..., _SHOWN] > 0.15) & self._scenes["filmed"][..., None])

    def _example(
        self, moment: Moment, rng: np.random.Generator, person: int = 0
    ) -> tuple[PointBatch, np.ndarray]:
        people, (height, width) = moment.tracked(rng), moment.mask.shape
        square = silhouette.Square(moment.cloud, people[person], people)
        columns, rows = square.sources()
        depths = moment.cloud.eye.from_parent(moment.people[:, :3])[:, 0]
        # Nearer people are drawn over this one anyway.
        meanings = np.zeros(UNKNOWN + 1, np.float32)
        meanings[1 : len(depths) + 1] = -1.0 * (depths < depths[person])
        meanings[[person + 1, UNKNOWN]] = 1, -1
        target = meanings[moment.mask[rows.clip(0, height - 1)][:, columns.clip(0, width - 1)]]
        target[(rows < 0) | (rows >= height)] = target[:, (columns < 0) | (columns >= width)] = -1
        return square.example(), target[None]


class HistoryPairs(CloudPairs):
    """A person's points, and the index of what they have been doing for 0.8 s or more."""

    grid = action.GRID

    def _keys(self, people: np.ndarray) -> np.ndarray:
        labels, shown = people[..., _LABEL], people[..., _SHOWN] >= 0.25
        steady = np.zeros(labels.shape, bool)
        steady[:, 4:] = (labels[:, 4:] == labels[:, :-4]) & shown[:, 4:] & shown[:, 2:-2]
        steady[:, 1] = shown[:, 1] & self._varied
        keys = np.argwhere(steady & (labels >= 0))
        # People stand between other actions, and no label should gain by being common.
        found = labels[tuple(keys.T)].astype(int)
        counts = np.bincount(found, minlength=len(LABELS))
        odds = np.random.default_rng(0).random(len(keys))
        return (
            keys[odds * counts[found] < 1.15 * np.median(counts[counts > 0])] if len(keys) else keys
        )

    def _example(
        self, moment: Moment, rng: np.random.Generator, person: int = 0
    ) -> tuple[PointBatch, np.ndarray]:
        cloud = moment.cloud
        if self._varied:
            pace = rng.uniform(0.8, 1.25)
            cloud = replace(cloud, ages=cloud.ages / pace)
            moment.people = moment.people * (1, 1, 1, pace, pace, 1, 1, 1)
        people = moment.tracked(rng)
        label = np.array(moment.people[person, _LABEL], int)
        return action.history(cloud, people[person], people), label
