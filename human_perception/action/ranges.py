"""What one microphone tells of an action: motion against range and time."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from human_perception.cloud import within_a_track
from human_perception.tracking.range_motion import RangeMotion
from ultrasonic_core.frame import Frame
from ultrasonic_core.people import Person, Sighting

STEP_SECONDS = 0.05
STEPS, MODEL_STEPS, MIN_STEPS = 40, 32, 12
"""The steps that are kept, that a model reads, and that come before the first label."""
BINS = 64


class RangeWindows:
    """Per step and bin of range: fast and slow change, the still echo, and the turn in phase."""

    def __init__(self) -> None:
        self._motion = RangeMotion()
        self.reset()

    def reset(self) -> None:
        """Forget the past."""
        self.steps: deque[np.ndarray] = deque(maxlen=STEPS)
        self._pings: list[np.ndarray] = []
        self._before: Frame | None = None
        self._motion.reset()

    def add(self, sighting: Sighting) -> bool:
        """Take in a sighting, and say whether enough has been heard for a label."""
        self.listen(sighting.frame)
        return len(self.steps) >= MIN_STEPS

    def inputs(self, people: Sequence[Person]) -> tuple[np.ndarray]:
        """Return `(people, 5, MODEL_STEPS, BINS)`: the whole range is the one person's."""
        return (np.array([self.window()[:, -MODEL_STEPS:]] * len(people)),)

    def listen(self, frame: Frame) -> bool:
        """Take in a frame, and say whether it ends a step."""
        if not within_a_track(frame, self._before):
            self.reset()
        # A ping stands in for those that were lost before it, so that time keeps its pace.
        periods = frame.sequence - self._before.sequence if self._before else 1
        if self._before and self._before.rig != frame.rig:
            self._pings = []  # In other air, a ping has another number of cells.
        self._before = frame
        if change := self._motion(frame):
            rows = change.fast, change.slow, change.still, change.turn.real, change.turn.imag
            self._pings += [np.array(rows)] * periods
        step = max(round(STEP_SECONDS / frame.rig.profile.period), 1)
        ended = len(self._pings) >= step
        while len(self._pings) >= step:
            self._end_step(np.mean(self._pings[:step], axis=0))
            del self._pings[:step]
        return ended

    def _end_step(self, cells: np.ndarray) -> None:
        starts = np.arange(BINS) * cells.shape[1] // BINS
        bins = np.add.reduceat(cells, starts, axis=1) / np.diff(starts, append=cells.shape[1]).clip(
            1
        )
        self.steps.append(np.vstack([np.log10(1 + bins[:3]) / 2, bins[3:] / (bins[1] + 1)]))

    def window(self) -> np.ndarray:
        """Return the last steps, the newest last, after zeros for those not heard yet."""
        window = np.zeros((5, STEPS, BINS), np.float32)
        window[:, -len(self.steps) :] = np.stack(self.steps, axis=1)
        return window
