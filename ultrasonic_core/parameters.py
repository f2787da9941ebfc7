"""What a node's parameters mean, and which values they take."""

import math
from dataclasses import dataclass
from difflib import get_close_matches

from ultrasonic_core.errors import InputError

Value = bool | float | str


@dataclass(frozen=True)
class Parameter:
    """One that is `live` may change while the node runs; the others only while unconfigured."""

    default: Value
    meaning: str
    limits: tuple[float, float] = (-math.inf, math.inf)
    choices: tuple[str, ...] = ()
    live: bool = False

    def checked(self, name: str, value: object) -> Value:
        """Return a value in the default's type. A whole number may stand for a float or a text."""
        kind, (low, high) = type(self.default), self.limits
        if type(value) is int and kind is not bool:
            value = kind(value)
        if not isinstance(value, kind):
            raise InputError(f"parameter {name}: expected a {kind.__name__}, not {value!r}")
        if isinstance(value, float) and not low <= value <= high:
            raise InputError(f"parameter {name}: {value:g} is not from {low:g} to {high:g}")
        if self.choices and value not in self.choices:
            raise InputError(f"parameter {name}: {value!r} is not one of {', '.join(self.choices)}")
        return value


def refuse_misspelt(given: set[str], known: set[str]) -> list[str]:
    """Refuse a name that is nearly a known one. Return the rest, which may be for other nodes."""
    strange = sorted(given - known)
    for name in strange:
        for meant in get_close_matches(name.lower(), known, 1, 0.78):
            raise InputError(f"parameter {name}: there is none; did you mean {meant}?")
    return strange
