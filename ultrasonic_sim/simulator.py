"""Run a scene: pings with their truth, or the raw recording that a sensor would make."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ultrasonic_core.conditioning import Conditioner
from ultrasonic_core.people import Truth
from ultrasonic_core.ping import Emission, Ping, Rig
from ultrasonic_core.profile import SensorProfile
from ultrasonic_sim.acoustics import Arrivals, direct_wave, echoes
from ultrasonic_sim.air import sound_speed
from ultrasonic_sim.body import Body
from ultrasonic_sim.receiver import Receiver
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.truth import observe


class Simulator:
    """One scene heard by one sensor. The same calls always give the same samples."""

    def __init__(self, scene: Scene, profile: SensorProfile) -> None:
        self.scene = scene
        self.rig = Rig(profile, scene.mount, sound_speed(scene.celsius))
        self.count = max(round(scene.seconds / profile.period), 1)
        """Pings in the scene."""
        # Separate streams keep the room and the sensor the same when the people are taken out.
        room, sensor, people = map(
            np.random.default_rng, np.random.SeedSequence(scene.seed).spawn(3)
        )
        self._period = profile.period * profile.sample_rate * (1 + scene.hardware.drift * 1e-6)
        self._eye = scene.mount.to_parent(profile.centre)
        self._bodies = [Body(actor, people) for actor in scene.actors]
        self._receiver = Receiver(profile, scene.hardware, sensor)
        self._conditioner = Conditioner(self.rig)
        self._direct = direct_wave(scene, profile)
        still = scene.reflectors
        if scene.room:
            still = np.vstack([still, scene.room.reflectors(self._eye, room)])
        self._longest = 2 * (profile.range[1] + 2)
        self._still = self._echoes(still)
        self._heard = lru_cache(maxsize=8)(self._emit)

    def ping(self, index: int) -> Ping:
        """Return a ping as the driver would, with its emission time known exactly."""
        return self._conditioner(self.read, index * self._period, index)

    def pings(self) -> Iterator[Ping]:
        """Yield every ping of the scene."""
        return map(self.ping, range(self.count))

    def truth(self, index: int) -> Truth:
        """Return what was really there at a ping."""
        furniture = self.scene.room.furniture if self.scene.room else np.empty((0, 7))
        emission = Emission(self.rig, round(self._seconds(index) * 1e9), index)
        return observe(emission, self._bodies, furniture)

    def recording(self, lead_in: float = 0.0) -> np.ndarray:
        """Return raw `(microphones, samples)` whose first ping leaves after `lead_in` seconds."""
        first = lead_in * self.rig.profile.sample_rate
        total = math.ceil(first + self.count * self._period) + self.rig.gate_samples
        block = math.ceil(self._period)
        return np.hstack([self.read(start - first, block) for start in range(0, total, block)])

    def read(self, start: float, count: int) -> np.ndarray:
        """Return raw samples from `start`, where the first ping leaves at sample 0."""
        per_metre = self.rig.profile.sample_rate / self.rig.sound_speed
        earliest = start - self._receiver.tail - self._longest * per_metre
        first = max(math.ceil(earliest / self._period), 0)
        last = min(math.floor((start + count + self._receiver.lead) / self._period), self.count - 1)
        arrivals = (
            (heard.paths * per_metre + (index * self._period - start), heard.pressures)
            for index in range(first, last + 1)
            for heard in self._heard(index)
        )
        return self._receiver(arrivals, count)

    def _seconds(self, index: int) -> float:
        return index * self._period / self.rig.profile.sample_rate

    def _echoes(self, reflectors: np.ndarray) -> Arrivals:
        within = np.linalg.norm(reflectors[:, :3] - self._eye, axis=1) < self._longest / 2
        return echoes(self.scene, self.rig.profile, reflectors[within])

    def _emit(self, index: int) -> list[Arrivals]:
        t = self._seconds(index)
        heard = [self._still, *(self._echoes(b.reflectors(t, self._eye)) for b in self._bodies)]
        warmer = np.random.default_rng([self.scene.seed, index]).normal(0, self.scene.turbulence)
        slower = self.rig.sound_speed / sound_speed(self.scene.celsius + warmer)
        return [self._direct, *(Arrivals(h.paths * slower, h.pressures) for h in heard)]
