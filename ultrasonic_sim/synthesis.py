"""Lay arrivals onto each microphone's complex baseband, each with its own exact delay."""

import math

import numpy as np
from numba import njit

_BATCH = 256


@njit(inline="always", fastmath=True)
def _turn(cycles: float) -> complex:
    """Return `exp(2j * pi * cycles)` to 1e-6, in a form that the compiler can vectorise."""
    x = (cycles - math.floor(cycles + 0.5)) * (math.pi / 2)
    q = x * x
    quarter = complex(
        1 + q * (-1 / 2 + q * (1 / 24 + q * (-1 / 720 + q / 40320))),
        x * (1 + q * (-1 / 6 + q * (1 / 120 + q * (-1 / 5040 + q / 362880)))),
    )
    half = quarter * quarter
    return half * half


@njit(cache=True, fastmath=True, error_model="numpy")
def stir(arrivals: np.ndarray, eddies: np.ndarray, t: float, kelvin: float) -> None:
    """Shorten each path by as much as the air half way along it is warmer than `kelvin`."""
    xs, ys, zs, paths = arrivals[0], arrivals[1], arrivals[2], arrivals[3]
    warmer = np.zeros(len(xs))
    for k in range(len(eddies)):
        kx, ky, kz, size = eddies[k, 0] / 2, eddies[k, 1] / 2, eddies[k, 2] / 2, eddies[k, 5]
        phase = eddies[k, 3] * t + eddies[k, 4]
        for i in range(len(xs)):
            warmer[i] += size * _turn(kx * xs[i] + ky * ys[i] + kz * zs[i] + phase).real
    for i in range(len(xs)):
        whole = paths[i] + math.sqrt(xs[i] ** 2 + ys[i] ** 2 + zs[i] ** 2)
        paths[i] -= whole * warmer[i] / (2 * kelvin)


@njit(cache=True, fastmath=True, error_model="numpy")
def add_arrivals(
    response: np.ndarray,
    arrivals: np.ndarray,
    microphones: np.ndarray,
    cells_per_metre: float,
    cycles_per_cell: float,
    dulling: float,
    slowest: float,
    rate_step: float,
) -> None:
    """Add impulses to `response`, complex64 `(rates, microphones, cells)`.

    Rows 0 to 5 of `arrivals` are as in `propagation`, and row 6 is the cell of the emission. An
    impulse is shared between the two nearest path rates, which start at `slowest`. It is spread
    over cells by a cubic B-spline, whose spectrum the caller divides out. Air takes more from the
    top of the band, which is a delay of `-1j * dulling` cells a metre.
    """
    cells = response.shape[2]
    flat = response.reshape(-1).view(np.float32)
    weights, places = np.empty((8, _BATCH), np.float32), np.empty(_BATCH, np.int64)
    layers, shares = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.float32)
    layer = 2 * cells * len(microphones)
    for start in range(0, arrivals.shape[1], _BATCH):
        stop = min(start + _BATCH, arrivals.shape[1])
        xs, ys, zs = arrivals[0][start:stop], arrivals[1][start:stop], arrivals[2][start:stop]
        paths, pressures = arrivals[3][start:stop], arrivals[4][start:stop]
        emissions = arrivals[6][start:stop]
        for i in range(len(xs)):
            node = min(
                max((arrivals[5, start + i] - slowest) / rate_step, 0.0), len(response) - 1.0
            )
            layers[i], shares[i] = int(node) * layer, node - int(node)
        for m in range(len(microphones)):
            mx, my, mz = microphones[m, 0], microphones[m, 1], microphones[m, 2]
            for i in range(len(xs)):
                back = math.sqrt((xs[i] - mx) ** 2 + (ys[i] - my) ** 2 + (zs[i] - mz) ** 2)
                delay = emissions[i] + (paths[i] + back) * cells_per_metre
                whole = np.floor(delay)
                places[i] = int(whole)
                a = complex(delay - whole, -min(dulling * (paths[i] + back), 1.2))
                b = 1 - a
                # No pressure grows without bound: closer than its own size, a source is no point.
                value = _turn(-cycles_per_cell * delay) * (pressures[i] / (6 * max(back, 0.02)))
                w0, w3 = value * b * b * b, value * a * a * a
                w1, w2 = value * (4 - 6 * a * a) + 3 * w3, value * (4 - 6 * b * b) + 3 * w0
                weights[0, i], weights[1, i], weights[2, i], weights[3, i] = (
                    w0.real,
                    w0.imag,
                    w1.real,
                    w1.imag,
                )
                weights[4, i], weights[5, i], weights[6, i], weights[7, i] = (
                    w2.real,
                    w2.imag,
                    w3.real,
                    w3.imag,
                )
            for i in range(len(xs)):
                if 1 <= places[i] < cells - 2:
                    at, share = np.uint64(layers[i] + 2 * (m * cells + places[i] - 1)), shares[i]
                    for k in range(8):
                        flat[at + np.uint64(k)] += weights[k, i] * (np.float32(1) - share)
                    if share > 0:
                        for k in range(8):
                            flat[at + np.uint64(layer + k)] += weights[k, i] * share
