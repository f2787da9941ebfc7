"""The simulator's inner loops, compiled by Numba."""

import math

import numpy as np
from numba import njit


@njit(cache=True, fastmath=True)
def add_arrivals(
    response: np.ndarray, delays: np.ndarray, amplitudes: np.ndarray, cycles_per_sample: float
) -> None:
    """Add impulses to a complex baseband `response`, `(microphones, samples)`.

    `delays` are fractional samples and, like `amplitudes`, `(microphones, n)`. Each impulse is
    spread by a cubic B-spline, whose spectrum the caller divides out.
    """
    for microphone in range(delays.shape[0]):
        row = response[microphone]
        for arrival in range(delays.shape[1]):
            delay = delays[microphone, arrival]
            if not 1 <= delay < len(row) - 2:
                continue
            whole = int(delay)
            after = delay - whole
            before = 1 - after
            phase = -2 * math.pi * (cycles_per_sample * delay % 1.0)
            value = amplitudes[microphone, arrival] / 6 * complex(math.cos(phase), math.sin(phase))
            row[whole - 1] += value * before**3
            row[whole] += value * (4 - 6 * after**2 + 3 * after**3)
            row[whole + 1] += value * (4 - 6 * before**2 + 3 * before**3)
            row[whole + 2] += value * after**3


@njit(cache=True, fastmath=True)
def paint_capsules(
    rays: np.ndarray, capsules: np.ndarray, boxes: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Return, per unit ray of `(rows, columns, 3)`, the value of the nearest capsule that it hits.

    `boxes` bounds each capsule in pixels: first column, first row, end column, end row.
    """
    image = np.zeros(rays.shape[:2], np.uint8)
    depth = np.full(rays.shape[:2], 1e9)
    for index in range(len(capsules)):
        ax, ay, az, bx, by, bz, radius = capsules[index]
        sx, sy, sz = bx - ax, by - ay, bz - az
        span_span, start_span = sx * sx + sy * sy + sz * sz, ax * sx + ay * sy + az * sz
        for row in range(boxes[index, 1], boxes[index, 3]):
            for column in range(boxes[index, 0], boxes[index, 2]):
                dx, dy, dz = rays[row, column]
                ray_span, ray_start = dx * sx + dy * sy + dz * sz, dx * ax + dy * ay + dz * az
                share = (ray_start * ray_span - start_span) / (span_span - ray_span**2 + 1e-12)
                share = min(max(share, 0.0), 1.0)
                px, py, pz = ax + share * sx, ay + share * sy, az + share * sz
                along = px * dx + py * dy + pz * dz
                inside = radius**2 - (px * px + py * py + pz * pz - along**2)
                if inside > 0 and along > 0 and along - math.sqrt(inside) < depth[row, column]:
                    depth[row, column] = along - math.sqrt(inside)
                    image[row, column] = values[index]
    return image
