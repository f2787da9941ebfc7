"""`ultrasonic train`: simulate, fit, export and score a model."""

from collections.abc import Callable
from pathlib import Path

from torch import nn

from human_perception.model_card import CARD, INPUTS, Input, ModelCard, Task
from ultrasonic_core.documents import write_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.people import LABELS
from ultrasonic_core.profile import SensorProfile
from ultrasonic_lab.scoring.measures import confusion, mean_iou, mean_recall
from ultrasonic_lab.training.dataset import Pairs, SimulatedDataset
from ultrasonic_lab.training.export import export
from ultrasonic_lab.training.fit import predict
from ultrasonic_lab.training.methods import find_method

_READS: dict[str, tuple[Input, ...]] = {
    "motion-net": ("motion",),
    "vgg": ("wave", "envelope"),
    "svm": ("wave", "envelope"),
}


def score(network: nn.Module, pairs: Pairs) -> float:
    """Return the IoU of masks, or the mean recall of the eight actions."""
    found = predict(network, pairs)
    if found.ndim > 1:
        return mean_iou(found[:, 0], pairs.targets[:, 0])
    return mean_recall(confusion(pairs.targets, found))


def train(
    task: Task,
    model: str,
    input: Input | None,
    profile: SensorProfile,
    scenes: int,
    epochs: int | None,
    wide: bool,
    motions: Path | None,
    data: Path,
    jobs: int | None,
) -> Callable[[Path, str], ModelCard]:
    """Train, and return what writes the model, given an empty folder and the command line."""
    method, inputs = find_method(task, model), _READS.get(model, INPUTS[task])
    if (kind := input or inputs[0]) not in inputs:
        raise InputError(f"--input: {model} for {task} takes {' or '.join(inputs)}")
    held_out = min(max(scenes // 5, 4), 200)
    pairs, validation = (
        SimulatedDataset(kind, split, count, profile, motions, data, jobs)
        for split, count in (("train", scenes), ("validation", held_out))
    )
    if min(len(pairs), len(validation)) < 2:
        raise InputError("too few people were found in the simulated scenes; raise --scenes")
    seen = method.view(validation)
    network = method.trained(pairs, data, epochs, wide, lambda network: score(network, seen))
    measure = "IoU" if task == "segmentation" else "accuracy"
    moving = f"built-in motions and the library {motions.resolve().name}" if motions else ""

    def write(folder: Path, command: str) -> ModelCard:
        card = ModelCard(
            task=task,
            method=model,
            input=kind,
            settings=method.wide if wide else {},
            classes=("person",) if task == "segmentation" else LABELS,
            sensor=profile,
            training_data=f"{scenes} simulated scenes with {moving or 'built-in motions'}",
            command=command,
            scores={f"simulated validation {measure}": round(score(network, seen), 3)},
        )
        export(network, seen[0][0], folder)
        write_document(card, folder / CARD)
        return card

    return write
