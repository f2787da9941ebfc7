"""The action stage: a `Sighting` in, an `Activity` out."""

from collections import deque
from pathlib import Path

import numpy as np

from human_perception.action.points import PointWindows
from human_perception.action.ranges import RangeWindows
from human_perception.action.waves import WaveWindows
from human_perception.model import Model, ModelChoice
from ultrasonic_core.people import Action, Activity, Sighting
from ultrasonic_core.profile import SensorProfile

_EVERY_SECONDS = 0.19
_AVERAGED = 3
"""Windows of 1.6 s whose scores are averaged, so that a label rests on the last 2 s."""

Windows = PointWindows | RangeWindows | WaveWindows


def _windows(model: Model) -> Windows:
    if model.card.input in ("wave", "envelope"):
        pings, samples = model.shape
        return WaveWindows(pings, samples, model.card.input == "envelope")
    return PointWindows() if model.card.input == "points" else RangeWindows()


class Recogniser:
    """Labels each person, if `model`, or a shipped one, fits the sensor."""

    def __init__(self, model: Path | None = None) -> None:
        self.model: Model | None = None
        self.wanted = True
        """Whether to label anybody. It goes on listening, so that it can start at once."""
        self._choice = ModelChoice("action", model)
        self._profile: SensorProfile | None = None
        self.reset()

    def reset(self) -> None:
        """Forget everybody."""
        self._windows = _windows(self.model) if self.model else None
        self._scores: dict[int, deque[np.ndarray]] = {}
        self._asked = 0

    def __call__(self, sighting: Sighting) -> Activity | None:
        """Process one sighting. `None` means that there is no model for its sensor."""
        frame, people = sighting.frame, sighting.people
        if frame.rig.profile != self._profile:
            self.model = self._choice.for_sensor(frame.rig.profile)
            self._profile = frame.rig.profile
            self.reset()
        if not (self.model and self._windows):
            return None
        people = people if self.wanted else ()
        self._scores = {p.id: self._scores.get(p.id, deque(maxlen=_AVERAGED)) for p in people}
        due = not (
            0 <= frame.stamp - self._asked < _EVERY_SECONDS * 1e9 and all(self._scores.values())
        )
        if self._windows.add(sighting) and people and due:
            self._asked = frame.stamp
            for person, new in zip(people, self.model(*self._windows.inputs(people)), strict=True):
                self._scores[person.id].append(new)
        actions = (
            Action(id, np.add.reduce(each) / len(each)) for id, each in self._scores.items() if each
        )
        return Activity(
            frame.rig, frame.stamp, frame.sequence, tuple(actions), frame_id=sighting.frame_id
        )
