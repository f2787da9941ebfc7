"""Seeded random sensors, from a good laboratory build to a poor home-made one."""

import numpy as np

from ultrasonic_core.profile import SensorProfile
from ultrasonic_sim.acoustics import processing_gain
from ultrasonic_sim.air import absorption
from ultrasonic_sim.hardware import Hardware, Interferer

_PERSON = 0.03
"""The strength of a clothed adult."""


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """Draw evenly on a logarithmic scale."""
    return float(low * (high / low) ** rng.random())


def _mostly(rng: np.random.Generator, low: float, high: float, rare: float) -> float:
    """Draw from `low` to `high` and, one time in ten, from there to `rare`."""
    return float(np.interp(rng.random(), (0, 0.9, 1), (low, high, rare)))


def noise_for(profile: SensorProfile, decibels: float) -> float:
    """Return the noise over which a person at the far end of the range stands by `decibels`."""
    far = profile.range[1]
    echo = _PERSON / far**2 * 10 ** (-absorption(profile.carrier, 20, 50) * far / 10)
    return min(echo * processing_gain(profile) / 10 ** (decibels / 20), 0.05)


def random_hardware(profile: SensorProfile, rng: np.random.Generator) -> Hardware:
    """Draw a sensor. Whoever builds one makes it reach its range, so that sets the noise."""
    leak = log_uniform(rng, 0.01, 0.08)
    direct = leak / max(profile.direct_paths.min(), 0.02)
    dead = rng.choice(3, p=[0.85, 0.1, 0.05]) if profile.channels >= 12 else 0
    return Hardware(
        gain=log_uniform(rng, 0.03, 1.5) / direct,
        noise=noise_for(profile, _mostly(rng, 16, 40, 56)),
        beam=rng.uniform(30, 65),
        leak=leak,
        ringing=log_uniform(rng, 0.3e-4, 6e-4),
        detuning=rng.uniform(-0.7, 0.7),
        tilt=rng.uniform(-8, 4),
        board=rng.uniform(0, 0.4),
        gain_error=rng.uniform(0, 1.5),
        phase_error=rng.uniform(0, 10),
        dead=tuple(rng.choice(profile.channels, dead, replace=False).tolist()),
        offset=rng.uniform(-0.35, 0.35),
        drift=rng.uniform(-100, 100),
        jitter=rng.uniform(0, 2e-6) * (rng.random() < 0.3),
    )


def random_interference(
    profile: SensorProfile, hardware: Hardware, rng: np.random.Generator
) -> tuple[Interferer, ...]:
    """Draw, one time in five, a whining power supply or another sensor."""
    if rng.random() > 0.2:
        return ()
    where = {"azimuth": rng.uniform(-70, 70), "elevation": rng.uniform(-30, 30)}
    if rng.random() < 0.5:
        level = hardware.noise * log_uniform(rng, 0.02, 0.5)
        return (Interferer(kind="tone", level=level, hertz=rng.uniform(*profile.band), **where),)
    level = min(hardware.noise * 10 ** (_mostly(rng, 0, 34, 60) / 20), 0.1)
    hertz = rng.uniform(0.3, 0.9) / profile.period
    return (
        Interferer(
            kind="reversed-pings" if rng.integers(2) else "pings", level=level, hertz=hertz, **where
        ),
    )
