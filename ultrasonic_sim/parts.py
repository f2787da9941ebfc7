"""The one shape that everything is made of: a rectangle, rounded by a radius.

A part is a row of 12 numbers: its centre, the unit vectors along its length and its width, its
half length, half width and radius. Without width it is a capsule; with width, a plate.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

CENTRE, ALONG, ACROSS = slice(0, 3), slice(3, 6), slice(6, 9)
HALF_LENGTH, HALF_WIDTH, RADIUS = 9, 10, 11


@dataclass(frozen=True, eq=False)
class Thing:
    """Parts that belong together. `shape` turns `(times,)` into `(times, parts, 12)`.

    `finish` holds, per part, the shares mirrored and scattered, and the largest radius of
    curvature in metres: no limb is as straight as a pipe. `spots` is how many rough spots stand
    for a square metre.
    """

    shape: Callable[[np.ndarray], np.ndarray]
    finish: np.ndarray
    spots: float


def normalised(vectors: np.ndarray) -> np.ndarray:
    """Scale `(..., 3)` vectors to length 1."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-24)[..., None]


def capsules(
    starts: np.ndarray, ends: np.ndarray, radii: ArrayLike, across: ArrayLike
) -> np.ndarray:
    """Return `(..., 12)` capsules. `across`, a unit vector square to each, fixes its turn."""
    parts = np.zeros((*starts.shape[:-1], 12))
    parts[..., CENTRE], parts[..., ALONG] = (starts + ends) / 2, normalised(ends - starts)
    parts[..., ACROSS], parts[..., RADIUS] = across, radii
    parts[..., HALF_LENGTH] = np.linalg.norm(ends - starts, axis=-1) / 2
    return parts


def rod(start: ArrayLike, end: ArrayLike, radius: float) -> np.ndarray:
    """Return one capsule."""
    a, b = np.asarray(start, float), np.asarray(end, float)
    return capsules(a, b, radius, normalised(np.cross(b - a, [0.31, 0.57, 0.76])))


def plate(
    centre: ArrayLike, along: ArrayLike, across: ArrayLike, radius: float = 0.004
) -> np.ndarray:
    """Return one plate, from the vectors between its centre and the middles of two edges."""
    halves = np.array([along, across], float)
    return np.hstack([centre, *normalised(halves), np.linalg.norm(halves, axis=1), radius])


def turned(vectors: np.ndarray, radians: ArrayLike) -> np.ndarray:
    """Turn `(..., 3)` vectors to the left about z."""
    level = (vectors[..., 0] + 1j * vectors[..., 1]) * np.exp(1j * np.asarray(radians))
    return np.stack(np.broadcast_arrays(level.real, level.imag, vectors[..., 2]), axis=-1)


def placed(parts: np.ndarray, at: np.ndarray, radians: np.ndarray) -> np.ndarray:
    """Turn and move `(parts, 12)` by `(times,)` angles and `(times, 2)` places."""
    moved = np.array(np.broadcast_to(parts, (len(radians), *parts.shape[-2:])))
    for vector in (CENTRE, ALONG, ACROSS):
        moved[..., vector] = turned(moved[..., vector], radians[:, None])
    moved[..., :2] += at[:, None]
    return moved


def areas(parts: np.ndarray) -> np.ndarray:
    """Return each part's surface: a capsule's whole skin, or a plate's two faces."""
    length, width, radius = parts[:, HALF_LENGTH:].T
    return np.where(width > 0, 8 * length * width, 4 * np.pi * radius * (length + radius))


def rough_spots(
    parts: np.ndarray, diffuse: np.ndarray, density: float, rng: np.random.Generator
) -> np.ndarray:
    """Scatter spots over parts. Fixed to them, they keep their speckle coherent in motion.

    A spot is its part's index, its place as shares of the half length and half width, its normal
    in the part's axes, and its strength when faced squarely.
    """
    counts = np.ceil(areas(parts) * density * (diffuse > 0)).astype(int)
    owner = np.repeat(np.arange(len(parts)), counts)
    length, width, radius = parts[owner, HALF_LENGTH:].T
    flat, count = width > 0, len(owner)
    # A capsule's area is spread evenly along its axis, caps included.
    along = rng.uniform(-1, 1, count) * (length + radius * ~flat)
    on_axis = np.clip(along, -length, length)
    axial = (along - on_axis) / radius
    around = np.sqrt(np.maximum(1 - axial**2, 0)) * np.exp(2j * np.pi * rng.random(count))
    around = np.where(flat, 1j * np.sign(around.imag), around)
    # Lambert's law: a patch scatters its share of the power over a half space.
    size = (diffuse * np.sqrt(areas(parts) / np.maximum(counts, 1) / np.pi))[owner]
    shares = on_axis / np.maximum(length, 1e-9), rng.uniform(-1, 1, count)
    normals = axial, around.real, around.imag
    return np.column_stack([owner, *shares, *normals, size * rng.standard_normal(count)])
