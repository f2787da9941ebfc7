"""What is really there: masks, people and labels."""

from collections.abc import Sequence

import numpy as np

from ultrasonic_core.grid import IMAGE_GRID, spherical
from ultrasonic_core.people import LABELS, Action, Person, Truth
from ultrasonic_core.ping import Emission, Rig
from ultrasonic_sim.body import Body
from ultrasonic_sim.kernels import paint_capsules

_RAYS = IMAGE_GRID.directions(np.arange(IMAGE_GRID.width), np.arange(IMAGE_GRID.height))
_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


def observe(emission: Emission, bodies: Sequence[Body], furniture: np.ndarray) -> Truth:
    """Look from the array's centre. Actor `i` has id and mask value `i + 1`."""
    rig, t = emission.rig, emission.stamp * 1e-9
    near, far = rig.profile.range
    shapes = {0: furniture}
    for number, body in enumerate(bodies, 1):
        if near <= spherical(rig.mount.from_parent(body.centre(t)))[0] <= far:
            shapes[number] = body.capsules(t)
    values = np.repeat(list(shapes), [len(shape) for shape in shapes.values()])
    mask = _paint(rig, np.vstack(list(shapes.values())), values.astype(np.uint8))
    people, actions = [], []
    for number in np.flatnonzero(np.bincount(mask.ravel())[1:]).tolist():
        body, shape = bodies[number], shapes[number + 1]
        top = float((shape[:, [2, 5]].max(axis=1) + shape[:, 6]).max())
        place, velocity = body.centre(t), body.centre(t, derivative=1)
        people.append(Person(number + 1, number + 1, place, velocity, np.zeros((3, 3)), top, 1.0))
        scores = np.eye(len(LABELS), dtype=np.float32)[LABELS.index(body.actor.motion.label_at(t))]
        actions.append(Action(number + 1, scores))
    return Truth(rig, emission.stamp, emission.sequence, tuple(actions), tuple(people), mask)


def _paint(rig: Rig, capsules: np.ndarray, values: np.ndarray) -> np.ndarray:
    ends = rig.mount.from_parent(capsules[:, :6].reshape(-1, 2, 3)) - rig.profile.centre
    radii = capsules[:, 6]
    pixels = IMAGE_GRID.project(ends[:, :, None] + radii[:, None, None, None] * _CORNERS)
    bounds = np.hstack([np.floor(pixels.min(axis=(1, 2))), np.ceil(pixels.max(axis=(1, 2))) + 1])
    boxes = np.clip(bounds, 0, (IMAGE_GRID.width, IMAGE_GRID.height) * 2).astype(np.int64)
    return paint_capsules(_RAYS, np.column_stack([ends.reshape(-1, 6), radii]), boxes, values)
