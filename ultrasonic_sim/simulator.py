"""Run a scene: pings with their truth, or the raw recording that a sensor would make."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ultrasonic_core.conditioning import Conditioner
from ultrasonic_core.people import Truth
from ultrasonic_core.ping import Emission, Ping, Rig
from ultrasonic_core.pose import Pose
from ultrasonic_core.profile import SensorProfile, sound_speed
from ultrasonic_sim.acoustics import Acoustics
from ultrasonic_sim.interference import interference
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.receiver import Receiver
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.truth import observe
from ultrasonic_sim.world import World, stream


class Simulator:
    """One scene heard by one sensor. A ping is the same in whatever order pings are made.

    With `vacant`, the people are left out and all else stays, for a reference map.
    """

    def __init__(
        self,
        scene: Scene,
        profile: SensorProfile,
        library: MotionLibrary | None = None,
        vacant: bool = False,
    ) -> None:
        self.scene, self.library, hardware = scene, library, scene.hardware
        self.rig = Rig(profile.nominal, scene.mount.pose, sound_speed(scene.air.celsius))
        self.count = max(round(scene.seconds / profile.period), 1)
        """Pings in the scene."""
        self._period = profile.period * profile.sample_rate * (1 + hardware.drift * 1e-6)
        jitter = stream(scene, "jitter").normal(
            0, hardware.jitter * profile.sample_rate, self.count
        )
        self.emissions = np.arange(self.count) * self._period + jitter - jitter[0]
        """The fractional sample at which each ping leaves."""
        self._world = World(scene, self._period / profile.sample_rate, library, vacant)
        self._acoustics = Acoustics(scene, self.rig, self._world)
        self._receiver = Receiver(
            self.rig, hardware, self._acoustics.dulling, stream(scene, "sensor")
        )
        self._conditioner = Conditioner(self.rig)
        self._per_metre = profile.sample_rate / self.rig.sound_speed
        self._echoing = self._acoustics.longest * self._per_metre
        self._heard = lru_cache(math.ceil(self._echoing / self._period) + 4)(self._emit)

    def ping(self, index: int) -> Ping:
        """Return a ping as the driver would, with its emission time known exactly."""
        return self._conditioner(self.read, self.emissions[index], index)

    def pings(self) -> Iterator[Ping]:
        """Yield every ping of the scene."""
        return map(self.ping, range(self.count))

    def truth(self, index: int) -> Truth:
        """Return what was really there at a ping."""
        return observe(Emission(self.rig, self.stamp(index), index), self._world)

    def stamp(self, index: int) -> int:
        """Return a ping's stamp."""
        return round(self._seconds(index) * 1e9)

    def odometry(self, index: int) -> Pose:
        """Return where the robot believes its base to be at a ping."""
        return self._world.journey.odometry(self._seconds(index))

    def blocks(self, lead_in: float = 0.0) -> Iterator[np.ndarray]:
        """Yield raw `(microphones, samples)`. The first ping leaves after `lead_in` seconds."""
        first = lead_in * self.rig.profile.sample_rate
        total = math.ceil(first + self.count * self._period) + self.rig.gate_samples
        block = math.ceil(self._period)
        return (self.read(start - first, block) for start in range(0, total, block))

    def recording(self, lead_in: float = 0.0) -> np.ndarray:
        """Return all of `blocks` as one array."""
        return np.hstack(list(self.blocks(lead_in)))

    def read(self, start: float, count: int) -> np.ndarray:
        """Return raw samples from `start`, where the first ping leaves at sample 0."""
        receiver, parts = self._receiver, [np.empty((7, 0))]
        earliest, latest = start - receiver.tail, start + count + receiver.lead
        for index in range(*np.searchsorted(self.emissions, (earliest - self._echoing, latest))):
            arrivals, samples = self._heard(index)
            parts.append(arrivals[:, slice(*np.searchsorted(samples, (earliest, latest)))])
        arrivals = np.hstack(parts)
        arrivals[6] -= start
        sound = receiver.sound(arrivals, count)
        for source in self.scene.interference:
            sound += interference(source, self.rig, receiver, start, count)
        return receiver.convert(sound, start)

    def _seconds(self, index: int) -> float:
        return float(self.emissions[index]) / self.rig.profile.sample_rate

    def _emit(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a ping's sorted arrivals, its emission as their seventh row, and their samples."""
        t, emission = self._seconds(index), self.emissions[index]
        found = self._acoustics.arrivals(index, t, self._receiver.middle, self.rig.sound_speed)
        paths = found[3] + np.sqrt(np.einsum("ij,ij->j", found[:3], found[:3]))
        order = paths.argsort()
        arrivals = np.full((7, len(order)), emission)
        found.take(order, axis=1, out=arrivals[:6], mode="clip")
        return arrivals, emission + paths[order] * self._per_metre
