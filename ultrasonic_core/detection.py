"""Echo power along range, and the noise that it must stand out from."""

from functools import lru_cache

import numpy as np
from scipy.special import gammaincinv

_QUANTILE = 0.25


def cell_power(echoes: np.ndarray) -> np.ndarray:
    """Return the mean power over microphones of `(microphones, cells)` echoes."""
    if echoes.ndim == 2 and echoes.dtype == np.complex64:
        if echoes.flags.f_contiguous:
            parts = echoes.T.view(np.float32)
            return np.einsum("ij,ij->i", parts, parts) / len(echoes)
        if echoes.flags.c_contiguous:
            sums = np.einsum("ij,ij->j", parts := echoes.view(np.float32), parts)
            return (sums[::2] + sums[1::2]) / len(echoes)
    return (echoes.real**2 + echoes.imag**2).sum(axis=0) / len(echoes)


@lru_cache
def _quantile_of_noise(channels: int) -> float:
    return float(gammaincinv(channels, _QUANTILE) / channels)


def local_noise(power: np.ndarray, window: int, channels: int) -> np.ndarray:
    """Estimate each cell's mean noise power from the quieter cells within about `window` of it.

    A low quantile ignores the echoes themselves, as in ordered-statistic CFAR.
    """
    blocks = max(len(power) // window, 1)
    size = len(power) // blocks
    rank = int(_QUANTILE * size)
    levels = np.partition(power[: blocks * size].reshape(blocks, size), rank)[:, rank]
    noise = np.interp(np.arange(len(power)), (np.arange(blocks) + 0.5) * size, levels)
    # Below this lie the rounding errors of 16-bit samples and 32-bit transforms.
    least = 1e-11 * power.max() + 1e-30
    return np.maximum(noise / _quantile_of_noise(channels), least).astype(power.dtype)
