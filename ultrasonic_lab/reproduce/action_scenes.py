"""The recordings of Tanigawa and Ishii, section 4.1: eight actions in three rooms."""

from dataclasses import dataclass

import numpy as np

from human_perception.action.waves import WINDOW_SECONDS
from ultrasonic_core.people import LABELS
from ultrasonic_core.profile import load_profile
from ultrasonic_lab.cache import Examples
from ultrasonic_lab.examples import wave_examples
from ultrasonic_lab.reproduce.laboratory import laboratory, subject
from ultrasonic_sim.random_scene import stroll
from ultrasonic_sim.scene import Act, Furniture, Room, Scene
from ultrasonic_sim.simulator import Simulator

ACTIONS = LABELS[:8]
SESSIONS: dict[str, tuple[str, int]] = {"Ra": ("Ra", 0), "Rb": ("Rb", 0)} | {
    f"Rc({n + 1})": ("Rc", n) for n in range(4)
}
"""The paper's names for a room with a subject in it."""
_ROOMS = {
    "Ra": None,
    "Rb": Room(x=(-0.8, 3.4), y=(-1.9, 2.1)),
    "Rc": Room(x=(-0.6, 2.9), y=(-2.2, 1.7), height=2.5),
}
_FURNITURE = (
    Furniture(kind="table", at=(1.7, -1.3), facing=90),
    Furniture(kind="chair", at=(1.0, -1.15), facing=40),
    Furniture(kind="shelf", at=(1.5, 1.45), facing=270),
    Furniture(kind="shelf", at=(2.6, 0.3)),
)


@dataclass(frozen=True)
class ActionRecordings:
    """The recipe for one subject's takes in one room. Seed `8 t + a` is take `t` of action `a`."""

    room: str
    subject: int
    windows: int

    def __call__(self, seed: int) -> Examples:
        """Simulate one take."""
        return wave_examples(Simulator(self.scene(seed), load_profile("chirp30k")))

    def scene(self, seed: int) -> Scene:
        """Return a take. Each action has its mark on the floor, which a subject keeps roughly."""
        label, seconds = ACTIONS[seed % len(ACTIONS)], self.windows * WINDOW_SECONDS + 0.1
        session = [ord(self.room[1]), self.subject]
        rng = np.random.default_rng([*session, seed])
        habit = np.random.default_rng(session).normal(0, 0.08, 2)
        at = np.array([1.2, 0]) + habit + rng.normal(0, 0.03, 2)
        facing = rng.normal(90 if label == "lying-down" else 180, 8)
        acts = [Act(label=label, seconds=seconds, facing=facing)]
        if label == "walking":
            ends = at + np.array([(-0.5, 0), (0.6, 0)])
            acts = stroll(label, at, ends, rng.uniform(0.5, 0.8), seconds)
        scene = laboratory(load_profile("chirp30k"), seconds, int(rng.integers(2**40)))
        return scene.changed(
            room=_ROOMS[self.room],
            furniture=_FURNITURE * (self.room == "Rc"),
            people=[subject(self.subject).changed(at=at.tolist(), acts=acts)],
        )
