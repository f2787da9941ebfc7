"""From counts to scores, with intervals from resampling the motion subjects and the scenes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from ultrasonic_core.people import LABELS
from ultrasonic_lab.scoring.measures import mean_recall, recalls
from ultrasonic_lab.scoring.tally import ERROR_BINS, Counts, Example, Outcome, add_counts

_RESAMPLES = 1000
_FEWEST = 5
_SHOWN = 4


class Score(NamedTuple):
    """A value and its 95% interval, if there are scenes enough for one."""

    value: float
    low: float | None = None
    high: float | None = None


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


def _calibration(counts: Counts) -> float:
    return np.abs(counts["surplus"]).sum() / counts["scored"] if counts["scored"] else np.nan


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
    "label changes a second": (partial(ratio, "changes"), "changes", "with people"),
    "calibration error": (_calibration, "scored", "with people"),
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
        scenes: list[Counts] = []
        for outcome in outcomes:
            scenes.append({})
            for subject, counts in outcome.counts.items():
                add_counts(subjects[subject], counts)
                add_counts(scenes[-1], counts)
                add_counts(self.totals, counts)
            self.worst = sorted(self.worst + outcome.examples[:1], key=lambda e: e.iou)[:_SHOWN]
            self.best = sorted(self.best + outcome.examples[1:], key=lambda e: -e.iou)[:_SHOWN]
        self.scenes, self.subjects = len(scenes), len(subjects)
        # Scenes share subjects, and subjects share scenes. Either can leave the wider doubt.
        ways = [self._resampled(units) for units in (scenes, [*subjects.values()])]
        self.scores: dict[str, Score] = {}
        for name, (measure, *needs) in _MEASURES.items():
            known = all(np.any(self.totals.get(need, 0)) for need in needs)
            if known and np.isfinite(value := measure(self.totals)):
                ends = np.nanpercentile([[*map(measure, way)] for way in ways], (2.5, 97.5), axis=1)
                interval = (ends.min(), ends.max()) if self.scenes >= _FEWEST else ()
                self.scores[name] = Score(*map(float, (value, *interval)))

    def _resampled(self, units: list[Counts]) -> list[Counts]:
        odds = np.full(len(units), 1 / len(units))
        weights = np.random.default_rng(0).multinomial(len(units), odds, _RESAMPLES)
        sums = {
            name: np.tensordot(weights, [each.get(name, 0 * total) for each in units], 1)
            for name, total in self.totals.items()
        }
        if "confusion" in sums:
            # A resample that has lost a whole class gives no accuracy.
            classes = (sums["confusion"].sum(axis=2) > 0).sum(axis=1)
            sums["confusion"][classes < classes.max()] = 0
        return [{name: rows[i] for name, rows in sums.items()} for i in range(_RESAMPLES)]
