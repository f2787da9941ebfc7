"""The sensor's transducers and electronics: from arrivals to the samples of its converter."""

import math
from functools import cache

import numpy as np
from scipy import fft
from scipy.interpolate import CubicSpline
from scipy.special import ndtri

from ultrasonic_core.conditioning import band_response, filter_margin, stop_edges
from ultrasonic_core.errors import InputError
from ultrasonic_core.ping import Rig
from ultrasonic_core.pulse import pulse_spectrum
from ultrasonic_sim.hardware import Hardware
from ultrasonic_sim.synthesis import add_arrivals

_OVERSAMPLING = 2.4
_DOPPLER_STEP = 0.4
"""Radians by which neighbouring Doppler shifts part, over the pulse's RMS length."""
_FASTEST = 30.0
"""The path rate, in m/s, beyond which the shift within a pulse grows no more."""
_NORMAL = ndtri((np.arange(2**16) + 0.5) / 2**16).astype(np.float32)
"""Quantiles of the normal distribution: looking one up is several times faster than drawing."""


class Receiver:
    """Renders any stretch of samples. Only the profile's band and its skirts hold signal.

    `dulling` is how much more the air absorbs at higher frequencies, in nepers per metre and hertz.
    """

    def __init__(
        self, rig: Rig, hardware: Hardware, dulling: float, rng: np.random.Generator
    ) -> None:
        profile = rig.profile
        if max(hardware.dead, default=0) >= profile.channels:
            raise InputError(
                f"hardware.dead: {profile.name} has channels 0 to {profile.channels - 1}"
            )
        self._rig, self._hardware, self._dulling = rig, hardware, dulling
        self._microphones = np.array(profile.microphones)
        self._ringing = hardware.ringing if profile.pulse.kind == "burst" else 0.0
        gains = 10 ** (rng.normal(0, hardware.gain_error, profile.channels) / 20)
        gains[list(hardware.dead)] = 0
        phases = np.radians(rng.normal(0, hardware.phase_error, profile.channels))
        self.channels = (hardware.gain * gains * np.exp(1j * phases))[:, None].astype(np.complex64)
        """Each microphone's complex gain."""
        self._seed = int(rng.integers(2**63))
        self.middle = profile.pulse.duration / 2 + self._ringing / 2
        """Seconds from the emission to the middle of the pulse's energy."""
        length = math.hypot(profile.pulse.duration / math.sqrt(12), self._ringing / 2)
        self._rate_step = _DOPPLER_STEP * rig.sound_speed / (2 * np.pi * profile.carrier * length)
        self.lead = filter_margin(profile)
        """Samples by which an arrival can be heard early, through the band's edges."""
        sounding = profile.pulse.duration + 12 * self._ringing
        self.tail = self.lead + math.ceil(sounding * profile.sample_rate)
        """Samples for which an arrival goes on."""
        self._emitted, self._filter = cache(self._emitted_spectrum), cache(self._doppler_filter)

    def sound(self, arrivals: np.ndarray, count: int, reverse: bool = False) -> np.ndarray:
        """Return float32 `(microphones, count)` from `(7, n)` arrivals, whose last row it spends.

        That row is the sample at which each arrival's pulse left. `reverse` plays it backwards.
        """
        profile = self._rig.profile
        size = fft.next_fast_len(self.tail + count + self.lead + 16, real=True)
        bins, centre = self._bins(size)
        cells = fft.next_fast_len(math.ceil(_OVERSAMPLING * len(bins)))
        cell_rate = profile.sample_rate * cells / size
        arrivals[6] = (arrivals[6] + self.tail) * (cells / size)
        rates = np.clip(arrivals[5], -_FASTEST, _FASTEST) / self._rate_step
        nodes = range(math.floor(rates.min(initial=0)), math.ceil(rates.max(initial=0)) + 1)
        response = np.zeros((len(nodes), profile.channels, cells), np.complex64)
        add_arrivals(
            response,
            arrivals,
            self._microphones,
            cell_rate / self._rig.sound_speed,
            centre / cells,
            self._dulling * cell_rate / (2 * np.pi),
            nodes[0] * self._rate_step,
            self._rate_step,
        )
        spectrum = np.zeros((profile.channels, size // 2 + 1), np.complex64)
        below, above = spectrum[:, bins[0] : centre], spectrum[:, centre : bins[-1] + 1]
        split = below.shape[1]
        for node, layer in zip(nodes, fft.fft(response, overwrite_x=True), strict=True):
            weights = self._filter(size, cells, node, reverse)
            below += layer[:, cells - split :] * weights[:split]
            above += layer[:, : len(bins) - split] * weights[split:]
        spectrum[:, bins[0] : bins[-1] + 1] *= self.channels
        return fft.irfft(spectrum, size)[:, self.tail : self.tail + count]

    def convert(self, sound: np.ndarray, start: float) -> np.ndarray:
        """Add noise and DC to the sound from sample `start`, and clip it."""
        hardware = self._hardware
        bits = np.random.SFC64([self._seed, round(start) % 2**63]).random_raw(sound.size // 4 + 1)
        samples = _NORMAL.take(bits.view("<u2")[: sound.size], mode="wrap").reshape(sound.shape)
        samples *= hardware.gain * hardware.noise
        samples += sound
        samples += hardware.offset
        return np.clip(samples, -1, 1, out=samples)

    def _bins(self, size: int) -> tuple[range, int]:
        """Return the bins of the band with its skirts, and the carrier's bin."""
        profile = self._rig.profile
        low, high = (edge / profile.sample_rate * size for edge in stop_edges(profile))
        return range(math.ceil(low), int(high)), round(profile.carrier / profile.sample_rate * size)

    def _emitted_spectrum(self, size: int) -> CubicSpline:
        """Return the spectrum of what leaves the emitter, timed from its middle."""
        profile, hardware = self._rig.profile, self._hardware
        frequencies = fft.rfftfreq(size, 1 / profile.sample_rate)
        spectrum = pulse_spectrum(profile.pulse, profile.sample_rate, size)
        resonance = profile.carrier * (1 + hardware.detuning / 100)
        spectrum /= 1 + 2j * np.pi * (frequencies - resonance) * self._ringing
        across = np.clip((frequencies - profile.carrier) / np.ptp(profile.band), -1, 1)
        spectrum *= 10 ** (hardware.tilt * across / 20)
        return CubicSpline(frequencies, spectrum * np.exp(2j * np.pi * frequencies * self.middle))

    def _doppler_filter(self, size: int, cells: int, node: int, reverse: bool) -> np.ndarray:
        """Return the band's response to an impulse whose path grows at `node` rate steps."""
        profile, (band, centre) = self._rig.profile, self._bins(size)
        bins = np.array(band)
        frequencies = bins * profile.sample_rate / size
        pace = 1 - node * self._rate_step / self._rig.sound_speed
        pulse = self._emitted(size)(np.minimum(frequencies / pace, profile.sample_rate / 2)) / pace
        response = (pulse.conj() if reverse else pulse) * np.exp(
            -2j * np.pi * frequencies * self.middle
        )
        response *= band_response(profile, frequencies) / np.sinc((bins - centre) / cells) ** 4
        return response.astype(np.complex64)
