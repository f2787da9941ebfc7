"""The scores that models are judged by."""

import numpy as np

from ultrasonic_core.people import LABELS

MISSED = -1


def mean_iou(predicted: np.ndarray, true: np.ndarray) -> float:
    """Return the mean person IoU of the `(frames, rows, columns)` that show a person."""
    predicted, true = predicted > 0, true > 0
    shown = true.any(axis=(1, 2))
    overlap, union = (predicted & true).sum(axis=(1, 2)), (predicted | true).sum(axis=(1, 2))
    return float(np.mean(overlap[shown] / union[shown])) if shown.any() else 0.0


def action_scores(predicted: np.ndarray, true: np.ndarray) -> dict[str, float]:
    """Return each class's recall, and `accuracy`: the mean over the eight. `MISSED` is wrong."""
    recalls = {
        label: float(np.mean(predicted[true == index] == index))
        for index, label in enumerate(LABELS)
        if (true == index).any()
    }
    eight = [recall for label, recall in recalls.items() if label != "other"]
    return {"accuracy": float(np.mean(eight or [0.0]))} | {
        f"recall {k}": v for k, v in recalls.items()
    }
