"""What a model folder says about itself."""

from typing import Literal

import numpy as np
from pydantic import Field, model_validator

from ultrasonic_core.documents import Document
from ultrasonic_core.errors import InputError
from ultrasonic_core.profile import SensorProfile

Task = Literal["detection", "segmentation", "action"]
Input = Literal["points", "sound-image", "ranges", "wave", "envelope"]
INPUTS: dict[Task, tuple[Input, ...]] = {
    "detection": ("points", "ranges"),
    "segmentation": ("points", "sound-image"),
    "action": ("points", "ranges", "wave", "envelope"),
}
CARD, GRAPH, WEIGHTS = "card.yaml", "model.onnx", "weights.safetensors"
VERIFIER = "verifier"
"""A model folder within a detector's, if it has one."""
GRAPH_INPUTS = ("input", "context")


def inputs_for(task: Task, profile: SensorProfile) -> list[Input]:
    """List what a model can read of a sensor, the default first."""
    array = profile.channels > 1
    possible = [name for name in INPUTS[task] if (name in INPUTS["segmentation"]) == array]
    if not possible:
        raise InputError(f"{profile.name} has one microphone, which gives no direction for {task}")
    return possible


class Tolerance(Document):
    """How far a sensor may differ: positions in metres, and a share of every other figure."""

    microphones: float = 0.0005
    emitter: float = 0.02
    share: float = 0.03


class ModelCard(Document):
    """A model's task, sensor, origin and scores."""

    format: Literal[1] = 1
    task: Task
    method: str
    input: Input
    settings: dict[str, int | float | str] = Field(default_factory=dict)
    classes: tuple[str, ...]
    sensor: SensorProfile
    tolerance: Tolerance | None = Tolerance()
    """`None` fits every array."""
    training_data: str
    command: str
    scores: dict[str, float] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> "ModelCard":
        if self.input not in INPUTS[self.task]:
            raise ValueError(f"input: {self.task} takes {' or '.join(INPUTS[self.task])}")
        return self

    def mismatch(self, profile: SensorProfile) -> str | None:
        """Name the first field in which `profile` is too different, or return `None`."""
        own, allowed = self.sensor, self.tolerance
        if allowed is None:
            return None if profile.channels > 1 else "microphones"
        if profile.channels != own.channels:
            return "microphones"
        # Wiring order does not reach a model, so each microphone may match any other.
        gaps = np.linalg.norm(profile.offsets[:, None] - own.offsets, axis=-1)
        if max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) > allowed.microphones:
            return "microphones"
        shift = np.subtract(profile.emitter, profile.centre) - np.subtract(own.emitter, own.centre)
        if np.linalg.norm(shift) > allowed.emitter:
            return "emitter"
        figures = {
            "pulse": lambda sensor: (*sensor.pulse.span, sensor.pulse.duration),
            "band": lambda sensor: sensor.band,
            "period": lambda sensor: sensor.period,
            "range": lambda sensor: sensor.range,
        }
        for name, figure in figures.items():
            if not np.allclose(figure(profile), figure(own), rtol=allowed.share, atol=0):
                return name
        return None
