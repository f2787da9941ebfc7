"""A camera beside an emulated sensor, with a perfect segmenter and somebody taking notes."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ultrasonic_core.bag_writer import BagWriter
from ultrasonic_core.messages import standard
from ultrasonic_core.messages.topics import TRUTH, Topic
from ultrasonic_core.people import Truth
from ultrasonic_sim.simulator import Simulator

_SECONDS = 0.1
_TOPICS: list[Topic[Truth]] = [
    replace(TRUTH[0], name="/camera/masks"),
    Topic(
        "/camera/camera_info",
        "sensor_msgs/CameraInfo",
        lambda make, truth: standard.camera_info(
            make, standard.header(make, truth.stamp, truth.rig.optical_id)
        ),
    ),
]


class Camera:
    """Writes `bag`, with instance masks ten times a second, and `actions.csv` into a folder."""

    def __init__(self, simulator: Simulator, folder: Path) -> None:
        self._simulator, self._folder = simulator, folder

    @contextmanager
    def filming(self) -> Iterator[Callable[[int, int], None]]:
        """Yield what takes each ping's sequence number and stamp."""
        simulator, notes = self._simulator, list[tuple[int, float, str]]()
        step = max(round(_SECONDS / simulator.rig.profile.period), 1)
        seen, filmed = set[int](), list[float]()

        def film(sequence: int, stamp: int) -> None:
            if sequence % step == 0:
                truth = replace(simulator.truth(sequence % simulator.count), stamp=stamp)
                bag.write(_TOPICS, truth, stamp)
                filmed.append(t := sequence * simulator.rig.profile.period)
                seen.update(person.id for person, _ in truth.in_view())
                notes.extend((id, t, label) for id, label in truth.labels.items())

        with BagWriter(self._folder / "bag") as bag:
            yield film
        with (self._folder / "actions.csv").open("w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["start", "end", "action", "person"])
            noted = [n for n in notes if n[0] in seen] or [(0, t, "nobody") for t in filmed]
            for (id, label), run in groupby(sorted(noted), lambda note: note[::2]):
                times = [t for _, t, _ in run]
                end = times[-1] + step * simulator.rig.profile.period - 1e-6
                table.writerow([f"{times[0]:.2f}", f"{end:.2f}", label, id or ""])
