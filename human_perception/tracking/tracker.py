"""Follow detections from one search to the next."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from human_perception.cloud import COAST_SECONDS
from human_perception.tracking.detector import Detection
from human_perception.tracking.track import Track
from ultrasonic_core.people import Person

GATE = 0.8
CONFIRMED, DOUBTED, REGAINED = 0.55, 0.27, 0.5
"""The confidence at which a track is first reported, no longer, and once more."""
_UNCONFIRMED_SECONDS, _REMEMBERED_SECONDS = 0.3, 2.0
"""How long a track that is not found is kept, before and after it has been given an id."""
SAME_BODY = 0.4


class Tracker:
    """Gives ids to the detections that persist."""

    def __init__(self) -> None:
        self._ids, self.confirmed = itertools.count(1), CONFIRMED
        self.reset()

    def reset(self) -> None:
        """Forget everybody. Their ids are not used again."""
        self._tracks: list[Track] = []
        self._now = self._searched = -np.inf

    def __call__(self, t: float, found: Sequence[Detection] | None) -> tuple[Person, ...]:
        """Move on to `t` seconds, where `found` is the outcome of a search, if there was one."""
        for track in self._tracks:
            track.predict(t - self._now)
        self._now = t
        if found is not None:
            # One search after a gap is no more evidence than any other.
            self._update(t, min(t - self._searched, 0.1), found)
            self._searched = t
        self._review(t)
        return tuple(track.person() for track in self._tracks if track.reported)

    def _update(self, t: float, dt: float, found: Sequence[Detection]) -> None:
        free = list(found)
        # A known person has the first claim over a track that may be only noise.
        for known in (True, False):
            tracks = [track for track in self._tracks if bool(track.id) == known]
            pairs = _pairs(tracks, free) if tracks and free else {}
            for index, track in enumerate(tracks):
                track.update(t, dt, pairs.get(index))
            free = [each for each in free if each not in pairs.values()]
        self._tracks += [Track(t, dt, each) for each in free]

    def _review(self, t: float) -> None:
        """Drop the lost and the doubled, and confirm the convincing."""
        kept: list[Track] = []
        for track in sorted(self._tracks, key=lambda track: (not track.id, -track.confidence)):
            lost = t - track.seen > (_REMEMBERED_SECONDS if track.id else _UNCONFIRMED_SECONDS)
            # Two people who brush past each other are both still found, or soon will be.
            rivals = [] if track.reported else kept
            if not (lost or any(np.hypot(*(track.place - r.place)) < SAME_BODY for r in rivals)):
                kept.append(track)
        for track in kept:
            regained = min(REGAINED, self.confirmed)
            enough = DOUBTED if track.reported else regained if track.id else self.confirmed
            track.reported = track.confidence > enough and t - track.seen < COAST_SECONDS
            if track.reported and not track.id:
                track.id = next(self._ids)
                used = {other.mask_value for other in kept}
                values = ((track.id - 1 + skip) % 255 + 1 for skip in range(255))
                track.mask_value = next(value for value in values if value not in used)
        self._tracks = sorted(kept, key=lambda track: track.id)


def _pairs(tracks: list[Track], found: list[Detection]) -> dict[int, Detection]:
    gaps = cdist([track.place for track in tracks], [each.position[:2] for each in found])
    costs = np.where(gaps < GATE, gaps - 0.5 * np.array([d.probability for d in found]), GATE)
    rows, columns = linear_sum_assignment(costs)
    return {r: found[c] for r, c in zip(rows, columns, strict=True) if gaps[r, c] < GATE}
