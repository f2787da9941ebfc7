"""Sound in air."""

import math

import numpy as np

_EDDIES = 8


def absorption(frequency: float, celsius: float, humidity: float) -> float:
    """Return the loss in dB/m at sea level (ISO 9613-1); `humidity` is relative, in percent."""
    kelvin = celsius + 273.15
    warmth = kelvin / 293.15
    vapour = humidity * 10 ** (4.6151 - 6.8346 * (273.16 / kelvin) ** 1.261)
    oxygen = 24 + 4.04e4 * vapour * (0.02 + vapour) / (0.391 + vapour)
    nitrogen = warmth**-0.5 * (9 + 280 * vapour * math.exp(-4.17 * (warmth ** (-1 / 3) - 1)))
    relaxation = 0.01275 * math.exp(-2239.1 / kelvin) / (oxygen + frequency**2 / oxygen)
    relaxation += 0.1068 * math.exp(-3352 / kelvin) / (nitrogen + frequency**2 / nitrogen)
    return 8.686 * frequency**2 * (1.84e-11 * warmth**0.5 + warmth**-2.5 * relaxation)


def turbulence(kelvin: float, rng: np.random.Generator) -> np.ndarray:
    """Draw drifting waves of temperature, as rows of wave vector, hertz, phase and kelvin.

    They are scaled so that the temperature changes by `kelvin`, RMS, in 50 ms.
    """
    octaves = np.linspace(0, 1, _EDDIES)
    hertz = 0.1 * 80**octaves * rng.uniform(0.8, 1.25, _EDDIES)
    # Smaller eddies pass sooner and are weaker, as Kolmogorov has it.
    cycles = 0.1 * 10 ** octaves[:, None] * rng.standard_normal((_EDDIES, 3))
    sizes = hertz ** (-1 / 3)
    change = np.sqrt(np.sum(2 * (sizes * np.sin(np.pi * hertz * 0.05)) ** 2))
    return np.column_stack([cycles, hertz, rng.random(_EDDIES), sizes * kelvin / change])
