"""The measures of masks and labels."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ultrasonic_core.people import LABELS

MISSED = len(LABELS)
"""The label of a person who was not found, or not labelled."""


def mean_iou(predicted: np.ndarray, true: np.ndarray) -> float:
    """Return the mean person IoU of the `(frames, rows, columns)` that show a person."""
    return iou_of(pixel_counts(predicted > 0, true > 0))


def pixel_counts(predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Count each frame's true pixels, the overlap and the union of boolean masks."""
    return np.array([each.sum(axis=(1, 2)) for each in (true, predicted & true, predicted | true)])


def iou_of(counts: np.ndarray) -> float:
    """Return `mean_iou` from `pixel_counts`."""
    shown, (overlap, union) = counts[0] > 0, counts[1:]
    return float(np.mean(overlap[shown] / union[shown])) if shown.any() else 0.0


def instance_ious(predicted: np.ndarray, true: np.ndarray, values: list[int]) -> np.ndarray:
    """Return the IoU of each true mask value with the predicted one that is matched to it, or 0."""
    found = np.flatnonzero(np.bincount(predicted.ravel())[1:]) + 1
    ones = (true.ravel() == np.reshape(values, (-1, 1))).astype(np.float32)
    others = (predicted.ravel() == found[:, None]).astype(np.float32)
    overlap = ones @ others.T
    ious = overlap / (ones.sum(axis=1)[:, None] + others.sum(axis=1) - overlap)
    rows, columns = linear_sum_assignment(ious, maximize=True)
    return np.bincount(rows, ious[rows, columns], len(values))


def confusion(true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Count by true label (rows) and predicted label (columns, the last for `MISSED`)."""
    counts = np.zeros((len(LABELS), MISSED + 1))
    np.add.at(counts, (true, predicted), 1)
    return counts


def recalls(counts: np.ndarray) -> np.ndarray:
    """Return each label's recall from a `confusion`; NaN for one that never occurs."""
    with np.errstate(invalid="ignore"):
        return np.diag(counts) / counts.sum(axis=1)


def mean_recall(counts: np.ndarray) -> float:
    """Return the action accuracy: the mean recall of those of the eight actions that occur."""
    eight = np.delete(recalls(counts), LABELS.index("other"))
    return float(np.nanmean(eight)) if np.isfinite(eight).any() else np.nan
