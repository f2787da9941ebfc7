"""People as rows of a CSV file."""

import csv
from collections.abc import Iterable, Mapping
from typing import TextIO

from ultrasonic_core.people import Person


class PeopleTable:
    """Writes a row for each person at each ping."""

    def __init__(self, file: TextIO) -> None:
        self._table = csv.writer(file, lineterminator="\n")
        self._table.writerow(("t", "id", "x", "y", "z", "vx", "vy", "action", "confidence"))

    def add(self, stamp: int, people: Iterable[Person], labels: Mapping[int, str]) -> None:
        """Write one ping's people."""
        t = "{}.{:09}".format(*divmod(stamp, 10**9))
        for person in people:
            motion = (f"{value:.3f}" for value in (*person.position, *person.velocity[:2]))
            label = labels.get(person.id, "")
            self._table.writerow([t, person.id, *motion, label, f"{person.confidence:.3f}"])
