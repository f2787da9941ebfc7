"""The action stage: a `Sighting` in, an `Activity` out."""

from pathlib import Path

import numpy as np

from human_perception.action.features import MotionWindows
from human_perception.action.waves import WaveWindows
from human_perception.model import Model, ModelChoice
from ultrasonic_core.people import Action, Activity, Sighting
from ultrasonic_core.profile import SensorProfile

_SMOOTHING = 0.15
"""The newest window's share of the scores."""


class Recogniser:
    """Labels each person, if `model`, or a shipped one, fits the sensor."""

    def __init__(self, model: Path | None = None) -> None:
        self.model: Model | None = None
        self._choice = ModelChoice("action", model)
        self._profile: SensorProfile | None = None
        self._windows: MotionWindows | WaveWindows = MotionWindows()
        self._scores: dict[int, np.ndarray] = {}

    def reset(self) -> None:
        """Forget everybody."""
        self._windows.reset()
        self._scores = {}

    def __call__(self, sighting: Sighting) -> Activity | None:
        """Process one sighting. `None` means that there is no model for its sensor."""
        frame = sighting.frame
        if frame.rig.profile != self._profile:
            self.model = self._choice.for_sensor(frame.rig.profile)
            self._profile = frame.rig.profile
            if self.model and self.model.card.input != "motion":
                pings, samples = self.model.shape
                self._windows = WaveWindows(pings, samples, self.model.card.input == "envelope")
        if self.model is None:
            return None
        scores = {p.id: self._scores[p.id] for p in sighting.people if p.id in self._scores}
        if windows := self._windows(sighting):
            for id, new in zip(windows, self.model(np.stack([*windows.values()])), strict=True):
                scores[id] = (1 - _SMOOTHING) * scores.get(id, new) + _SMOOTHING * new
        self._scores = scores
        actions = tuple(Action(id, values) for id, values in scores.items())
        return Activity(frame.rig, frame.stamp, frame.sequence, actions)
