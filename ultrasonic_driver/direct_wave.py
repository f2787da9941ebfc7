"""Time a ping's direct wave against the ones before it, to a small fraction of a sample."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.conditioning import Read, filter_margin
from ultrasonic_core.ping import Rig

_BEFORE, _AFTER = 1.5, 0.25
"""The stretch that is compared, in pulse widths around the peak. Echoes come after it."""


class Listener:
    """Gives the compressed, analytic signal near any moment, at any fractional sample."""

    def __init__(self, rig: Rig, read: Read) -> None:
        profile, self._read = rig.profile, read
        pulse = math.ceil(profile.pulse.duration * profile.sample_rate)
        self.width = PulseCompressor(profile, 4 * pulse + 1024).resolution
        """The compressed pulse's width in samples."""
        self.flights = profile.direct_paths / rig.sound_speed * profile.sample_rate
        self._fade = max(filter_margin(profile), round(self.width))
        self._lead = self._fade + math.ceil(6 * self.width)
        self._count = 2 * self._lead + pulse
        self._compressor = PulseCompressor(profile, self._count)
        # Fading the ends keeps loud, low sound from spreading into the band.
        edge = np.minimum(np.arange(self._count), np.arange(self._count)[::-1]) / self._fade
        self._window = (np.sin(np.pi / 2 * np.minimum(edge, 1)) ** 4).astype(np.float32)
        self.radians = 2 * np.pi * self._compressor.frequencies / profile.sample_rate
        """The phase that each frequency of a spectrum turns through per sample."""

    def spectrum(self, at: float) -> np.ndarray:
        """Return `(microphones, frequencies)` whose sum over frequencies is the signal `at`."""
        start = round(at) - self._lead
        raw = self._read(start, self._count)
        spectrum = self._compressor.spectrum((raw - raw[:, :1]) * self._window)
        return spectrum * np.exp(1j * self.radians * (at - start))

    def waves(self, lags: np.ndarray) -> np.ndarray:
        """Return the `(frequencies, lags)` matrix that turns a spectrum into samples."""
        return np.exp(1j * np.outer(self.radians, lags))


@dataclass(frozen=True, eq=False)
class Match:
    """A direct wave's arrival in samples, its variance, and how it compares with the usual one.

    `level` is its amplitude over the usual, and `mismatch` is the share of the usual energy by
    which it differs.
    """

    arrival: float
    variance: float
    level: float
    mismatch: float
    shape: np.ndarray

    @property
    def clean(self) -> bool:
        """Whether this is the direct wave beyond doubt."""
        return self.mismatch < 0.05

    @property
    def heard(self) -> bool:
        """Whether it could be the direct wave, under a near echo or at a changed level."""
        # Echoes can spoil the peak, but not the quiet before it; noise or a tail would fill that.
        quiet = np.abs(self.shape[: len(self.shape) // 3]).max()
        return bool(self.level > 0.3 and quiet < 0.3 * np.abs(self.shape).max())


class DirectWave:
    """The direct wave as this sensor really hears it, learnt from one that peaks near `near`."""

    def __init__(self, listener: Listener, near: float) -> None:
        self._listener = listener
        width = listener.width
        step = width / 8
        spectrum = listener.spectrum(near)
        lags = np.linspace(-width, width, 33) / 2
        power = (np.abs(spectrum @ listener.waves(lags)) ** 2).sum(axis=0)
        self.first_arrival = near + float(lags[0] + _peak(power) * (lags[1] - lags[0]))

        self._step, self._reach = step, 12
        steps = np.arange(-round(8 * _BEFORE) - self._reach, round(8 * _AFTER) + self._reach + 1)
        self._around = listener.waves(steps * step)
        self._stretch = np.ascontiguousarray(self._around[:, self._reach : -self._reach])
        self._slid = np.arange(2 * self._reach + 1)[:, None] + np.arange(self._stretch.shape[1])
        spectrum = listener.spectrum(self.first_arrival)
        # Steering at the direct wave makes one channel of the array, and quietens echoes in it.
        self._steering = spectrum.sum(axis=1).conj()
        self._steering /= np.linalg.norm(self._steering) + 1e-30
        self.flight = float(np.abs(self._steering) ** 2 @ listener.flights)
        """Samples from emission to arrival; the louder microphones count for more."""
        beam = self._steering @ spectrum
        self._shape, self._heard = beam @ self._stretch, 1
        turning = np.vdot(self._shape, (beam * listener.radians) @ self._stretch).real
        self._radians = float(turning / (np.vdot(self._shape, self._shape).real + 1e-60)) or 1.0

    def match(self, expected: float, sure: bool) -> Match:
        """Measure the direct wave near `expected`. If `sure`, that picks the carrier cycle."""
        beam = self._steering @ self._listener.spectrum(expected)
        stretches = (beam @ self._around)[self._slid]
        fit = 2 * np.abs(stretches @ self._shape.conj()) - (np.abs(stretches) ** 2).sum(axis=1)
        lag = (_peak(fit) - self._reach) * self._step
        by_envelope = self._align(beam, expected, lag)
        if not sure or abs(by_envelope.arrival - expected) * self._radians < np.pi / 2:
            return by_envelope
        on_time = self._align(beam, expected, 0.0)
        better = by_envelope.clean and by_envelope.mismatch < on_time.mismatch / 4
        return by_envelope if better else on_time

    def learn(self, match: Match) -> None:
        """Average the first pings, then follow slow changes such as an emitter warming up."""
        self._heard += 1
        rate = max(1 / self._heard, 0.03) / (1 + (match.mismatch / 0.15) ** 2)
        self._shape = self._shape + max(rate, 0.003) * (match.shape - self._shape)

    def _align(self, beam: np.ndarray, expected: float, lag: float) -> Match:
        """Slide from `lag` to the nearest time at which the carrier's phase agrees."""
        energy = float(np.vdot(self._shape, self._shape).real) + 1e-60
        for _ in range(3):
            shape = (beam * np.exp(1j * self._listener.radians * lag)) @ self._stretch
            product = np.vdot(self._shape, shape) / energy
            lag -= cmath.phase(product) / self._radians
        level = float(abs(product))
        mismatch = max(float(np.vdot(shape, shape).real) / energy + 1 - 2 * level, 1e-9)
        return Match(expected + lag, mismatch / self._radians**2, level, mismatch, shape)


def _peak(values: np.ndarray) -> float:
    """Return the fractional index of the maximum."""
    index = min(max(int(values.argmax()), 1), len(values) - 2)
    before, peak, after = values[index - 1 : index + 2].tolist()
    return index + min(max((before - after) / min(before - 2 * peak + after, -1e-60) / 2, -1), 1)
