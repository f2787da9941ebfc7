"""A simulated front end: the packets that its firmware would send."""

import math
from functools import lru_cache

import numpy as np
from scipy.signal import firwin, kaiserord, resample_poly

from ultrasonic_core.errors import InputError
from ultrasonic_core.packets import SPEECH, Packet, geometry_of, lead_seconds
from ultrasonic_sim.simulator import Simulator

_OVERSAMPLING, _STOPBAND_DECIBELS, _KEPT_SECONDS = 2.2, 110, 20


class Device:
    """Sends raw samples, or with `baseband`, I and Q at about twice the band's width."""

    def __init__(self, simulator: Simulator, baseband: bool = False) -> None:
        self.simulator, profile = simulator, simulator.rig.profile
        rate, width = round(profile.sample_rate), _OVERSAMPLING * np.ptp(profile.band)
        steps = [step for step in range(1, 257) if rate % step == 0 and rate / step >= width]
        self._step = max(steps, default=1) if baseband else 1
        self._centre = round(np.mean(profile.band)) if baseband else 0
        self._lead = math.ceil(lead_seconds(profile) * rate / self._step)
        self._count = 2 * self._lead + math.ceil(simulator.rig.gate_samples / self._step)
        if self._count >= 2**16:
            raise InputError(f"{profile.name}: a ping has more samples than a packet holds")
        half = np.ptp(profile.band) / 2
        # The filter must stop both what would fold into the band, and speech.
        stop = max(min(rate / self._step - half, self._centre - SPEECH), 1.2 * half)
        taps, shape = kaiserord(_STOPBAND_DECIBELS, 2 * (stop - half) / rate)
        self._extra = math.ceil(taps / 2 / self._step) * baseband
        self._taps = firwin(taps | 1, min((stop + half) / rate, 0.99), window=("kaiser", shape))
        self.seconds = (self._count - self._lead) * self._step / rate
        """From a ping's emission until its packet is ready."""
        self._kept = round(_KEPT_SECONDS / profile.period)
        self._samples = lru_cache(self._kept)(self._converted)

    def prepare(self, pings: int) -> None:
        """Simulate the first pings now, since a scene with a fan can take longer than it plays."""
        for index in range(min(pings, self.simulator.count, self._kept)):
            self._samples(index)

    def packet(self, index: int, sequence: int) -> Packet:
        """Return one of the scene's pings as the device's `sequence`-th."""
        profile = self.simulator.rig.profile
        rate, time = round(profile.sample_rate) // self._step, sequence * profile.period
        form = geometry_of(profile), rate, self._centre, self._lead
        return Packet(sequence % 2**32, round(time * 1e6), *form, *self._samples(index))

    def _converted(self, index: int) -> tuple[np.ndarray, bool]:
        """Return a ping's samples as they are sent, and whether they clipped."""
        profile, step = self.simulator.rig.profile, self._step
        rate, extra = round(profile.sample_rate), self._extra
        first, count = -(self._lead + extra) * step, (self._count + 2 * extra) * step
        samples = self.simulator.read(self.simulator.emissions[index] + first, count)
        clipped = bool(np.abs(samples).max() >= 1)
        if self._centre:
            mixer = 2 * np.exp(-2j * np.pi * self._centre / rate * (first + np.arange(count)))
            mixed = resample_poly(samples * mixer, 1, step, axis=1, window=self._taps)[
                :, extra:-extra
            ]
            samples = np.stack([mixed.real, mixed.imag], axis=-1)
        whole = np.rint(samples.swapaxes(0, 1) * 2**15).clip(-(2**15), 2**15 - 1).astype(np.int16)
        return whole, clipped
