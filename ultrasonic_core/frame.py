"""What the beamformer makes of one ping."""

from dataclasses import dataclass
from enum import IntFlag

import numpy as np

from ultrasonic_core.ping import Emission

POINT_FIELDS = ("x", "y", "z", "intensity", "snr")
"""Metres in the sensor frame, amplitude as a share of full scale, and dB over the local noise."""
MOVING_FIELDS = (*POINT_FIELDS, "fast", "slow", "share", "closing")
"""In dB, the change since the last ping and from the usual echo, each over the echo itself, and
the wave's share of its range cell; then the speed of approach by Doppler, in very coarse m/s."""


class Foreign(IntFlag):
    """Signs of another sensor in one ping."""

    NONE = 0
    PULSE = 1
    ROOM = 2
    """The room's echoes of that pulse are heard too."""
    STEADY = 4
    """The sign is an even turn of phase, which slow driving also gives."""


@dataclass(frozen=True, eq=False)
class Scan:
    """The nearest reflector per bearing, from `first` in steps of `step` radians (REP-117)."""

    first: float
    step: float
    ranges: np.ndarray


@dataclass(frozen=True, eq=False)
class Frame(Emission):
    """All that perception needs from a ping. What a sensor cannot measure is `None`.

    `echoes` is the compressed, complex echo from straight ahead, `(cells,)`; cell `i` lies at
    `i * cell_size` metres, half the path from emitter to microphone. `image` is the sound image,
    float32 `(rows, columns)`. `points` are the clear reflectors, float32 rows of `POINT_FIELDS`.
    `moving` samples all that departs from the usual echo, in rows of `MOVING_FIELDS`; after a long
    gap nothing is usual, so it is `None`.
    `wave` is a single microphone's reflected wave, float32
    `(samples,)`, as a share of its direct wave's peak. `fault` says why this ping cannot show
    whether anybody is there, or is empty.
    """

    echoes: np.ndarray
    cell_size: float
    image: np.ndarray | None = None
    points: np.ndarray | None = None
    moving: np.ndarray | None = None
    scan: Scan | None = None
    wave: np.ndarray | None = None
    fault: str = ""
    foreign: Foreign = Foreign.NONE
