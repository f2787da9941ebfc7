"""Sound from other sources."""

import math

import numpy as np

from ultrasonic_core.errors import InputError
from ultrasonic_core.grid import unit_vectors
from ultrasonic_core.ping import Rig
from ultrasonic_sim.hardware import Interferer
from ultrasonic_sim.receiver import Receiver

_DISTANCE = 3.0
_LOWEST_TONE = 500.0


def interference(
    source: Interferer, rig: Rig, receiver: Receiver, start: float, count: int
) -> np.ndarray | float:
    """Return what the microphones hear of a source, `(microphones, count)` from sample `start`."""
    rate = rig.profile.sample_rate
    direction = unit_vectors(np.radians(source.azimuth), np.radians(source.elevation))
    if source.hertz >= (rate / 2 if source.kind == "tone" else 1000):
        raise InputError(f"interference: {source.hertz:g} Hz is too high for {source.kind}")
    if source.kind == "tone":
        if source.hertz < _LOWEST_TONE:
            raise InputError(f"interference: hertz is {source.hertz:g}; give a tone in Hz, not kHz")
        leads = np.array(rig.profile.microphones) @ direction / rig.sound_speed
        heard = source.level * receiver.channels[:, 0] * np.exp(2j * np.pi * source.hertz * leads)
        wave = np.exp(2j * np.pi * source.hertz / rate * (start + np.arange(count)))
        pairs = np.column_stack([heard.real, -heard.imag]).astype(np.float32)
        return pairs @ np.array([wave.real, wave.imag], np.float32)
    period, flight = rate / source.hertz, _DISTANCE / rig.sound_speed * rate
    first = math.ceil((start - receiver.tail - flight) / period)
    emissions = np.arange(first, (start + count + receiver.lead - flight) / period) * period
    if not len(emissions):
        return 0.0
    arrivals = np.zeros((7, len(emissions)))
    arrivals[:3], arrivals[4] = _DISTANCE * direction[:, None], _DISTANCE * source.level
    arrivals[6] = emissions - start
    return receiver.sound(arrivals, count, reverse=source.kind == "reversed-pings")
