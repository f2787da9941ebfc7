"""Pulse compression: from samples to a complex envelope that peaks where a pulse began."""

import math

import numpy as np
from scipy import fft

from ultrasonic_core.profile import SensorProfile
from ultrasonic_core.pulse import pulse_spectrum


class PulseCompressor:
    """A matched filter, tapered against range sidelobes, for blocks of one length.

    The output is analytic and shifted down by `shift` Hz, with one cell per `step` samples. An
    echo of the pulse at amplitude 1 peaks at 1.
    """

    def __init__(self, profile: SensorProfile, samples: int, max_bandwidth: float = np.inf) -> None:
        rate, carrier = profile.sample_rate, profile.carrier
        low = max(profile.band[0], carrier - max_bandwidth / 2)
        high = min(profile.band[1], carrier + max_bandwidth / 2)
        room = (profile.pulse.duration + 4 / (high - low)) * rate
        self._size = fft.next_fast_len(samples + math.ceil(room), real=True)
        self._bins = slice(math.ceil(low / rate * self._size), int(high / rate * self._size) + 1)
        self.frequencies = fft.rfftfreq(self._size, 1 / rate)[self._bins]
        self._cells = fft.next_fast_len(2 * len(self.frequencies))
        self.step = self._size / self._cells
        self.shift = float(self.frequencies[0])

        pulse = pulse_spectrum(profile.pulse, rate, self._size)[self._bins]
        power = np.abs(pulse) ** 2
        taper = np.sin(np.pi * (self.frequencies - low) / (high - low)) ** 2
        # Flatten the ripple in a chirp's spectrum; a burst's nulls are left to the matched filter.
        floor = power.max() * (0.1 if profile.pulse.kind == "chirp" else 10.0)
        weights = taper * pulse.conj() / (power + floor)
        response = (weights * pulse).real
        self._weights = (weights * self._cells / response.sum()).astype(np.complex64)
        self.carrier = float(np.average(self.frequencies, weights=response))
        self.resolution = float(response.max() / response.sum() * self._size)
        """The compressed pulse's width in samples."""

    def spectrum(self, samples: np.ndarray) -> np.ndarray:
        """Return the compressed spectrum of `(..., samples)` at `frequencies`."""
        padded = np.empty((*samples.shape[:-1], self._size), np.float32)
        padded[..., : samples.shape[-1]], padded[..., samples.shape[-1] :] = samples, 0
        return fft.rfft(padded)[..., self._bins] * self._weights

    def cells(self, spectrum: np.ndarray) -> np.ndarray:
        """Turn a compressed spectrum into complex64 `(..., cells)`."""
        return fft.ifft(spectrum, self._cells)

    def __call__(self, samples: np.ndarray, scale: float = 1.0) -> np.ndarray:
        """Compress `(..., samples)` times `scale` to complex64 `(..., cells)`."""
        return self.cells(self.spectrum(samples) * np.float32(scale))
