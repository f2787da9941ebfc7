"""Named benchmarks. A released one never changes: a test holds its scenes and echoes fixed."""

from dataclasses import dataclass

from ultrasonic_core.errors import InputError
from ultrasonic_core.profile import SensorProfile, load_profile
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.random_scene import SPLITS, Mix, random_scene
from ultrasonic_sim.scene import Scene

SCENES = 200
"""Scenes per suite."""


@dataclass(frozen=True)
class Suite:
    """Scenes of one kind, from `offset` seeds into a split."""

    sensor: str
    mix: Mix
    offset: int

    @property
    def profile(self) -> SensorProfile:
        """The sensor's profile."""
        return load_profile(self.sensor)

    def seeds(self, split: str = "test") -> range:
        """Return the seeds. Those of `validation` make a like suite that may be tuned on."""
        first = SPLITS[split] + self.offset
        return range(first, first + SCENES)

    def scene(self, seed: int, library: MotionLibrary | None = None) -> Scene:
        """Draw a scene. With a library, everybody moves as in a clip of the seed's split."""
        return random_scene(seed, self.profile, self.mix, library)


_CROWD = (1, 1, 2, 2, 3, 4)
BENCHMARKS = {
    "v1": {
        "fixed": Suite(
            "array62k", Mix(people=(1, 2, 3), distances=(0.25, 0.75), captured=1), 100_000
        ),
        "driving": Suite("array62k", Mix(people=_CROWD, driving=1, captured=1), 101_000),
        "turtlebot": Suite(
            "array62k", Mix(people=_CROWD, driving=1, heights=(0.2, 0.2), captured=1), 102_000
        ),
        "empty-fixed": Suite("array62k", Mix(people=(0,)), 103_000),
        "empty-driving": Suite("array62k", Mix(people=(0,), driving=1), 104_000),
        "chirp": Suite("chirp30k", Mix(people=(1,), captured=1), 105_000),
    }
}


def find_suites(benchmark: str, names: tuple[str, ...]) -> dict[str, Suite]:
    """Return a benchmark's named suites, or all of them if none is named."""
    if benchmark not in BENCHMARKS:
        raise InputError(f"--benchmark: {benchmark!r} is not one of {', '.join(BENCHMARKS)}")
    suites = BENCHMARKS[benchmark]
    for name in names:
        if name not in suites:
            raise InputError(f"--suite: {name!r} is not one of {', '.join(suites)}")
    return {name: suites[name] for name in names or suites}
