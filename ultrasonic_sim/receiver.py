"""The sensor's electronics: from arrivals to the samples of its converter."""

import math
from collections.abc import Iterable

import numpy as np
from scipy import fft

from ultrasonic_core.conditioning import band_response, filter_margin, stop_edges
from ultrasonic_core.profile import SensorProfile
from ultrasonic_core.pulse import pulse_spectrum
from ultrasonic_sim.kernels import add_arrivals
from ultrasonic_sim.scene import Hardware


class Receiver:
    """Renders any stretch of samples. Only the profile's band and its skirts hold signal."""

    def __init__(
        self, profile: SensorProfile, hardware: Hardware, rng: np.random.Generator
    ) -> None:
        self._profile, self._hardware, self._rng = profile, hardware, rng
        self._ringing = hardware.ringing if profile.pulse.kind == "burst" else 0.0
        gains = 10 ** (rng.normal(0, hardware.gain_error, profile.channels) / 20)
        phases = np.radians(rng.normal(0, hardware.phase_error, profile.channels))
        self._channels = (hardware.gain * gains * np.exp(1j * phases))[:, None]
        self._filters: dict[int, tuple[np.ndarray, int, np.ndarray]] = {}
        self.lead = filter_margin(profile)
        """Samples by which an arrival can be heard early, through the band's edges."""
        sounding = profile.pulse.duration + 12 * self._ringing
        self.tail = self.lead + math.ceil(sounding * profile.sample_rate)
        """Samples for which an arrival goes on."""

    def __call__(self, arrivals: Iterable[tuple[np.ndarray, np.ndarray]], count: int) -> np.ndarray:
        """Return float32 `(microphones, count)` from pairs of delays in samples and pressures."""
        hardware, channels = self._hardware, self._profile.channels
        used = self.tail + count + self.lead
        size = fft.next_fast_len(used + 2, real=True)
        bins, centre, response = self._filter(size)
        baseband = np.zeros((channels, size), np.complex64)
        for delays, pressures in arrivals:
            add_arrivals(baseband[:, :used], delays + self.tail, pressures, centre / size)
        spectrum = np.zeros((channels, size // 2 + 1), np.complex64)
        spectrum[:, bins] = fft.fft(baseband, overwrite_x=True)[:, bins - centre] * response
        samples = self._rng.standard_normal((channels, count), np.float32)
        samples *= hardware.gain * hardware.noise
        samples += fft.irfft(spectrum, size)[:, self.tail : self.tail + count] + hardware.offset
        return np.clip(samples, -1, 1, out=samples)

    def _filter(self, size: int) -> tuple[np.ndarray, int, np.ndarray]:
        """Return the band's bins, the carrier's bin, and each channel's response in the band."""
        if size not in self._filters:
            profile, rate = self._profile, self._profile.sample_rate
            low, high = stop_edges(profile)
            bins = np.arange(math.ceil(low / rate * size), int(high / rate * size))
            centre, frequencies = round(profile.carrier / rate * size), bins * rate / size
            response = pulse_spectrum(profile.pulse, rate, size)[bins]
            response *= band_response(profile, frequencies) / np.sinc((bins - centre) / size) ** 4
            response /= 1 + 2j * np.pi * (frequencies - profile.carrier) * self._ringing
            self._filters[size] = bins, centre, (self._channels * response).astype(np.complex64)
        return self._filters[size]
