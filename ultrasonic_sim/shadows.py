"""What stands between two points: soft shadows for sound, and hard ones for the true masks."""

import math

import numpy as np
from numba import njit

_LEAK = 0.05
"""The pressure that creeps around even a wide obstacle."""
_SOFTEST = 0.15


@njit(inline="always", fastmath=True)
def _past_capsule(p: tuple, dx: float, dy: float, dz: float) -> tuple[float, float]:
    """Return how near the segment from 0 to `d` comes to a capsule's axis, and where along it."""
    ox, oy, oz, ux, uy, uz, half = p[0], p[1], p[2], p[3], p[4], p[5], p[9]
    inverse = 1 / (dx * dx + dy * dy + dz * dz + 1e-12)
    od, ud, ou = (
        ox * dx + oy * dy + oz * dz,
        ux * dx + uy * dy + uz * dz,
        ox * ux + oy * uy + oz * uz,
    )
    s = min(max((od * ud * inverse - ou) / (1.000001 - ud * ud * inverse), -half), half)
    t = min(max((od + s * ud) * inverse, 0.0), 1.0)
    s = min(max(t * ud - ou, -half), half)
    x, y, z = ox + s * ux - t * dx, oy + s * uy - t * dy, oz + s * uz - t * dz
    return math.sqrt(x * x + y * y + z * z), t


@njit(inline="always", fastmath=True)
def _through_plate(p: tuple, dx: float, dy: float, dz: float) -> tuple[float, float, float]:
    """Return where the line from 0 to `d` meets a plate's plane: along, across, share of `d`."""
    ox, oy, oz, ux, uy, uz, vx, vy, vz = p[:9]
    nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    t = (ox * nx + oy * ny + oz * nz) / (dx * nx + dy * ny + dz * nz + 1e-12)
    x, y, z = t * dx - ox, t * dy - oy, t * dz - oz
    return x * ux + y * uy + z * uz, x * vx + y * vy + z * vz, t


@njit(inline="always")
def seen_from(parts: np.ndarray, i: int, x: float, y: float, z: float) -> tuple:
    """Return a part as a tuple, with its centre relative to a point."""
    centre = parts[i, 0] - x, parts[i, 1] - y, parts[i, 2] - z
    along, across = (parts[i, 3], parts[i, 4], parts[i, 5]), (parts[i, 6], parts[i, 7], parts[i, 8])
    return (*centre, *along, *across, parts[i, 9], parts[i, 10], parts[i, 11])


@njit(inline="always", fastmath=True)
def covered(offset: float, half: float, softness: float) -> float:
    """Return the share of a Fresnel zone at `offset` that a strip of half width `half` covers."""
    a = min(max((half - offset) / softness, -1.0), 1.0)
    b = min(max((-half - offset) / softness, -1.0), 1.0)
    return 0.75 * (a - b) - 0.25 * (a * a * a - b * b * b)


@njit(inline="always", fastmath=True)
def _softness(wavelength: float, dx: float, dy: float, dz: float, t: float) -> float:
    zone = wavelength * math.sqrt(dx * dx + dy * dy + dz * dz) * max(t * (1 - t), 0.0)
    return min(0.8 * math.sqrt(zone) + 0.004, _SOFTEST)


@njit(cache=True, fastmath=True, error_model="numpy")
def shade(
    parts: np.ndarray,
    eye: tuple[float, float, float],
    points: np.ndarray,
    count: int,
    pressures: np.ndarray,
    wavelength: float,
) -> None:
    """Scale `pressures` by what gets from `eye` to the first `count` of `points`.

    The rows of `points` are x, y, z and the index of the part that each lies on. Shadows are as
    soft as the Fresnel zone, so a chair's leg hardly casts one, and none comes or goes at once.
    """
    ex, ey, ez = eye
    xs, ys, zs, owners = points[0], points[1], points[2], points[3]
    mx, my, mz, spread = xs[:count].mean(), ys[:count].mean(), zs[:count].mean(), 0.0
    for i in range(count):
        spread = max(spread, (xs[i] - mx) ** 2 + (ys[i] - my) ** 2 + (zs[i] - mz) ** 2)
    spread = math.sqrt(spread)
    for index in range(len(parts)):
        p = seen_from(parts, index, ex, ey, ez)
        if _past_capsule(p, mx - ex, my - ey, mz - ez)[0] > spread + p[10] + p[11] + _SOFTEST:
            continue
        if p[10] > 0:
            for i in range(count):
                dx, dy, dz = xs[i] - ex, ys[i] - ey, zs[i] - ez
                along, across, t = _through_plate(p, dx, dy, dz)
                soft = _softness(wavelength, dx, dy, dz, t)
                blocked = covered(along, p[9], soft) * covered(across, p[10], soft)
                pressures[i] *= 1 - (1 - _LEAK) * blocked * (
                    (t > 0) & (t < 1) & (owners[i] != index)
                )
        else:
            for i in range(count):
                dx, dy, dz = xs[i] - ex, ys[i] - ey, zs[i] - ez
                gap, t = _past_capsule(p, dx, dy, dz)
                blocked = covered(gap, p[11], _softness(wavelength, dx, dy, dz, t))
                pressures[i] *= 1 - (1 - _LEAK) * blocked * (owners[i] != index)


@njit(cache=True, fastmath=True, error_model="numpy")
def paint(rays: np.ndarray, parts: np.ndarray, boxes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return, per unit ray of `(rows, columns, 3)`, the value of the nearest part that it hits.

    `boxes` bounds each part in pixels: first column, first row, end column, end row.
    """
    image, depth, far = np.zeros(rays.shape[:2], np.uint8), np.ones(rays.shape[:2]), 100.0
    for index in range(len(parts)):
        p = seen_from(parts, index, 0.0, 0.0, 0.0)
        for row in range(boxes[index, 1], boxes[index, 3]):
            for column in range(boxes[index, 0], boxes[index, 2]):
                dx, dy, dz = (
                    far * rays[row, column, 0],
                    far * rays[row, column, 1],
                    far * rays[row, column, 2],
                )
                if p[10] > 0:
                    along, across, t = _through_plate(p, dx, dy, dz)
                    hit = abs(along) < p[9] and abs(across) < p[10]
                else:
                    gap, t = _past_capsule(p, dx, dy, dz)
                    hit = gap < p[11]
                    t -= math.sqrt(max(p[11] ** 2 - gap**2, 0.0)) / far
                if hit and 0 < t < depth[row, column]:
                    depth[row, column], image[row, column] = t, values[index]
    return image
