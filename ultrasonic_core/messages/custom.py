"""This package's own messages."""

import json
import math
from functools import lru_cache
from typing import Any

import numpy as np

from ultrasonic_core.documents import parse_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.frame import MOVING_FIELDS, POINT_FIELDS, Foreign, Frame
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.messages.standard import (
    Make,
    header,
    pose,
    read_pose,
    read_xyz,
    stamp_of,
    xyz,
)
from ultrasonic_core.people import LABELS, MOST_AT_ONCE, Action, Activity, Person, Sighting, Truth
from ultrasonic_core.ping import Emission, Ping, Rig
from ultrasonic_core.pose import Pose
from ultrasonic_core.profile import SensorProfile

PACKAGE = "ultrasonic_perception"
_MOST_VALUES = 500_000


@lru_cache(maxsize=8)
def _rig(profile: str, mount: Pose, sound_speed: float, frame_id: str) -> Rig:
    return Rig(_profile(profile), mount, sound_speed, frame_id)


@lru_cache(maxsize=8)
def _profile(text: str) -> SensorProfile:
    return parse_document(SensorProfile, text, "the ping's profile", json.loads)


@lru_cache(maxsize=8)
def _described(make: Make, rig: Rig) -> Any:
    return make(
        f"{PACKAGE}/Rig",
        profile=rig.profile.model_dump_json(exclude_none=True),
        mount=pose(make, rig.mount),
        sound_speed=float(rig.sound_speed),
    )


def _emission(make: Make, emission: Emission) -> dict[str, Any]:
    head = header(make, emission.stamp, emission.rig.frame_id)
    return {"header": head, "sequence": emission.sequence, "rig": _described(make, emission.rig)}


def _read_emission(message: Any) -> tuple[Rig, int, int]:
    rig = message.rig
    return (
        _rig(rig.profile, read_pose(rig.mount), rig.sound_speed, message.header.frame_id),
        stamp_of(message),
        int(message.sequence),
    )


def echo_array(make: Make, ping: Ping) -> Any:
    """Build an `EchoArray`."""
    return make(
        f"{PACKAGE}/EchoArray",
        **_emission(make, ping),
        sample_rate=ping.rig.profile.sample_rate,
        channels=len(ping.samples),
        scale=ping.scale,
        samples=ping.samples.ravel(),
    )


def read_ping(message: Any) -> Ping:
    """Read an `EchoArray`, refusing one that contradicts its own profile."""
    rig, stamp, sequence = _read_emission(message)
    shape = rig.profile.channels, rig.gate_samples
    if len(message.samples) != shape[0] * shape[1]:
        raise InputError(f"a ping has {len(message.samples)} samples, not {shape[0]} x {shape[1]}")
    if not 0 < message.scale < 1e10:
        raise InputError(f"a ping's scale is {message.scale}")
    samples = np.asarray(message.samples, np.int16).reshape(shape)
    return Ping(rig, stamp, sequence, samples, float(message.scale))


def frame(make: Make, value: Frame, with_image: bool = True) -> Any:
    """Build a `Frame`."""
    arrays = {
        "image": value.image if with_image else None,
        "points": value.points,
        "moving": value.moving,
        "wave": value.wave,
    }
    return make(
        f"{PACKAGE}/Frame",
        **_emission(make, value),
        cell_size=value.cell_size,
        echoes=value.echoes.view(np.float32),
        fault=value.fault,
        foreign=int(value.foreign),
        has_points=value.points is not None,
        has_moving=value.moving is not None,
        **{name: array.ravel() for name, array in arrays.items() if array is not None},
    )


def read_frame(message: Any) -> Frame:
    """Read a `Frame`."""
    echoes, image, points, moving, wave = (
        np.asarray(values, np.float32)
        for values in (message.echoes, message.image, message.points, message.moving, message.wave)
    )
    rig, stamp, sequence = _read_emission(message)
    if not all(np.isfinite(each).all() for each in (echoes, image, points, moving, wave)):
        raise InputError("a frame holds a number that is not finite")
    if max(len(echoes), len(points), len(moving), len(wave)) > _MOST_VALUES:
        raise InputError(f"a frame holds an array of more than {_MOST_VALUES} numbers")
    cells = rig.profile.range[1] / message.cell_size if message.cell_size > 0 else -1
    if not abs(len(echoes) / 2 - cells - 0.5) < 1 or bool(len(wave)) != (rig.profile.channels == 1):
        raise InputError("a frame's echoes do not fit its profile")
    return Frame(
        rig,
        stamp,
        sequence,
        echoes.view(np.complex64),
        message.cell_size,
        image.reshape(IMAGE_GRID.height, IMAGE_GRID.width) if len(image) else None,
        points.reshape(-1, len(POINT_FIELDS)) if message.has_points else None,
        moving.reshape(-1, len(MOVING_FIELDS)) if message.has_moving else None,
        wave=wave if len(wave) else None,
        fault=message.fault,
        foreign=Foreign(message.foreign),
    )


def _person(make: Make, person: Person) -> Any:
    return make(
        f"{PACKAGE}/Person",
        id=person.id,
        mask_value=person.mask_value,
        position=xyz(make, "Point", person.position),
        velocity=xyz(make, "Vector3", person.velocity),
        covariance=person.covariance.ravel(),
        height=person.height,
        confidence=person.confidence,
    )


def read_people(message: Any) -> tuple[Person, ...]:
    """Read the people of a `People` or a `Sighting`."""
    if len(message.people) > MOST_AT_ONCE:
        raise InputError(f"a message holds more than {MOST_AT_ONCE} people")
    found = tuple(
        Person(
            person.id,
            person.mask_value,
            np.array(read_xyz(person.position)),
            np.array(read_xyz(person.velocity)),
            np.reshape(person.covariance, (3, 3)),
            person.height,
            person.confidence,
        )
        for person in message.people
    )
    if not all(math.isfinite(sum((*p.position, *p.velocity, p.height))) for p in found):
        raise InputError("a person has a number that is not finite")
    return found


def people(make: Make, result: Sighting | Truth) -> Any:
    """Build a `People`."""
    entries = [_person(make, person) for person in result.people]
    head = header(make, result.stamp, result.frame_id)
    return make(f"{PACKAGE}/People", header=head, people=entries)


def sighting(make: Make, value: Sighting) -> Any:
    """Build a `Sighting`."""
    return make(
        f"{PACKAGE}/Sighting",
        frame=frame(make, value.frame, with_image=False),
        frame_id=value.frame_id,
        sensor=pose(make, value.sensor),
        people=[_person(make, person) for person in value.people],
    )


def read_sighting(message: Any) -> Sighting:
    """Read a `Sighting`. The cloud and the mask have topics of their own."""
    seen = read_frame(message.frame), read_pose(message.sensor), read_people(message)
    return Sighting(*seen, np.empty((0, 3)), frame_id=message.frame_id)


def actions(make: Make, activity: Activity) -> Any:
    """Build an `Actions`."""
    entries = [
        make(f"{PACKAGE}/Action", id=action.id, label=action.label, scores=action.scores)
        for action in activity.actions
    ]
    head = header(make, activity.stamp, activity.frame_id)
    return make(f"{PACKAGE}/Actions", header=head, classes=list(LABELS), actions=entries)


def read_actions(message: Any) -> tuple[Action, ...]:
    """Read an `Actions`."""
    return tuple(Action(each.id, np.asarray(each.scores, np.float32)) for each in message.actions)
