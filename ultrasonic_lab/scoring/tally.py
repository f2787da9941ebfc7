"""Count, ping by ping, what one scene adds to each score."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import motmetrics
import numpy as np

from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import UNKNOWN, Truth
from ultrasonic_lab.scoring.matching import GATE, assign, gaps, match_people
from ultrasonic_lab.scoring.measures import MISSED, confusion, instance_ious, mean_iou
from ultrasonic_lab.scoring.predictions import Prediction

SCORED_FROM, LABELLED_FROM = 1.0, 2.0
"""Seconds that a method may listen before its people, and its actions, are scored."""
ERROR_BINS = np.linspace(0, GATE, 501)
RANGES, HEIGHTS = (1.0, 2.0, 3.0), (0.5, 1.0)
"""Metres at which the scores are broken down, by a person's range and by the mount's height."""
_TRACKING = ["num_objects", "num_misses", "num_false_positives", "num_switches"]
_TRACKING += ["num_predictions", "idtp"]

Counts = dict[str, Any]
"""Numbers and arrays that add up over pings, people and scenes."""


@dataclass(frozen=True, eq=False)
class Example:
    """One frame's true and predicted mask."""

    iou: float
    scene: str
    t: float
    true: np.ndarray
    predicted: np.ndarray


@dataclass(frozen=True)
class Outcome:
    """A scene's counts by motion subject, and its worst and best frame."""

    counts: dict[str, Counts]
    examples: list[Example]


def add_counts(total: Counts, more: Counts, weight: float = 1.0) -> None:
    """Add `more` to `total`."""
    for name, value in more.items():
        total[name] = total.get(name, 0) + weight * np.asarray(value)


class Tally:
    """Takes a scene's pings in order. `subjects` names true ids, and `rest` any other."""

    def __init__(self, scene: str, subjects: Mapping[int, str], rest: str = "") -> None:
        self._scene, self._subjects, self._rest = scene, subjects, rest
        self._shared: Counts = {}
        self._own: dict[str, Counts] = defaultdict(dict)
        self._tracks = motmetrics.MOTAccumulator(auto_id=True)
        self._examples: list[Example] = []
        self._labels: dict[int, tuple[float, int]] = {}

    def add(self, t: float, truth: Truth, prediction: Prediction) -> None:
        """Score one ping, `t` seconds after the first."""
        if t < SCORED_FROM:
            return
        blank = np.zeros((IMAGE_GRID.height, IMAGE_GRID.width), np.uint8)
        true, mask = (blank if each is None else each for each in (truth.mask, prediction.mask))
        known = (true != UNKNOWN) & (truth.mask is not None)
        true, mask = true * known, mask * known
        silent = prediction.people is None and prediction.mask is None
        counts: Counts = {
            "unanswered": (silent, 1),
            "with masks": prediction.mask is not None and truth.mask is not None,
        }
        counts |= {"with people": prediction.people is not None}
        alarm = self._track(truth, prediction)
        if true.any():
            iou = mean_iou(mask[None], true[None])
            counts["IoU"] = iou, 1
            examples = [*self._examples, Example(iou, self._scene, t, true, mask)]
            self._examples = [pick(examples, key=lambda e: e.iou) for pick in (min, max)]
        elif not (silent or (truth.mask is None and truth.people)):
            counts["false alarms"] = alarm or mask.any(), 1
        add_counts(self._shared, counts)
        self._people(t, truth, prediction, true, mask)

    def outcome(self) -> Outcome:
        """Return the counts. What belongs to no one person is shared evenly among the subjects."""
        tracking = motmetrics.metrics.create().compute(self._tracks, metrics=_TRACKING)
        shared = self._shared | {name: tracking[name].item() for name in _TRACKING}
        for subject in (subjects := [*self._own] or [self._scene]):
            add_counts(self._own[subject], shared, 1 / len(subjects))
        return Outcome(dict(self._own), self._examples)

    def _track(self, truth: Truth, prediction: Prediction) -> bool:
        """Pass the people on to the tracking scores, and say whether any of them must be there.

        Finding somebody who does not count, being out of view, is neither right nor wrong.
        """
        counted, found = [person for person, _ in truth.in_view()], prediction.people or ()
        taken = assign(gaps(truth, counted, found)).values()
        spare = [person for i, person in enumerate(found) if i not in taken]
        hidden = [person for person in truth.people if person not in counted]
        excused = [spare[i] for i in assign(gaps(truth, hidden, spare)).values()]
        found = tuple(person for person in found if person not in excused)
        ids = ([person.id for person in people] for people in (counted, found))
        self._tracks.update(*ids, gaps(truth, counted, found))
        return bool(found)

    def _people(
        self, t: float, truth: Truth, prediction: Prediction, true: np.ndarray, mask: np.ndarray
    ) -> None:
        matches = match_people(truth, prediction.people or ())
        ious = instance_ious(mask, true, [person.mask_value for person, _, _ in matches])
        sensor = (truth.base @ truth.rig.mount).position
        for (person, action, found), iou in zip(matches, ious, strict=True):
            counts: Counts = {"instance IoU": (iou, 1), "found": (found is not None, 1)}
            if t >= LABELLED_FROM and action.index >= 0:
                label = prediction.labels.get(found.id, MISSED) if found else MISSED
                counts["confusion"] = confusion(*np.array([[action.index], [label]]))
                counts["labelled"] = label == action.index, 1
            groups = (
                f"range {np.searchsorted(RANGES, np.linalg.norm(person.position - sensor))}",
                f"mount {np.searchsorted(HEIGHTS, truth.rig.mount.position[2])}",
                f"action {action.index}",
            )
            counts |= {
                f"{name}, {group}": value
                for name, value in counts.items()
                for group in groups
                if name != "confusion"
            }
            if found:
                counts["errors"] = np.histogram(gaps(truth, [person], [found]), ERROR_BINS)[0]
                counts |= self._label_counts(t, found.id, action.index, prediction)
            subject = self._subjects.get(
                person.id, self._rest or f"{self._scene} person {person.id}"
            )
            add_counts(self._own[subject], counts)

    def _label_counts(self, t: float, id: int, true: int, prediction: Prediction) -> Counts:
        """Count how steady a found person's label is, and how well its score foretells it."""
        if t < LABELLED_FROM or true < 0 or id not in prediction.labels:
            return {}
        label = prediction.labels[id]
        (then, before), self._labels[id] = self._labels.get(id, (t, label)), (t, label)
        counts: Counts = {"changes": (label != before, t - then)}
        if certainty := prediction.certainty.get(id):
            counts["surplus"] = np.bincount(
                [min(int(10 * certainty), 9)], [certainty - (label == true)], 10
            )
            counts["scored"] = 1
        return counts
