"""Delay-and-sum power over a grid of directions (Tanigawa et al., eq. 1).

The power of a steered sum is a quadratic form of the microphones' covariance at each frequency.
That form changes slowly with frequency and with direction, at a rate that the aperture bounds. So
it is evaluated at a few Chebyshev nodes of each, and interpolated.
"""

import math

import numpy as np
from scipy import fft

from ultrasonic_core.errors import InputError
from ultrasonic_core.grid import IMAGE_GRID, Grid
from ultrasonic_core.ping import Ping, Rig

_MOST_BYTES = 500_000_000


def range_gate(rig: Rig) -> tuple[int, np.ndarray]:
    """Return the first sample of the reflected wave and a float32 fade-in from there."""
    profile = rig.profile
    nearest = 2 * profile.range[0] / rig.sound_speed
    direct = profile.direct_paths.max() / rig.sound_speed + profile.pulse.duration
    # A long chirp overlaps its own echoes, and cutting it away would leave none of them.
    start = max(nearest, direct) if direct < 2 * nearest + 1e-3 else nearest
    fade = math.ceil(profile.sample_rate / (profile.band[1] - profile.band[0]))
    first = min(round(start * profile.sample_rate), rig.gate_samples // 2)
    fade = min(fade, first // 2 + 1)
    return first, (np.sin(np.pi / 2 * (np.arange(fade) + 0.5) / fade) ** 2).astype(np.float32)


def _nodes(values: np.ndarray, phase: float) -> tuple[np.ndarray, np.ndarray]:
    """Return nodes, and the `(values, nodes)` matrix that interpolates from them.

    `phase` bounds, in radians, how far the function turns from the middle of `values` to an end.
    """
    count = math.ceil(phase + 2.2 * phase ** (1 / 3) + 0.5)
    if count >= len(values):
        return values, np.eye(len(values), dtype=np.float32)
    middle, half = (values[-1] + values[0]) / 2, (values[-1] - values[0]) / 2
    nodes = np.polynomial.chebyshev.chebpts1(count)
    basis = np.polynomial.chebyshev.chebvander
    weights = basis((values - middle) / half, count - 1) @ np.linalg.inv(basis(nodes, count - 1))
    return middle + half * nodes, np.ascontiguousarray(weights, np.float32)


class HeatMapper:
    """The paper's reflected directional heat map H, for any array and any grid."""

    def __init__(self, rig: Rig, grid: Grid = IMAGE_GRID) -> None:
        profile, (low, high) = rig.profile, rig.profile.band
        self._first, self._fade = range_gate(rig)
        self._length = rig.gate_samples - self._first
        size = fft.next_fast_len(self._length, real=True)
        self._gated = np.zeros((profile.channels, size), np.float32)
        frequencies = fft.rfftfreq(size, 1 / profile.sample_rate)
        self._band = slice(
            np.searchsorted(frequencies, low), np.searchsorted(frequencies, high, "right")
        )

        phase_per_hertz = 2 * np.pi * profile.aperture / rig.sound_speed
        tones, weights = _nodes(frequencies[self._band], phase_per_hertz * (high - low) / 2)
        # By Parseval, this makes H the energy of the mean of the aligned microphones.
        weights = weights.T * np.float32(2 / size / profile.channels**2)
        self._tone_weights = np.repeat(weights, 2, axis=1)[:, None]
        across, down = (phase_per_hertz * high * angle / 2 for angle in grid.pixel_angles)
        columns, widen = _nodes(np.arange(grid.width, dtype=float), across * grid.width)
        rows, self._heighten = _nodes(np.arange(grid.height, dtype=float), down * grid.height)
        self._widen = np.ascontiguousarray(widen.T)
        self._shape = len(rows), len(columns)
        if 8 * len(tones) * len(rows) * len(columns) * profile.channels > _MOST_BYTES:
            raise InputError(
                f"the sound image of {profile.name} would need over {_MOST_BYTES // 10**6} MB; "
                "narrow its band or its array"
            )
        leads = grid.directions(columns, rows).reshape(-1, 3) @ profile.offsets.T / rig.sound_speed
        self._steering = np.empty((len(tones), *leads.shape), np.complex64)
        for steering, tone in zip(self._steering, tones, strict=True):
            steering[:] = np.exp(-2j * np.pi * tone * leads)

    def __call__(self, ping: Ping) -> np.ndarray:
        """Return float32 `(rows, columns)` in units of full scale squared, summed over samples."""
        self._gated[:, : self._length] = ping.samples[:, self._first :]
        self._gated[:, : len(self._fade)] *= self._fade
        spectrum = np.ascontiguousarray(fft.rfft(self._gated)[:, self._band])
        channels, bins = spectrum.shape
        weighted = (spectrum.view(np.float32) * self._tone_weights).view(np.complex64)
        covariances = (weighted.reshape(-1, bins) @ spectrum.conj().T).reshape(
            -1, channels, channels
        )
        steered = (self._steering @ covariances).view(np.float32)
        power = np.einsum("tdm,tdm->d", steered, self._steering.view(np.float32))
        return (
            self._heighten @ (power.reshape(self._shape) * np.float32(ping.scale**2)) @ self._widen
        )
