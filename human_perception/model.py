"""Find the model for a sensor, and run it."""

from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from human_perception.model_card import CARD, GRAPH, GRAPH_INPUTS, VERIFIER, Input, ModelCard, Task
from ultrasonic_core.documents import read_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.profile import SensorProfile

SHIPPED = Path(__file__).parent / "models"
DEFAULT_METHODS = {
    "detection": ["plan-net", "gate-net"],
    "segmentation": ["silhouette-net"],
    "action": ["history-net", "range-net"],
}


class Model:
    """A model folder. Its graph runs in ONNX Runtime, on one thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.card = read_document(ModelCard, folder / CARD)

    @cached_property
    def session(self) -> Any:
        """The loaded graph."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # The number of points changes with every ping, and a plan would be kept for each.
        options.enable_mem_pattern = False
        try:
            graph = (self.folder / GRAPH).read_bytes()
            return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            cause = " ".join(str(error).split())
            raise InputError(f"{self.folder / GRAPH}: cannot be loaded: {cause}") from error

    @cached_property
    def verifier(self) -> "Model | None":
        """The model that takes a second look at this one's detections."""
        return Model(self.folder / VERIFIER) if (self.folder / VERIFIER).is_dir() else None

    @property
    def shape(self) -> list[int]:
        """The shape of one input."""
        return self.session.get_inputs()[0].shape[1:]

    def __call__(self, *batch: np.ndarray) -> np.ndarray:
        """Run the graph on a float32 batch: one array, or the two of a `PointBatch`."""
        try:
            return self.session.run(None, dict(zip(GRAPH_INPUTS, batch, strict=False)))[0]
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            cause = " ".join(str(error).split())
            raise InputError(f"{self.folder / GRAPH}: does not fit its card: {cause}") from error


@cache
def _shipped(method: str = "*") -> list[Model]:
    """Return the shipped models of a method, whose folders are named after it."""
    cards = sorted(SHIPPED.glob(f"*/{CARD}"))
    return [Model(c.parent) for c in cards if method in ("*", c.parent.name.rpartition("-")[0])]


class ModelChoice:
    """A task's model: a folder, a shipped method by name or, by default, the best that fits."""

    def __init__(self, task: Task, name: Path | None = None) -> None:
        self._named = name is not None
        methods = [str(name)] if name else DEFAULT_METHODS[task]
        self.models = [m for method in methods for m in _shipped(method) if m.card.task == task]
        if name and (not self.models or (name / CARD).exists() or (name / task / CARD).exists()):
            if not name.exists():
                known = ", ".join(
                    sorted({m.card.method for m in _shipped() if m.card.task == task})
                )
                raise InputError(f"{name}: no such model folder; shipped for {task}: {known}")
            self.models = [Model(name / task if (name / task / CARD).exists() else name)]
            if (found := self.models[0].card.task) != task:
                raise InputError(f"{name}: a model for {found}, not for {task}")
        for model in self.models:
            for each in filter(None, (model, model.verifier)):
                each.session  # noqa: B018 - loading now keeps the first ping from waiting for it

    def reads(self, input: Input) -> bool:
        """Say whether a model that may be chosen reads this input."""
        return any(model.card.input == input for model in self.models)

    def for_sensor(self, profile: SensorProfile) -> Model | None:
        """Return the model that fits `profile`. It is an error if a named one does not."""
        for model in self.models:
            if not model.card.mismatch(profile):
                return model
        if self._named:
            raise InputError(
                f"{model.folder}: trained for {model.card.sensor.name}, "
                f"and {profile.name} differs from that in `{model.card.mismatch(profile)}`"
            )
        return None


def describe(task: Task, model: Model | None) -> dict[str, str]:
    """Say which model runs, and what it was trained on."""
    if not model:
        return {f"{task} model": "none"}
    card = model.card
    return {
        f"{task} model": f"{card.method} for {card.sensor.name}, from {model.folder}",
        f"{task} training data": card.training_data,
    }


def explain_missing(profile: SensorProfile, masks: bool, labels: bool) -> str:
    """Say in one line why there are no `masks`, no `labels`, or neither."""
    what = " or ".join(name for name, gone in (("masks", masks), ("labels", labels)) if gone)
    if profile.channels == 1 and not labels:
        return f"No masks: {profile.name} has one microphone, which gives no direction."
    return (
        f"No {what}: no model was trained for the sensor profile {profile.name}; "
        "`ultrasonic train` makes one."
    )
