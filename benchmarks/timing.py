"""What the speed benchmarks share. Importing this first keeps every library to one thread."""

import os

for variable in ("OPENBLAS", "OMP", "MKL", "NUMBA"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"

import statistics  # noqa: E402
import time  # noqa: E402
from collections.abc import Callable, Iterator  # noqa: E402
from itertools import count  # noqa: E402

from ultrasonic_core.ping import Ping  # noqa: E402
from ultrasonic_core.profile import SensorProfile  # noqa: E402
from ultrasonic_sim.random_scene import Mix, random_scene  # noqa: E402
from ultrasonic_sim.scene import Scene  # noqa: E402

_FIRST_SEED = 950_000
"""No model was trained on these scenes, and no code was tuned on them."""


def scenes(
    profile: SensorProfile, people: int, seconds: float = 4.0, driving: bool = False
) -> Iterator[Scene]:
    """Yield furnished rooms with just so many people."""
    if people > 4:
        raise SystemExit("A random scene has at most four people.")
    mix = Mix(seconds, (people,), (0.25, 0.75), driving)
    drawn = (random_scene(seed, profile, mix) for seed in count(_FIRST_SEED))
    # A random scene leaves out whoever finds no room.
    return (scene for scene in drawn if len(scene.people) == people)


def milliseconds(function: Callable[[Ping], object], pings: list[Ping]) -> float:
    """Return the median time of a call, after one to warm up."""
    function(pings[0])
    times = []
    for ping in pings:
        start = time.perf_counter()
        function(ping)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)
