"""Sensors, scenes and recordings that many tests share."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from ultrasonic_core.grid import spherical, unit_vectors
from ultrasonic_core.pose import mount_pose
from ultrasonic_core.profile import SensorProfile, load_profile
from ultrasonic_driver.serial_sensor import SerialSensor
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.simulator import Simulator

ROOT = Path(__file__).parents[1]
RECORDINGS = ROOT.parent / "shared" / "recordings"
ARRAY = load_profile("array62k")
CHIRP = load_profile("chirp30k")

needs_recordings = pytest.mark.skipif(not RECORDINGS.is_dir(), reason="no real recordings here")


def changed(profile, **fields):
    return SensorProfile.model_validate(profile.model_dump() | fields)


def square_array(side, pitch):
    steps = (np.arange(side)[::-1] - (side - 1) / 2) * pitch
    return [(0.0, y, z) for z in steps for y in steps]


def place(distance, azimuth=0.0, elevation=0.0):
    """A point in the sensor frame, from metres and degrees."""
    return distance * unit_vectors(np.radians(azimuth), np.radians(elevation))


def polar(point):
    distance, azimuth, elevation = spherical(np.asarray(point)[..., :3])
    return distance, np.degrees(azimuth), np.degrees(elevation)


def open_air(profile, places=(), strength=0.05, pings=1, seed=0, **hardware):
    """Simulate still reflectors at `places` in the sensor frame, and nothing else."""
    points = mount_pose().to_parent(np.reshape(places, (-1, 3)))
    strengths = np.broadcast_to(strength, len(points))
    reflectors = [
        {"at": at.tolist(), "strength": s} for at, s in zip(points, strengths, strict=True)
    ]
    scene = Scene(
        seconds=pings * profile.period, seed=seed, reflectors=reflectors, hardware=hardware
    )
    return Simulator(scene, profile)


def room_scene(seconds, at=None, label="standing", **fields):
    """A plain room with a shelf and a pillar, and somebody `at` a place."""
    acts = fields.pop("acts", [{"label": label, "seconds": seconds}])
    things = [{"kind": "shelf", "at": (3.3, -1.6)}, {"kind": "pillar", "at": (1.6, 1.5)}]
    people = [{"at": at, "acts": acts}] if at else []
    return Scene(**{"seconds": seconds, "room": {}, "furniture": things, "people": people} | fields)


@dataclass
class Samples:
    """A driver source that plays an array, in blocks of an awkward size."""

    samples: np.ndarray
    name: str = "samples"

    def blocks(self):
        for start in range(0, self.samples.shape[1], 3001):
            yield self.samples[:, start : start + 3001].astype(np.float32)


def packet_pings(device, packets, rig=None):
    """What the serial driver makes of packets."""
    sensor = SerialSensor("", rig or device.simulator.rig)
    sensor._packets = lambda: ((packet, 0.0) for packet in packets)
    return list(sensor.connected())


def decibels(part, whole):
    return 10 * np.log10(np.sum(np.square(part)) / np.sum(np.square(whole)) + 1e-30)


def degrees_between(one, other):
    cosine = np.dot(one, other) / np.linalg.norm(one) / np.linalg.norm(other)
    return np.degrees(np.arccos(min(cosine, 1)))
