"""Tell of people and their actions as they change."""

from collections.abc import Mapping

from ultrasonic_core.people import Person

_STEADY_SECONDS = 0.4


class Narrator:
    """Turns each ping's people and labels into lines of text, mostly none."""

    def __init__(self) -> None:
        self._told: dict[int, str | None] = {}
        self._since: dict[int, tuple[str | None, float]] = {}

    def __call__(
        self, t: float, people: tuple[Person, ...], labels: Mapping[int, str]
    ) -> list[str]:
        """Return what is new at `t` seconds."""
        news = []
        for id in sorted(self._told.keys() - {person.id for person in people}):
            del self._told[id], self._since[id]
            news.append(f"person {id} is gone")
        for person in people:
            id, label = person.id, labels.get(person.id)
            where = f"x = {person.position[0]:.1f} m, y = {person.position[1]:.1f} m"
            if id not in self._told:
                self._told[id], self._since[id] = None, (None, t)
                news.append(f"person {id} appears at {where}")
            if label != self._since[id][0]:
                self._since[id] = label, t
            elif label and label != self._told[id] and t - self._since[id][1] >= _STEADY_SECONDS:
                self._told[id] = label
                news.append(f"person {id}: {label} at {where}")
        return [f"{t:6.1f} s  {line}" for line in news]
