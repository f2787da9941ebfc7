"""How much data and how large a network an experiment gets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sizes:
    """`recordings` give 100 images each. A take of an action gives `windows` of 1.5 s.

    `fresh` counts the recordings of each changed condition, and `wide` restores the networks.
    """

    recordings: int = 50
    fresh: int = 60
    takes: int = 5
    windows: int = 4
    epochs: int | None = None
    wide: bool = False


QUICK = Sizes(recordings=6, fresh=5, takes=2, windows=2, epochs=4)
