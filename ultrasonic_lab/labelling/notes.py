"""Who did what when, from a table of time ranges."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ultrasonic_core.errors import InputError
from ultrasonic_core.people import LABELS
from ultrasonic_core.tables import read_table

NOBODY = "nobody"


@dataclass(frozen=True)
class Note:
    """An action from `start` until `end` seconds, of one `person` or, if that is 0, of all."""

    start: float
    end: float
    action: str
    person: int = 0
    origin: str = field(default="", compare=False)
    """Its file and line."""


def read_notes(path: Path) -> list[Note]:
    """Read `start,end,action`, and `person` if it is there."""
    notes = []
    for number, cells in read_table(path, ["start", "end", "action"]):
        action = "-".join(re.split(r"[\s_\-\u2010-\u2015]+", cells["action"].lower()))
        person, times = (
            cells.get("person", "").removesuffix(".0") or "0",
            [_seconds(cells[key]) for key in ("start", "end")],
        )
        problems = {
            f"{cells['start']!r} to {cells['end']!r}: a time must be as in 62.5 or 1:02.5": min(
                times
            )
            < 0,
            "the end must come after the start": times[1] <= times[0],
            f"{cells['action']!r} is not {NOBODY} or one of {', '.join(LABELS)}": action
            not in (*LABELS, NOBODY),
            "person must be a mask value": not re.fullmatch(r"\d{1,5}", person),
        }
        for problem in filter(problems.get, problems):
            raise InputError(f"{path}: line {number}: {problem}")
        notes.append(
            (Note(times[0], times[1], action, int(person), f"{path}: line {number}"), number)
        )
    going: list[tuple[Note, int]] = []
    for note, number in sorted(notes, key=lambda each: each[0].start):
        going = [each for each in going if each[0].end > note.start]
        for other, line in going:
            if other.action != note.action and (
                other.person == note.person or not other.person * note.person
            ):
                raise InputError(f"{path}: lines {line} and {number} give one time two actions")
        going.append((note, number))
    return [note for note, _ in notes]


def check_used(notes: list[Note], seconds: float, people: set[int]) -> None:
    """Refuse notes that do not fit a recording of `seconds` that shows `people`."""
    for note in notes:
        if note.end > 2 * seconds + 10:
            raise InputError(
                f"{note.origin}: it ends at {note.end:g} s, but the recording at {seconds:.0f} s; "
                "a spreadsheet may have taken minutes for hours"
            )
        if note.person and note.person not in people:
            shown = ", ".join(map(str, sorted(people))) or "nobody"
            raise InputError(f"{note.origin}: there is no person {note.person}, only {shown}")


def action_at(notes: list[Note], t: float, person: int | None = None) -> str | None:
    """Return what a person, or anybody, is noted to do."""
    own = (note for note in notes if person is None or note.person in (0, person))
    return next((note.action for note in own if note.start <= t < note.end), None)


def _seconds(text: str) -> float:
    """Return -1 for what is no time."""
    if not re.fullmatch(r"(\d{1,4}:){0,2}(\d{1,10}([.,]\d*)?|[.,]\d+)", text, re.ASCII):
        return -1
    parts = text.replace(",", ".").split(":")
    if any(float(part) >= 60 for part in parts[1:]):
        return -1
    return sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))
