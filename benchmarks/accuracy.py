"""Measure how exact the driver and the beamformer are, on simulated `array62k` recordings."""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "test"))

from literal_sum import delay_and_sum
from rigs import ARRAY, Samples, decibels, degrees_between, open_air, place

from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_beamformer.heat_map import HeatMapper
from ultrasonic_core.conditioning import Conditioner
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.ping import Rig
from ultrasonic_driver.driver import find_pings
from ultrasonic_sim.random_scene import Mix, random_scene
from ultrasonic_sim.simulator import Simulator

RIG = Rig(ARRAY)


def reflector_errors() -> tuple[float, float]:
    """Return the worst error in degrees and metres of 500 reflectors, heard through the driver."""
    beamformer, errors = Beamformer(), []
    places = np.random.default_rng(7).uniform((0.5, -40, -30), (3.5, 40, 30), (500, 3))
    for seed, (distance, azimuth, elevation) in enumerate(places):
        target = place(distance, azimuth, elevation)
        heard = open_air(ARRAY, [target], 0.1 * distance, 3, seed, drift=50).recording(0.0101)
        (point,) = beamformer(next(find_pings(Samples(heard), RIG))).points[:, :3]
        errors.append((degrees_between(point, target), abs(np.linalg.norm(point) - distance)))
    return tuple(np.max(errors, axis=0))


def image_error() -> float:
    """Return the worst pixel's error over the peak, on every fourth row and column of ten rooms."""
    directions = IMAGE_GRID.directions(np.arange(0, 180, 4), np.arange(0, 120, 4)).reshape(-1, 3)
    errors = []
    for seed in range(10):
        ping = Simulator(random_scene(seed, ARRAY, Mix(seconds=0.2)), ARRAY).ping(1)
        exact = delay_and_sum(ping, directions)
        heat = HeatMapper(ping.rig)(ping)[::4, ::4].ravel()
        errors.append(np.abs(heat - exact).max() / exact.max())
    return max(errors)


def cancellation() -> float:
    """Return the least dB by which a still echo cancels between pings, at 100 ppm either way."""
    left = []
    for drift in (-100, 100):
        simulator = open_air(ARRAY, [place(1.0, -15, 5)], 0.5, 100, drift=drift, noise=5e-5)
        pings = find_pings(Samples(simulator.recording(0.0123)), RIG)
        echoes = [ping.samples[:, 1100:1400] * ping.scale for ping in pings]
        left += [decibels(after - before, before) for before, after in pairwise(echoes)]
    return -max(left)


def stopband() -> float:
    """Return the least dB by which conditioning lowers a tone's peak, from 20 Hz to 8 kHz."""
    conditioner, peaks = Conditioner(RIG), []
    for frequency in np.linspace(20, 8000, 200):
        tone = np.cos(2 * np.pi * frequency / ARRAY.sample_rate * np.arange(9000), dtype=float)
        raw = np.tile(tone.astype(np.float32), (ARRAY.channels, 1))
        ping = conditioner(lambda start, count, raw=raw: raw[:, start : start + count], 1000.3, 0)
        peaks.append(np.abs(ping.samples).max() * ping.scale)
    return -20 * np.log10(max(peaks))


if __name__ == "__main__":
    degrees, metres = reflector_errors()
    print(f"reflector: {degrees:.2f} degrees, {100 * metres:.2f} cm")
    print(f"sound image: {image_error():.2%} of peak")
    print(f"cancellation: {cancellation():.1f} dB")
    print(f"stopband: {stopband():.0f} dB")
