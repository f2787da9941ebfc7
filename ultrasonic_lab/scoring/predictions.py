"""What a method says about a ping, from this package's stages or from a file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ultrasonic_core.errors import InputError
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import LABELS, MOST_AT_ONCE, Activity, Person, Sighting
from ultrasonic_core.ping import Ping
from ultrasonic_lab.stages import Pipeline

_COLUMNS = "ping, id, x, y, z, action"


@dataclass(frozen=True, eq=False)
class Prediction:
    """`labels` holds an index in `LABELS` by id. What a method does not say is `None`."""

    people: tuple[Person, ...] | None = None
    labels: dict[int, int] = field(default_factory=dict)
    mask: np.ndarray | None = None
    certainty: dict[int, float] = field(default_factory=dict)
    """The score of each label, by id."""

    @classmethod
    def of(cls, sighting: Sighting | None, activity: Activity | None) -> "Prediction":
        """Take the results of this package's stages."""
        if sighting is None:
            return cls()
        actions = activity.actions if activity else ()
        labels = {action.id: int(action.scores.argmax()) for action in actions}
        certainty = {action.id: float(action.scores.max()) for action in actions}
        return cls(sighting.people, labels, sighting.mask, certainty)


def run(pipeline: Pipeline, pings: Iterable[Ping]) -> Iterator[tuple[Ping, Prediction]]:
    """Yield each ping with what the stages make of it."""
    return ((ping, Prediction.of(seen, done)) for ping, _, seen, done in pipeline.over(pings))


def read_predictions(path: Path, count: int) -> Callable[[int], Prediction]:
    """Read a scene's `masks`, `people` or both, and return them by ping."""
    try:
        with np.load(path) as file:
            arrays = dict(file)
    except Exception as error:  # NumPy passes on whatever the zip reader raises.
        raise InputError(f"{path}: not a readable .npz file: {error}") from error
    if not arrays or arrays.keys() - {"masks", "people"}:
        raise InputError(f"{path}: must hold `masks`, `people` or both, and nothing else")
    masks, rows = arrays.get("masks"), arrays.get("people")
    shape = count, IMAGE_GRID.height, IMAGE_GRID.width
    if masks is not None:
        if masks.shape != shape or masks.dtype.kind not in "biu":
            raise InputError(f"{path}: `masks` must be booleans or whole numbers of shape {shape}")
        if masks.min() < 0 or masks.max() > MOST_AT_ONCE:
            raise InputError(f"{path}: `masks` must be from 0 to {MOST_AT_ONCE}")
    if rows is not None:
        rows = rows if rows.size else np.empty((0, 6))
        if problem := _problem(rows, count):
            raise InputError(f"{path}: `people` {problem}")

    def at(ping: int) -> Prediction:
        mask = None if masks is None else masks[ping].astype(np.uint8)
        if rows is None:
            return Prediction(mask=mask)
        own, zeros = rows[rows[:, 0] == ping], np.zeros((3, 3))
        people = tuple(Person(int(row[1]), 0, row[2:5], zeros[0], zeros, 0, 1) for row in own)
        return Prediction(people, {int(row[1]): int(row[5]) for row in own if row[5] >= 0}, mask)

    return at


def _problem(rows: np.ndarray, count: int) -> str | None:
    if rows.shape[1:] != (6,) or rows.dtype.kind not in "iuf" or not np.isfinite(rows).all():
        return f"must be rows of six finite numbers: {_COLUMNS}"
    if not np.isin(rows[:, 0], range(count)).all():
        return f"must number the pings from 0 to {count - 1}"
    if not np.isin(rows[:, 5], range(-1, len(LABELS))).all():
        return f"must give each action as an index from 0 to {len(LABELS) - 1}, or -1 for none"
    if (rows[:, 1] % 1).any() or len(np.unique(rows[:, :2], axis=0)) < len(rows):
        return "must have whole ids, each at most once per ping"
    if np.bincount(rows[:, 0].astype(int)).max(initial=0) > MOST_AT_ONCE:
        return f"has more than {MOST_AT_ONCE} at one ping"
    return None
