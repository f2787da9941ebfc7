"""Put the people that a camera sees into the sensor's image, and into the room.

A camera tells no range, so that comes from the moving points behind each person's mask.
"""

from dataclasses import replace

import numpy as np

from human_perception.cloud import LEVEL, SLOW, Cloud
from ultrasonic_core.errors import InputError
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import UNKNOWN, Person
from ultrasonic_core.ping import Rig
from ultrasonic_lab.labelling.camera import Camera

_RAYS = IMAGE_GRID.directions(np.arange(IMAGE_GRID.width), np.arange(IMAGE_GRID.height))
_RAYS = _RAYS / _RAYS[..., :1]
_RECENT_SECONDS, _FEWEST, _NEARER, _SKIN = 0.33, 4, 0.35, 0.1
"""Echoes by way of the floor lie behind a body, so its front is this quantile of the depths."""
_MIDDLE, _STATURE, _AREA = 0.6, 1.7, 0.4
"""A body's middle as a share of its height; a usual height, and square metres in view."""
_SMOOTHING, _LYING = 0.5, 0.65


class Placer:
    """Remembers each person's depth, for when they give no echoes."""

    def __init__(self, camera: Camera, rig: Rig) -> None:
        self._camera, self._centre = camera, rig.profile.centre
        self._depths: dict[int, float] = {}
        self._before: dict[int, Person] = {}
        self._then = 0.0

    def __call__(
        self, t: float, picture: np.ndarray, cloud: Cloud
    ) -> tuple[np.ndarray, list[Person]]:
        """Return the mask and the people. One whose depth is not known yet is `UNKNOWN` pixels."""
        lens, (rows, columns) = self._camera.lens, picture.shape
        if abs(columns / rows * lens.height / lens.width - 1) > 0.02:
            raise InputError(
                f"a {columns} x {rows} mask does not fit a {lens.width} x {lens.height} camera"
            )
        owners = self._seen(picture, cloud.eye.from_parent(cloud.places))
        ids = [int(id) for id in np.unique(picture) if id]
        self._depths = {id: depth for id, depth in self._depths.items() if id in ids}
        for id in ids:
            if depth := self._depth(picture == id, cloud[np.flatnonzero(owners == id)]):
                self._depths[id] = depth
        far = self._seen(picture, 2.5 * _RAYS)
        mask, people = UNKNOWN * ~np.isin(far, [0, *self._depths]), list[Person]()
        for id in sorted(self._depths, key=self._depths.__getitem__, reverse=True):
            pixels = self._seen(picture, self._depths[id] * _RAYS) == id
            if pixels.any():
                cut = pixels[0].any() or (np.roll(pixels, -1, 0) & (far < 0)).any()
                person = self._person(t, id, pixels, cut, cloud)
                people.append(replace(person, mask_value=len(people) + 1))
                mask[pixels] = len(people)
        self._before, self._then = {person.id: person for person in people}, t
        return mask.astype(np.uint8), people

    def _depth(self, shape: np.ndarray, own: Cloud) -> float | None:
        """Return the depth of a body's middle, from its shape in the picture and its points."""
        depths = own.eye.from_parent(own.places)[:, 0]
        if len(recent := depths[own.ages < _RECENT_SECONDS]) < _FEWEST:
            return None
        depth = float(np.quantile(recent, _NEARER)) + _SKIN
        rays = depth * _RAYS[::3, ::3]
        tops = own.eye.to_parent(rays[self._seen(shape, rays) > 0])[:, 2] - own.floor
        if not len(tops) or tops.max() > _LYING:
            return depth
        # Somebody who lies reaches far in depth, and stays put. Their chest moves the most.
        order = depths.argsort()
        weights = np.cumsum(10 ** (own.traits[order, LEVEL] + own.traits[order, SLOW] / 2))
        return float(depths[order[np.searchsorted(weights, weights[-1] / 2)]]) + _SKIN

    def _seen(self, picture: np.ndarray, points: np.ndarray) -> np.ndarray:
        return self._camera.look_up(picture, points + self._centre, -1)

    def _person(self, t: float, id: int, pixels: np.ndarray, cut: bool, cloud: Cloud) -> Person:
        depth = self._depths[id]
        body = cloud.eye.to_parent(depth * _RAYS[pixels])
        top = float(np.quantile(body[:, 2], 0.99)) - cloud.floor
        height = max(top, _STATURE) if cut else max(top, 0.25)
        # The upper body shows best where the trunk is.
        upper = body[body[:, 2] >= np.quantile(body[:, 2], 0.4)]
        position, velocity = (
            np.append(np.median(upper[:, :2], axis=0), cloud.floor + _MIDDLE * height),
            np.zeros(3),
        )
        if (before := self._before.get(id)) and t - self._then < 1:
            step = (position - before.position) / (t - self._then) * (1, 1, 0)
            velocity = before.velocity + _SMOOTHING * (step - before.velocity)
        shown = min(pixels.sum() * (depth / IMAGE_GRID.focal) ** 2 / _AREA, 1.0)
        return Person(id, 0, position, velocity, np.zeros((3, 3)), height, float(shown))
