"""Score a network on examples, without the stages around it."""

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from torch import Tensor, nn
from torch.nn import functional

from ultrasonic_core.errors import InputError
from ultrasonic_lab.scoring.measures import confusion, iou_of, mean_recall, pixel_counts
from ultrasonic_lab.training.fit import outputs
from ultrasonic_lab.training.networks.point_nets import Classifier
from ultrasonic_lab.training.pairs import Pairs

MEASURES = {
    "detection": "IoU of presence",
    "segmentation": "IoU",
    "action": "accuracy",
}


def _all(network: nn.Module, pairs: Pairs) -> tuple[Tensor, Tensor]:
    found, targets = map(torch.cat, zip(*outputs(network, pairs), strict=True))
    return found, targets


def labels(network: nn.Module, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """Return the true and the predicted labels."""
    logits, targets = _all(network, pairs)
    return targets.numpy(), logits.argmax(dim=1).numpy()


def score(network: nn.Module, pairs: Pairs) -> float:
    """Return the task's measure."""
    if pairs[[0]][1].ndim == 1:
        if np.isnan(accuracy := mean_recall(confusion(*labels(network, pairs)))):
            raise InputError("the validation set shows only `other`; hold out other actions too")
        return accuracy
    counts = []
    for found, targets in outputs(network, pairs):
        weighted = targets.shape[1] > found.shape[1]
        known = targets[:, -2] > 0 if weighted else targets[:, 0] >= 0
        drawn, true = (found[:, 0] > 0) & known, targets[:, 0] > 0.5
        counts.append(pixel_counts(drawn.numpy(), true.numpy()))
    frames = np.hstack(counts)
    if not frames[0].any():
        raise InputError("the validation set shows nobody; hold out a recording with people too")
    # A detector's false people in empty frames must count too, so its frames are taken as one.
    return iou_of(frames.sum(axis=1, keepdims=True) if found.shape[1] > 1 else frames)


def calibrate(network: nn.Module, pairs: Pairs) -> None:
    """Set a classifier's temperature to that under which the true labels are likeliest."""
    for part in network.modules():
        if isinstance(part, Classifier):
            part.temperature.mul_(_temperature(*_all(network, pairs)))


def _temperature(logits: Tensor, targets: Tensor) -> float:
    def surprise(temperature: float) -> float:
        return functional.cross_entropy(logits / temperature, targets).item()

    return float(minimize_scalar(surprise, bounds=(0.3, 5), method="bounded").x)
