"""Everything that one emission sends back."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from ultrasonic_core.ping import Rig
from ultrasonic_core.profile import SensorProfile
from ultrasonic_sim.air import absorption, turbulence
from ultrasonic_sim.parts import plate, rough_spots
from ultrasonic_sim.propagation import Listening, place_spots, reverberate, scatter
from ultrasonic_sim.scene import Room, Scene
from ultrasonic_sim.synthesis import stir
from ultrasonic_sim.world import World, stream

_NEPERS_PER_DB = math.log(10) / 20
_FAINTEST = 0.08
"""An arrival is left out below this share of the noise that remains after beamforming."""
_LONGEST = 40.0
_WALL_SPOTS = (8, 8, 8, 8, 20, 3)
"""Rough spots per square metre of each wall, the floor and the ceiling."""


class Acoustics:
    """Traces a world's echoes. `longest` is the longest path that can still be heard."""

    def __init__(self, scene: Scene, rig: Rig, world: World) -> None:
        profile, air, hardware = rig.profile, scene.air, scene.hardware
        self._scene, self._world, self._emitter = scene, world, np.array(profile.emitter)
        loss = [
            absorption(f, air.celsius, air.humidity) * _NEPERS_PER_DB
            for f in (*profile.band, profile.carrier)
        ]
        self.dulling = (loss[1] - loss[0]) / np.ptp(profile.band)
        """How much more is absorbed at higher frequencies, in nepers per metre and hertz."""
        faintest = _FAINTEST * hardware.noise / processing_gain(profile)
        paths = np.arange(1.0, _LONGEST + 1)
        audible = paths[np.exp(-loss[2] * paths) / paths > 10 * faintest]
        self.longest = max(float(audible.max(initial=0)), 2.2 * profile.range[1])
        narrowness = math.log(2) / (1 - math.cos(math.radians(hardware.beam)))
        self._constants = (
            narrowness,
            loss[2],
            rig.sound_speed / profile.carrier,
            faintest,
            self.longest,
        )
        self._eddies = turbulence(air.turbulence, stream(scene, "air"))
        self._mirrors = _mirrors(scene.room) if scene.room else np.empty((0, 3))
        self._finish = np.vstack([np.empty((0, 3)), *(thing.finish for thing in world.things)])

        parts, spots, rows = world.at(0).parts, [np.empty((0, 7))], [(0, 0, 0, 0)]
        for number, thing in enumerate(world.things):
            own = np.flatnonzero(world.owners == number)
            # Counted from the end, a thing keeps its spots when the people before it leave.
            rng = stream(scene, f"spots {len(world.things) - number}")
            spots.append(rough_spots(parts[own], thing.finish[:, 1], thing.spots, rng))
            spots[-1][:, 0] += own[0]
            rows.append((own[0], own[-1] + 1, rows[-1][3], rows[-1][3] + len(spots[-1])))
        self._carried, self._on_walls = np.vstack(spots), [np.empty((0, 9))]
        for rough, placed in (
            self._wall_spots(scene.room, profile.range[1] + 1.5) if scene.room else ()
        ):
            spots.append(rough)
            self._on_walls.append(placed)
            rows.append((0, 0, rows[-1][3], rows[-1][3] + len(rough)))
        self._spots, self._things = np.vstack(spots), np.array(rows)
        routes = 1 + 3 * len(self._mirrors)
        self._room = np.empty((6, 200))
        self._scattered = np.empty(
            (6, routes * (len(parts) + len(self._carried)) + len(self._spots))
        )

    def arrivals(self, index: int, t: float, middle: float, sound_speed: float) -> np.ndarray:
        """Return `(6, n)` arrivals of the pulse that leaves at `t` and peaks `middle` s later."""
        now, hardware = self._world.at(index), self._scene.hardware
        emitter = now.position + now.rotation @ self._emitter
        vectors = np.vstack([now.position, now.velocity, emitter, now.rotation.T]).tolist()
        position, velocity, source, *axes = ((x, y, z) for x, y, z in vectors)
        sensor = Listening(position, tuple(axes), velocity, source, *self._constants)
        placed = np.vstack([place_spots(now.parts, now.later, self._carried), *self._on_walls])
        shapes = now.parts, now.later, self._finish, self._spots, placed, self._things
        found = [self._scattered[:, : scatter(sensor, *shapes, self._mirrors, self._scattered)]]
        if len(self._mirrors):
            found.append(self._room[:, : reverberate(sensor, now.parts, self._mirrors, self._room)])
        echoes = np.hstack(found)
        stir(echoes, self._eddies, t, self._scene.air.celsius + 273.15)
        back = np.sqrt(np.einsum("ij,ij->j", echoes[:3], echoes[:3]))
        # Things move on while the pulse is leaving and on its way to them.
        echoes[3] += echoes[5] * (middle + (echoes[3] + back) / (2 * sound_speed))
        heard = echoes[4] / back
        loud = np.flatnonzero(hardware.board * heard**2 > sensor.faintest)
        again = echoes[:, loud]
        again[3] += again[3] + back[loud]
        again[4] *= hardware.board * heard[loud]
        again[5] *= 2
        direct = np.array([*self._emitter, 0, hardware.leak, 0])
        return np.hstack([direct[:, None], echoes, again])

    def _wall_spots(self, room: Room, reach: float) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each wall's spots within `reach` of the sensor's route, and their places."""
        rng, route, walls = stream(self._scene, "walls"), self._world.route, []
        low, high = self._mirrors[:, 1].reshape(3, 2).T
        low, high = (
            np.maximum(low, route.min(axis=0) - reach),
            np.minimum(high, route.max(axis=0) + reach),
        )
        for number, (axis, coordinate, _) in enumerate(self._mirrors):
            centre = np.where(np.arange(3) == axis, coordinate, (low + high) / 2)
            along, across = np.delete(np.diag((high - low) / 2), int(axis), axis=0)
            wall = plate(centre, along, across, 1e-6)[None]
            diffuse = np.array([(room.floor if number == 4 else room.walls).diffuse])
            spots = rough_spots(wall, diffuse, _WALL_SPOTS[number], rng)
            placed = place_spots(wall, wall, spots)
            spots[:, 0] = -1
            inward = placed[:, 3 + int(axis)] * (-1) ** number > 0
            near = cdist(placed[:, :3], route[:: len(route) // 50 + 1]).min(axis=1) < reach
            walls.append((spots[inward & near], placed[inward & near]))
        return walls


def processing_gain(profile: SensorProfile) -> float:
    """Return by how much a matched filter and a beam raise an echo's amplitude over white noise."""
    return math.sqrt(profile.pulse.duration * profile.sample_rate * profile.channels / 2)


def _mirrors(room: Room) -> np.ndarray:
    """Return each plane's axis, coordinate and reflectance."""
    planes = [
        (axis, value)
        for axis, pair in enumerate((room.x, room.y, (0, room.height)))
        for value in pair
    ]
    return np.array(
        [(*plane, (room.floor if plane == (2, 0) else room.walls).specular) for plane in planes]
    )
