"""The `monitor` node."""

from pathlib import Path
from typing import Any

import numpy as np

from ultrasonic_core.errors import InputError
from ultrasonic_core.executable import run
from ultrasonic_core.messages.custom import read_actions, read_sighting
from ultrasonic_core.messages.topics import ACTIONS, OVERLAY, POINTS, SIGHTING
from ultrasonic_core.node import StageNode
from ultrasonic_core.parameters import Parameter
from ultrasonic_core.people import Action, Sighting
from ultrasonic_lab.animation import Animation
from ultrasonic_lab.narrator import Narrator
from ultrasonic_lab.output_folder import output_file

_PARAMETERS = {
    "animation": Parameter("", "A new GIF file to write on exit."),
    "caption": Parameter("", "Text for the animation."),
}


def _read_picture(message: Any) -> np.ndarray:
    return np.asarray(message.data, np.uint8).reshape(message.height, message.width, 3)


class MonitorNode(StageNode):
    """Prints people and actions as they change, and can leave an animation when it stops."""

    def __init__(self) -> None:
        super().__init__("monitor", _PARAMETERS)
        self._path: Path | None = None

    def build(self) -> None:
        """Start the animation."""
        self._animation = Animation(self.setting("caption"))
        self._path = self.path_setting("animation")
        if self._path and self._path.exists():
            raise InputError(f"{self._path} already exists and is never overwritten")
        self._narrator, self._start = Narrator(), -1
        self._labels: dict[int, str] = {}
        self._picture: np.ndarray | None = None

    def begin(self) -> None:
        """Listen."""
        if self._path:
            self.inlet(OVERLAY, _read_picture, self._see)
            self.demand(POINTS)(True)
        self.inlet(ACTIONS, read_actions, self._label)
        self.follow(SIGHTING, read_sighting, self._tell)

    def _see(self, pictures: list[np.ndarray]) -> None:
        self._picture = pictures[-1]

    def _label(self, actions: list[tuple[Action, ...]]) -> None:
        self._labels = {action.id: action.label for action in actions[-1]}

    def _tell(self, sighting: Sighting) -> None:
        if not 0 <= self._start <= sighting.stamp:
            self._start = sighting.stamp
        t = (sighting.stamp - self._start) * 1e-9
        for line in self._narrator(t, sighting.people, self._labels):
            print(line, flush=True)
        if self._path:
            self._animation.add(t, sighting, self._labels, self._picture)

    def destroy_node(self) -> None:
        """Write the animation."""
        if self._path and (gif := self._animation.gif()):
            # Something else may have been saved under that name meanwhile.
            while self._path.exists():
                self._path = self._path.with_stem(f"{self._path.stem}-new")
            with output_file(self._path) as path:
                path.write_bytes(gif)
        super().destroy_node()


def main() -> int:
    """Run the node."""
    return run(lambda: [MonitorNode()])
