"""`ultrasonic train`: simulate, fit, export and score a model."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from human_perception.model_card import CARD, ModelCard, Task
from ultrasonic_core.documents import write_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.people import LABELS
from ultrasonic_core.profile import SensorProfile
from ultrasonic_lab.dataset import Examples, load_examples
from ultrasonic_lab.scores import MISSED, action_scores, mean_iou
from ultrasonic_lab.training.cl_vae import ClVae
from ultrasonic_lab.training.export import export
from ultrasonic_lab.training.fit import fit
from ultrasonic_lab.training.motion_net import MotionNet

Load = Callable[[str, list[str]], Examples]
Trained = tuple[torch.nn.Module, Tensor, dict[str, float]]


def _predict(network: torch.nn.Module, inputs: np.ndarray, scale: float = 1.0) -> np.ndarray:
    with torch.no_grad():
        return torch.cat(
            [network(x.float() * scale) for x in torch.from_numpy(inputs).split(256)]
        ).numpy()


def _segmentation(load: Load, epochs: int) -> Trained:
    train, validation, test = (
        load(s, ["images", "masks"]) for s in ("train", "validation", "test")
    )
    images, masks = torch.from_numpy(train["images"]), torch.from_numpy(train["masks"])
    network = ClVae().to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def batch(indices: Tensor) -> tuple[Tensor, Tensor]:
        # A third of the images keep the room in them, as when a user gives no reference.
        heard = images[indices, (torch.rand(len(indices)) < 1 / 3).long()]
        pair = torch.stack([heard / 255, (masks[indices] > 0).float()])[:, :, None]
        pair[:, ::2] = pair[:, ::2].flip(-1)
        return pair[0], pair[1]

    def iou(split: Examples, kind: int) -> float:
        return mean_iou(
            _predict(network, split["images"][:, kind, None], 1 / 255)[:, 0] > 0.5, split["masks"]
        )

    fit(network, batch, len(images), epochs, lambda: iou(validation, 0))
    scores = {"IoU": iou(test, 0), "IoU without a reference": iou(test, 1)}
    return network, batch(torch.arange(1))[0], scores


def _action(load: Load, epochs: int) -> Trained:
    names = ["windows", "labels", "missed"]
    train, validation, test = (load(split, names) for split in ("train", "validation", "test"))
    if not all(len(split["labels"]) > 1 for split in (train, validation, test)):
        raise InputError("too few people were found in the simulated scenes; raise --scenes")
    windows, labels = torch.from_numpy(train["windows"]).float(), torch.from_numpy(train["labels"])
    network = MotionNet(windows.shape[1])

    def scores(split: Examples) -> dict[str, float]:
        found = _predict(network, split["windows"]).argmax(axis=1)
        predicted = np.append(found, np.full(len(split["missed"]), MISSED))
        return action_scores(predicted, np.append(split["labels"], split["missed"]))

    fit(
        network,
        lambda i: (windows[i], labels[i]),
        len(labels),
        epochs,
        lambda: scores(validation)["accuracy"],
    )
    return network, windows, scores(test)


def train(
    task: Task,
    profile: SensorProfile,
    folder: Path,
    cache: Path,
    scenes: int,
    epochs: int,
    command: str,
) -> ModelCard:
    """Train a model into the empty `folder`, and score it on scenes that it has not seen."""
    if task == "segmentation" and profile.channels == 1:
        raise InputError(f"{profile.name} has one microphone, so it has no image to segment")
    held_out = min(max(scenes // 5, 4), 200)

    def load(split: str, names: list[str]) -> Examples:
        return load_examples(cache, profile, split, scenes if split == "train" else held_out, names)

    torch.manual_seed(0)
    network, example, scores = (_segmentation if task == "segmentation" else _action)(load, epochs)
    export(network, example, folder)
    card = ModelCard(
        task=task,
        method="cl-vae" if task == "segmentation" else "motion-net",
        classes=("person",) if task == "segmentation" else LABELS,
        sensor=profile,
        training_data=f"{scenes} simulated scenes; scored on {held_out} others",
        command=command,
        scores={f"simulated {name}": round(value, 3) for name, value in scores.items()},
    )
    write_document(card, folder / CARD)
    return card
