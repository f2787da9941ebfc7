"""From counts to scores, with intervals from resampling the motion subjects."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from ultrasonic_core.people import LABELS
from ultrasonic_lab.scoring.measures import mean_recall, recalls
from ultrasonic_lab.scoring.tally import ERROR_BINS, Counts, Example, Outcome, add_counts

_RESAMPLES = 1000
_SHOWN = 4


class Score(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


def ratio(name: str, counts: Counts) -> float:
    """Return a pair of counts as a share, or NaN if it counts nothing."""
    part, whole = counts.get(name, (0, 0))
    return part / whole if whole else np.nan


def _mota(counts: Counts) -> float:
    wrong = counts["num_misses"] + counts["num_false_positives"] + counts["num_switches"]
    return 1 - wrong / counts["num_objects"] if counts["num_objects"] else np.nan


def _idf1(counts: Counts) -> float:
    both = counts["num_objects"] + counts["num_predictions"]
    return 2 * counts["idtp"] / both if counts["num_objects"] else np.nan


def _median_error(counts: Counts) -> float:
    below = np.cumsum(counts["errors"])
    return ERROR_BINS[1 + np.searchsorted(below, below[-1] / 2)] if below[-1] else np.nan


_MEASURES: dict[str, tuple[Callable[[Counts], float], str, str]] = {
    "IoU": (partial(ratio, "IoU"), "IoU", "with masks"),
    "instance IoU": (partial(ratio, "instance IoU"), "instance IoU", "with masks"),
    "action accuracy": (lambda c: mean_recall(c["confusion"]), "confusion", "with people"),
    "recall of other": (
        lambda c: recalls(c["confusion"])[LABELS.index("other")],
        "confusion",
        "with people",
    ),
    "MOTA": (_mota, "found", "with people"),
    "IDF1": (_idf1, "found", "with people"),
    "median position error (m)": (_median_error, "errors", "with people"),
    "empty frames with a false person": (
        partial(ratio, "false alarms"),
        "false alarms",
        "unanswered",
    ),
    "frames without an answer": (partial(ratio, "unanswered"), "unanswered", "unanswered"),
}
"""How each score is taken, and the two counts without which it is left out."""


class Results:
    """The scores of a set of scenes."""

    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        subjects: dict[str, Counts] = defaultdict(dict)
        self.totals: Counts = {}
        self.worst: list[Example] = []
        self.best: list[Example] = []
        self.scenes = 0
        for outcome in outcomes:
            self.scenes += 1
            for subject, counts in outcome.counts.items():
                add_counts(subjects[subject], counts)
                add_counts(self.totals, counts)
            self.worst = sorted(self.worst + outcome.examples[:1], key=lambda e: e.iou)[:_SHOWN]
            self.best = sorted(self.best + outcome.examples[1:], key=lambda e: -e.iou)[:_SHOWN]
        self.subjects = len(subjects)
        samples = self._resampled([*subjects.values()])
        self.scores: dict[str, Score] = {}
        for name, (measure, *needs) in _MEASURES.items():
            known = all(np.any(self.totals.get(need, 0)) for need in needs)
            if known and np.isfinite(value := measure(self.totals)):
                low, high = np.nanpercentile([*map(measure, samples)], (2.5, 97.5))
                self.scores[name] = Score(float(value), float(low), float(high))

    def _resampled(self, subjects: list[Counts]) -> list[Counts]:
        odds = np.full(len(subjects), 1 / len(subjects))
        weights = np.random.default_rng(0).multinomial(len(subjects), odds, _RESAMPLES)
        sums = {
            name: np.tensordot(weights, [each.get(name, 0 * total) for each in subjects], 1)
            for name, total in self.totals.items()
        }
        return [{name: rows[i] for name, rows in sums.items()} for i in range(_RESAMPLES)]
