"""Find people in a plan view of the recent points."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from human_perception.cloud import Cloud
from human_perception.point_batch import PointBatch, placed

GRID, CELL, CORNER = (24, 32), 0.2, np.array([-0.4, -3.2])
"""Rows run ahead from the array, and columns to its left."""
CENTRES = CORNER + CELL * (np.moveaxis(np.indices(GRID), 0, -1) + 0.5)
OUTPUTS = ("presence", "dx", "dy", "z", "height")
"""Per cell: the logit of a person nearby, and that person, in the frame `Cloud.ground`."""
FAINTEST = -1.7
"""The least logit that is worth a detection."""
_APART = 0.5
SHOWN, _BAND = 4.2, 2.0


@dataclass(frozen=True, eq=False)
class Detection:
    """A likely person in `odom`."""

    position: np.ndarray
    height: float
    probability: float


@cache
def bands(far: float) -> list[tuple[float, float, float]]:
    """Split a range into as many plan views as it takes: the pull of each, and what it covers.

    A view shows about 4 m. For a longer range, farther views pull the points nearer.
    """
    pulls = _BAND * np.arange(max(np.ceil((far - SHOWN) / _BAND), 0) + 1)
    edges = [0.0, *(pulls[1:] + SHOWN - _BAND - 0.5), np.inf]
    return list(zip(pulls, edges, edges[1:], strict=False))


def plan_view(cloud: Cloud, pull: float = 0.0) -> PointBatch:
    """Return the detector's input, with the points `pull` metres nearer."""
    cloud = cloud.thinned
    x, y, z = cloud.ground.from_parent(cloud.places).T.astype(np.float32)
    if pull:
        nearer = 1 - pull / np.maximum(np.hypot(x, y), 1e-3)
        x, y = np.where(nearer > 0, x * nearer, -1), y * nearer
    where = (x - CORNER[0]) / CELL, (y - CORNER[1]) / CELL
    return placed(cloud, where, GRID, [2 * (z - 1), 2 * (z - cloud.mount[0])], [])


def detections(outputs: np.ndarray, cloud: Cloud, far: float) -> list[Detection]:
    """Read the detector's `(bands, OUTPUTS, rows, columns)`, from the likeliest person down."""
    parts, found = [], []
    for view, (pull, start, stop) in zip(outputs, bands(far), strict=True):
        likely = view[0] > FAINTEST
        cells = view[:, likely].T.astype(float)
        cells[:, 0], places = expit(cells[:, 0]), cells[:, 1:3] + CENTRES[likely]
        distances = np.hypot(*places.T) + pull
        cells[:, 1:3] = places * (distances / np.maximum(distances - pull, 1e-3))[:, None]
        parts.append(cells[(start <= distances) & (distances < stop)])
    cells = np.vstack(parts)
    while len(cells):
        best = cells[cells[:, 0].argmax()]
        gaps = np.hypot(*(cells[:, 1:3] - best[1:3]).T)
        weights = cells[:, 0] ** 2 * (gaps < _APART / 2)
        _, x, y, z, height = weights @ cells / weights.sum()
        found.append(Detection(cloud.ground.to_parent(np.array([x, y, z])), height, best[0]))
        cells = cells[gaps > _APART]
    return found
