"""Keep those who pass too close to the sensor to be seen."""

from dataclasses import dataclass, replace

import numpy as np

from ultrasonic_core.grid import spherical
from ultrasonic_core.people import Person
from ultrasonic_core.pose import Pose

HOLD_SECONDS = 60.0
_NEAR, _LEFT_BEHIND = 1.3, 1.6
"""Metres from the sensor to a body's edge within which it is kept, and past which it is let go."""
_CLEAR_METRES, _CLEAR_DEGREES, _CLEAR_SECONDS = 0.8, 30, 1.5
"""A place this far off and this central is in plain view, and empty if nobody shows for so long."""
_WALKING, _BODY_WIDTH, _PASSING_SECONDS = 0.35, 0.45, 1.0
_SAME = 1.0


@dataclass
class _Held:
    person: Person
    seconds: float
    """How much longer."""
    known: set[int]
    """Those who were tracked at the same time, and so are somebody else."""
    unseen: float = 0.0


class BlindZone:
    """Holds a person's last place until the robot has left it, or sees that they have."""

    def __init__(self) -> None:
        self.hold_seconds = HOLD_SECONDS
        self.reset()

    def reset(self) -> None:
        """Let everybody go."""
        self._held: list[_Held] = []
        self._people: tuple[Person, ...] = ()
        self._now = 0.0

    def __call__(self, t: float, people: tuple[Person, ...], sensor: Pose) -> list[Person]:
        """Take in who is tracked at `t` seconds, and return those who may be there besides."""
        dt, ids = min(max(t - self._now, 0), 0.1), {person.id for person in people}
        for person in self._people:
            if person.id not in ids and _gap(person, sensor) < _NEAR:
                self._held.append(self._hold(person, sensor))
        self._held = [held for held in self._held if _stays(held, dt, people, sensor)]
        self._now, self._people = t, people
        return [held.person for held in self._held]

    def _hold(self, person: Person, sensor: Pose) -> _Held:
        others = {each.id for each in self._people if each is not person}
        velocity = complex(*person.velocity[:2])
        towards = complex(*np.subtract(sensor.position, person.position)[:2])
        if abs(velocity) > _WALKING:
            way = towards * velocity.conjugate() / abs(velocity)
            # Nobody walks through the robot, so who makes for it must stop there.
            if way.real < -_BODY_WIDTH or abs(way.imag) > _BODY_WIDTH:
                return _Held(person, min(_PASSING_SECONDS, self.hold_seconds), others)
        return _Held(replace(person, velocity=np.zeros(3)), self.hold_seconds, others)


def _gap(person: Person, sensor: Pose) -> float:
    return float(np.hypot(*(person.position - sensor.position)[:2])) - person.radius


def _stays(held: _Held, dt: float, people: tuple[Person, ...], sensor: Pose) -> bool:
    held.person = person = replace(
        held.person, position=held.person.position + dt * held.person.velocity
    )
    distance, *angles = spherical(sensor.from_parent(person.position))
    plain = distance > _CLEAR_METRES and np.degrees(np.abs(angles)).max() < _CLEAR_DEGREES
    held.seconds, held.unseen = held.seconds - dt, held.unseen + dt if plain else 0.0
    back = any(
        each.id not in held.known
        and each.radius >= person.radius
        and np.hypot(*(each.position - person.position)[:2]) < _SAME
        for each in people
    )
    over = held.seconds <= 0 or held.unseen > _CLEAR_SECONDS
    return not (back or over or _gap(person, sensor) > _LEFT_BEHIND)
