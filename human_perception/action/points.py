"""What an array tells of an action: a person's points against time and height."""

from collections.abc import Sequence

from human_perception.cloud import Cloud, CloudMemory
from human_perception.point_batch import PointBatch, around, batched, placed
from ultrasonic_core.people import Person, Sighting

GRID, SECONDS = (16, 8), 1.6
_TALLEST = 2.4
_FIRST_SECONDS = 0.6
"""How long the sensor listens before the first label."""


def history(cloud: Cloud, person: Person, everybody: Sequence[Person]) -> PointBatch:
    """Return the network's input for one of `everybody`."""
    cloud, features, context = around(cloud.newest(SECONDS), person, everybody)
    heights = (cloud.places[:, 2] - cloud.floor) / _TALLEST * GRID[1]
    where = (cloud.ages + 1e-3) / SECONDS * GRID[0], heights.clip(0, GRID[1] - 1e-3)
    return placed(cloud, where, GRID, features, context)


class PointWindows:
    """Keeps the points that the action network reads."""

    def __init__(self) -> None:
        self._memory = CloudMemory()

    def add(self, sighting: Sighting) -> bool:
        """Take in a sighting, and say whether enough has been heard for a label."""
        self._memory.add(sighting.frame, sighting.sensor)
        return self._memory.seconds >= _FIRST_SECONDS

    def inputs(self, people: Sequence[Person]) -> PointBatch:
        """Return an example for each person."""
        cloud = self._memory.cloud()
        return batched([history(cloud, person, people) for person in people], GRID)
