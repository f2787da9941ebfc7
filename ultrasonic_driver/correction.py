"""Apply a profile's calibration to pings."""

from dataclasses import replace

import numpy as np
from scipy import fft

from ultrasonic_core.conditioning import band_response, filter_margin, quantised
from ultrasonic_core.ping import Ping, Rig


class Corrector:
    """Turns conditioned pings into those of `rig`, so that no later stage need know of errors."""

    def __init__(self, rig: Rig) -> None:
        self._rig, profile, self._filter = rig, rig.profile, None
        if calibration := profile.calibration:
            shift = 2 * abs(calibration.range_offset) / rig.sound_speed * profile.sample_rate
            room = round(shift) + 4 * filter_margin(profile)
            self._size = fft.next_fast_len(rig.gate_samples + room, real=True)
            frequencies = fft.rfftfreq(self._size, 1 / profile.sample_rate)
            correction = calibration.correction(frequencies, profile.band, rig.sound_speed)
            self._filter = (correction * band_response(profile, frequencies)).astype(np.complex64)

    def __call__(self, ping: Ping) -> Ping:
        """Correct a ping that has not been corrected yet."""
        if self._filter is None:
            return ping
        spectrum = fft.rfft(ping.samples * np.float32(ping.scale), self._size) * self._filter
        samples, scale = quantised(fft.irfft(spectrum, self._size)[:, : self._rig.gate_samples])
        return replace(ping, rig=self._rig, samples=samples, scale=scale)
