"""Measure the simulator's CPU time per ping on one thread, in furnished random rooms.

A ping's time includes posing the world, tracing, rendering, noise and conditioning. Building the
scene and drawing the truth are timed apart. Each figure is the median over the scenes.
"""

from timing import scenes

# isort: split

import statistics
import time
from itertools import islice

from ultrasonic_core.profile import SensorProfile, load_profile
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.simulator import Simulator

SCENES, PINGS = 9, 64
CASES = [
    ("array62k", 0, False),
    ("array62k", 1, False),
    ("array62k", 4, False),
    ("array62k", 1, True),
    ("chirp30k", 1, False),
]


def milliseconds(scene: Scene, profile: SensorProfile) -> tuple[float, float, float]:
    """Return the CPU time of one ping, of its truth, and of building the scene."""
    start = time.process_time()
    simulator = Simulator(scene, profile)
    building, pings, truths = time.process_time() - start, 0.0, 0.0
    for index in range(simulator.count):
        start = time.process_time()
        simulator.ping(index)
        between = time.process_time()
        simulator.truth(index)
        pings, truths = pings + between - start, truths + time.process_time() - between
    return 1e3 * pings / simulator.count, 1e3 * truths / simulator.count, 1e3 * building


def main() -> None:
    """Print a table of times."""
    print("| sensor | people | robot | a ping | its truth | building a scene |")
    print("| --- | --- | --- | --- | --- | --- |")
    for sensor, people, driving in CASES:
        profile = load_profile(sensor)
        drawn = list(islice(scenes(profile, people, PINGS * profile.period, driving), SCENES))
        Simulator(drawn[0], profile).ping(0)
        times = zip(*(milliseconds(scene, profile) for scene in drawn), strict=True)
        cells = " | ".join(f"{statistics.median(column):.2f} ms" for column in times)
        print(f"| {sensor} | {people} | {'driving' if driving else 'still'} | {cells} |")


if __name__ == "__main__":
    main()
