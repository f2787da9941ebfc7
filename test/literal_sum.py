"""The slow, plain beamformer that the fast one is checked against."""

import numpy as np

from ultrasonic_beamformer.heat_map import range_gate


def delay_and_sum(ping, directions):
    """Eq. 1 as written: band-pass, delay each microphone exactly, add them, and sum the power."""
    rig, profile = ping.rig, ping.rig.profile
    first, fade = range_gate(rig)
    reflected = ping.samples[:, first:] * ping.scale
    reflected[:, : len(fade)] *= fade
    size = 8192
    frequencies = np.fft.rfftfreq(size, 1 / profile.sample_rate)
    band = (frequencies >= profile.band[0]) & (frequencies <= profile.band[1])
    spectra = np.fft.rfft(reflected, size)
    power = []
    for direction in directions:
        delays = profile.offsets @ direction / rig.sound_speed
        delayed = np.zeros_like(spectra)
        delayed[:, band] = spectra[:, band] * np.exp(
            -2j * np.pi * np.outer(delays, frequencies[band])
        )
        power.append(np.sum(np.fft.irfft(delayed, size).mean(axis=0) ** 2))
    return np.array(power)
