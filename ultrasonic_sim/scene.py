"""Everything that one simulation depends on."""

from dataclasses import dataclass, field

import numpy as np

from ultrasonic_core.pose import Pose, mount_pose
from ultrasonic_sim.body import Actor
from ultrasonic_sim.room import Room


@dataclass(frozen=True)
class Hardware:
    """How a built sensor departs from its profile. Pressures are relative to the emitter at 1 m."""

    gain: float = 0.2
    """Share of the converter's full scale per unit of pressure."""
    noise: float = 2e-4
    """RMS pressure of each microphone's white noise."""
    beam: float = 45.0
    """Degrees off axis at which the emitter's pressure has halved."""
    leak: float = 0.03
    """The emitter's pressure to the side, which makes the direct wave."""
    ringing: float = 1e-4
    """Decay time, in seconds, of a resonant emitter. Chirps are played by a tweeter, without."""
    gain_error: float = 0.0
    """Standard deviation between microphones, in dB."""
    phase_error: float = 0.0
    """Standard deviation between microphones, in degrees."""
    offset: float = 0.0
    """DC, as a share of full scale."""
    drift: float = 0.0
    """Parts per million by which the emitter's period is too long."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A fixed sensor, and what is in front of it. `room=None` is open air."""

    seconds: float
    seed: int = 0
    mount: Pose = field(default_factory=mount_pose)
    room: Room | None = None
    actors: tuple[Actor, ...] = ()
    reflectors: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))
    """Still points in the room: rows of x, y, z and strength."""
    hardware: Hardware = Hardware()
    celsius: float = 20.0
    humidity: float = 50.0
    turbulence: float = 0.0
    """Standard deviation of the air's mean temperature from ping to ping, in kelvin."""
