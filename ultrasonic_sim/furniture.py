"""Things that are not people. Each is drawn around the origin, facing +x."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ultrasonic_sim.parts import Thing, placed, plate, rod
from ultrasonic_sim.scene import Furniture, Material

_HARD = Material(specular=0.8, diffuse=0.05)
_CLOTH = Material(specular=0.2, diffuse=0.2)
_CART_TRAVEL = 1.0
"""A cart rolls to and fro, this many metres to either side of its place."""
_DOOR_SWING = np.radians(40)
Parts = list[np.ndarray]


def _legs(depth: float, width: float, height: float, radius: float) -> Parts:
    corners = [(x * depth / 2, y * width / 2) for x in (-1, 1) for y in (-1, 1)]
    return [rod((x, y, 0), (x, y, height), radius) for x, y in corners]


def _board(depth: float, width: float, height: float) -> np.ndarray:
    return plate((0, 0, height), (depth / 2, 0, 0), (0, width / 2, 0))


def _panel(x: float, width: float, low: float, high: float) -> np.ndarray:
    return plate((x, 0, (low + high) / 2), (0, 0, (high - low) / 2), (0, width / 2, 0))


def _table(depth: float, width: float, height: float) -> Parts:
    return [_board(depth, width, height), *_legs(0.9 * depth, 0.9 * width, height - 0.04, 0.022)]


def _chair(depth: float, width: float, height: float) -> Parts:
    """Draw a chair whose seat is at `height`."""
    back = _panel(-depth / 2, width, height + 0.12, height + 0.42)
    return [_board(depth, width, height), back, *_legs(depth, width, height - 0.02, 0.014)]


def _pillar(depth: float, width: float, height: float) -> Parts:
    return [rod((0, 0, 0), (0, 0, max(height - width / 2, 0.01)), width / 2)]


def _shelf(depth: float, width: float, height: float) -> Parts:
    levels = np.linspace(0.08, height, max(round(height / 0.5), 2))
    sides = [
        plate((0, y * width / 2, height / 2), (0, 0, height / 2), (depth / 2, 0, 0))
        for y in (-1, 1)
    ]
    goods = [
        rod((0, y, z), (0, y, z + 0.2), 0.05)
        for z, y in zip(levels[:-1], 0.35 * width * np.sin(9 * width * levels), strict=False)
    ]
    boards = [_board(depth, width, z) for z in levels]
    return [_panel(-depth / 2, width, 0, height), *sides, *boards, *goods]


def _coat_stand(depth: float, width: float, height: float) -> Parts:
    coats = [
        rod((0, y * 0.1 * width, 0.85 * height), (0, y * 0.25 * width, 0.45 * height), depth / 3)
        for y in (-1, 1)
    ]
    return [rod((0, 0, 0), (0, 0, height), 0.02), rod((-0.2, 0, 0), (0.2, 0, 0), 0.03), *coats]


def _cart(depth: float, width: float, height: float) -> Parts:
    load = _panel(0.3 * depth, 0.8 * width, 0.2, 0.7 * height)
    trays = [_board(depth, width, z) for z in (0.15, 0.8 * height)]
    return [*trays, load, *_legs(depth, width, height, 0.015)]


def _door(depth: float, width: float, height: float) -> Parts:
    """Draw a door that is hinged at the origin."""
    leaf = plate((0, width / 2, height / 2), (0, 0, height / 2), (0, width / 2, 0))
    return [
        leaf,
        rod((1.5 * depth, 0.8 * width, height / 2), (1.5 * depth, 0.93 * width, height / 2), 0.012),
    ]


def _fan(depth: float, width: float, height: float) -> Parts:
    """Draw a standing fan. Its three blades come last."""
    hub = np.array([depth / 2, 0, height])
    spokes = [np.array([0, np.cos(a), np.sin(a)]) for a in np.radians([0, 120, 240])]
    blades = [rod(hub + 0.15 * width * s, hub + 0.42 * width * s, 0.08 * width) for s in spokes]
    return [
        rod((0, 0, 0), (0, 0, height), 0.02),
        rod((-0.1, 0, height), (0, 0, height), 0.06),
        *blades,
    ]


class Kind(NamedTuple):
    """How to draw one kind of furniture, and its usual size, speed and material."""

    draw: Callable[[float, float, float], Parts]
    size: tuple[float, float, float]
    speed: float = 0.0
    material: Material = _HARD


KINDS = {
    "chair": Kind(_chair, (0.44, 0.44, 0.45)),
    "table": Kind(_table, (0.7, 1.1, 0.73)),
    "pillar": Kind(_pillar, (0.25, 0.25, 2.2)),
    "shelf": Kind(_shelf, (0.32, 0.9, 1.6)),
    "coat-stand": Kind(_coat_stand, (0.4, 0.5, 1.75), material=_CLOTH),
    "cart": Kind(_cart, (0.7, 0.45, 0.85), 0.5),
    "door": Kind(_door, (0.04, 0.85, 2.0), 25.0),
    "fan": Kind(_fan, (0.2, 0.4, 1.05), 17.0),
}


def footprint(item: Furniture) -> float:
    """Return the radius of the floor that an item can cover."""
    depth, width, _ = item.size or KINDS[item.kind].size
    reach = {"cart": _CART_TRAVEL, "door": width / 2}.get(item.kind, 0.0)
    return float(np.hypot(depth, width)) / 2 + reach


def furnish(item: Furniture, rng: np.random.Generator) -> Thing:
    """Build an item, in motion if it is of a kind that moves."""
    kind, facing, phase = KINDS[item.kind], np.radians(item.facing), rng.uniform(0, 2 * np.pi)
    size, material = item.size or kind.size, item.material or kind.material
    speed = kind.speed if item.speed is None else item.speed
    parts = np.array(kind.draw(*size))

    def shape(t: np.ndarray) -> np.ndarray:
        posed, at, heading = parts, np.tile(item.at, (len(t), 1)), np.full(len(t), facing)
        if item.kind == "cart" and speed:
            travel = _CART_TRAVEL * np.sin(speed / _CART_TRAVEL * t + phase)
            at += np.outer(travel, (np.cos(facing), np.sin(facing)))
        elif item.kind == "door" and speed:
            heading += _DOOR_SWING * np.sin(np.radians(speed) / _DOOR_SWING * t + phase)
        elif item.kind == "fan":
            posed = _spun(parts, size[2], 2 * np.pi * speed * t + phase)
        return placed(posed, at, heading)

    bow = 0.4 if item.kind == "coat-stand" else 100.0
    finish = np.tile([material.specular, material.diffuse, bow], (len(parts), 1))
    return Thing(shape, finish, 200 if item.kind == "coat-stand" else 30)


def _spun(parts: np.ndarray, hub: float, radians: np.ndarray) -> np.ndarray:
    """Turn a fan's blades about its axle."""
    posed, turn = np.tile(parts, (len(radians), 1, 1)), np.exp(1j * radians)[:, None]
    for y, axle in ((1, hub), (4, 0.0), (7, 0.0)):
        spun = (parts[-3:, y] + 1j * (parts[-3:, y + 1] - axle)) * turn
        posed[:, -3:, y], posed[:, -3:, y + 1] = spun.real, spun.imag + axle
    return posed
