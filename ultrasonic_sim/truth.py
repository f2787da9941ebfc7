"""What is really there: masks, people and labels."""

import numpy as np

from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import LABELS, Action, Person, Truth
from ultrasonic_core.ping import Emission
from ultrasonic_sim.parts import ACROSS, ALONG, CENTRE, HALF_LENGTH, HALF_WIDTH, RADIUS, areas
from ultrasonic_sim.shadows import paint
from ultrasonic_sim.world import World

_RAYS = IMAGE_GRID.directions(np.arange(IMAGE_GRID.width), np.arange(IMAGE_GRID.height))
_SIZE = np.array([IMAGE_GRID.width, IMAGE_GRID.height])
_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
_ONE_HOT = np.eye(len(LABELS), dtype=np.float32)


def observe(emission: Emission, world: World) -> Truth:
    """Look from the array's centre. Person `i` of the scene has id and mask value `i + 1`."""
    profile, t, now = emission.rig.profile, emission.stamp * 1e-9, world.at(emission.sequence)
    eye = now.position + now.rotation @ profile.centre
    parts = now.parts.copy()
    parts[:, CENTRE] -= eye
    parts[:, :9] = (parts[:, :9].reshape(-1, 3) @ now.rotation).reshape(-1, 9)
    tracks = [motion.centre(t + np.array([0, -0.05, 0.05])) for motion in world.motions]
    numbers = np.zeros(len(world.things), np.uint8)
    for index, track in enumerate(tracks):
        if profile.range[0] <= np.linalg.norm(track[0] - eye) <= profile.range[1]:
            numbers[index] = index + 1
    mask = _paint(parts, numbers[world.owners])
    room, people, actions = world.journey.room_in_odom(t), [], []
    for index, (motion, track) in enumerate(zip(world.motions, tracks, strict=True)):
        own, id = world.owners == index, index + 1
        body = now.parts[own]
        top = (body[:, 2] + np.abs(body[:, 5]) * body[:, HALF_LENGTH] + body[:, RADIUS]).max()
        place, before, after = room.to_parent(track)
        shown = _share_in_view(parts[own], mask == id)
        people.append(
            Person(id, id, place, (after - before) / 0.1, np.zeros((3, 3)), float(top), shown)
        )
        actions.append(Action(id, _ONE_HOT[motion.label_at(t)]))
    stamped = emission.rig, emission.stamp, emission.sequence
    return Truth(*stamped, tuple(actions), tuple(people), mask, world.journey.odometry(t))


def _paint(parts: np.ndarray, values: np.ndarray) -> np.ndarray:
    if not values.any():
        return np.zeros(_RAYS.shape[:2], np.uint8)
    axes = np.stack(
        [parts[:, ALONG], parts[:, ACROSS], np.cross(parts[:, ALONG], parts[:, ACROSS])], 1
    )
    halves = parts[:, RADIUS:] + parts[:, HALF_LENGTH:] * (1, 1, 0)
    corners = parts[:, None, CENTRE] + (_CORNERS * halves[:, None]) @ axes
    pixels = IMAGE_GRID.project(corners)
    bounds = np.hstack([np.floor(pixels.min(axis=1)), np.ceil(pixels.max(axis=1)) + 1])
    bounds[corners[..., 0].min(axis=1) < 1e-3] = 0, 0, *_SIZE
    # Furniture matters only where it can hide somebody.
    people = np.clip(bounds[values > 0], 0, (*_SIZE, *_SIZE))
    low, high = people[:, :2].min(axis=0), people[:, 2:].max(axis=0)
    boxes = np.clip(bounds, np.tile(low, 2), np.tile(high, 2)).astype(np.int64)
    boxes[corners[..., 0].max(axis=1) < 0] = 0
    return paint(_RAYS, parts, boxes, values)


def _share_in_view(parts: np.ndarray, shown: np.ndarray) -> float:
    """Return the share of a body, by area, that lies behind its own pixels."""
    steps = np.array([-0.75, -0.25, 0.25, 0.75])[:, None, None]
    points = parts[:, CENTRE] + steps * parts[:, ALONG] * parts[:, HALF_LENGTH:HALF_WIDTH]
    pixels = np.rint(IMAGE_GRID.project(points)).astype(int)
    inside = ((pixels >= 0) & (pixels < _SIZE)).all(axis=-1) & (points[..., 0] > 0)
    columns, rows = np.moveaxis(np.clip(pixels, 0, _SIZE - 1), -1, 0)
    return float(np.average((inside & shown[rows, columns]).mean(axis=0), weights=areas(parts)))
