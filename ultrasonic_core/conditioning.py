"""Turn raw samples into a ping: remove DC and audible sound, align, crop and quantise."""

import math
from collections.abc import Callable

import numpy as np
from scipy import fft
from scipy.special import ndtr

from ultrasonic_core.ping import Ping, Rig
from ultrasonic_core.profile import SensorProfile

# A Gaussian edge falls from -0.1 dB to -110 dB within seven standard deviations.
_PASS, _STOP = 2.3, 4.7

Read = Callable[[int, int], np.ndarray]
"""`read(start, count)` returns raw float32 samples, `(microphones, count)`."""


def stop_edges(profile: SensorProfile) -> tuple[float, float]:
    """Return the frequencies below and above which conditioning leaves nothing."""
    low, high = profile.band
    # As gentle as the audible range allows, since a sharper edge rings for longer.
    width = min(8000.0, max(low - 20_000, min(low - 16_000, 4000.0), 2000.0))
    return low - width, min(high + 8000.0, profile.sample_rate / 2)


def _edge_deviations(profile: SensorProfile) -> tuple[float, float]:
    (low, high), (stop_low, stop_high) = profile.band, stop_edges(profile)
    return (low - stop_low) / (_PASS + _STOP), max(stop_high - high, 500.0) / (_PASS + _STOP)


def band_response(profile: SensorProfile, frequencies: np.ndarray) -> np.ndarray:
    """Return the zero-phase gain of the conditioning filter."""
    (stop_low, stop_high), (rise, fall) = stop_edges(profile), _edge_deviations(profile)
    rising = ndtr((frequencies - stop_low) / rise - _STOP)
    return rising * ndtr((stop_high - frequencies) / fall - _STOP)


def filter_margin(profile: SensorProfile) -> int:
    """Count the samples that the conditioning filter reaches to either side."""
    return math.ceil(5 * profile.sample_rate / (2 * np.pi * min(_edge_deviations(profile))))


def quantised(echo: np.ndarray) -> tuple[np.ndarray, float]:
    """Return int16 samples that fill their range, and their scale."""
    scale = float(np.float32(max(echo.max(), -echo.min(), 1e-20) / 32767))
    samples = echo * np.float32(1 / scale)
    return np.rint(samples, out=samples).astype(np.int16), scale


class Conditioner:
    """The one way from raw samples, real or simulated, to a `Ping`."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._margin = filter_margin(rig.profile)
        self._count = rig.gate_samples + 2 * self._margin
        self._size = fft.next_fast_len(self._count, real=True)
        cycles = fft.rfftfreq(self._size)
        gain = band_response(rig.profile, cycles * rig.profile.sample_rate)
        # Smaller gains would give subnormal numbers, on which a processor is slow.
        (passed,) = np.nonzero(gain > 1e-12)
        self._bins = slice(passed[0], passed[-1] + 1)
        self._gain, self._radians = gain[self._bins], 2 * np.pi * cycles[self._bins]

    def __call__(self, read: Read, emission: float, sequence: int) -> Ping:
        """Cut the ping that left at the fractional sample `emission`."""
        whole = math.floor(emission)
        raw = read(whole - self._margin, self._count)
        advance = np.exp(1j * (emission - whole) * self._radians)
        padded = np.zeros((len(raw), self._size), np.float32)
        # A large offset would otherwise set the FFT's rounding noise.
        np.subtract(raw, raw[:, :1], out=padded[:, : self._count])
        spectrum = fft.rfft(padded)
        spectrum[:, : self._bins.start] = spectrum[:, self._bins.stop :] = 0
        spectrum[:, self._bins] *= (self._gain * advance).astype(np.complex64)
        echo = fft.irfft(spectrum, self._size)[:, self._margin : self._count - self._margin]
        stamp = round(max(emission, 0.0) / self._rig.profile.sample_rate * 1e9)
        return Ping(self._rig, stamp, sequence, *quantised(echo))
