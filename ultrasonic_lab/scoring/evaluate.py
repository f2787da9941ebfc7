"""`ultrasonic evaluate`: score a benchmark's suites, or labelled bags."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from human_perception.model import ModelChoice
from human_perception.model_card import INPUTS
from ultrasonic_core.errors import InputError
from ultrasonic_lab.benchmark import Suite, find_suites
from ultrasonic_lab.manifest import Recording
from ultrasonic_lab.parallel import in_parallel
from ultrasonic_lab.scoring.scores import Results
from ultrasonic_lab.scoring.sources import Topics, score_bag, score_scene
from ultrasonic_lab.stages import Models
from ultrasonic_sim.library import MotionLibrary


def choose_suites(
    benchmark: str, names: tuple[str, ...], method: Models | Path
) -> dict[str, Suite]:
    """Return the named suites, or else all that have predictions or that the models fit."""
    suites = find_suites(benchmark, names)
    problems = {name: _problem(name, suite, method) for name, suite in suites.items()}
    chosen = {name: suites[name] for name, problem in problems.items() if not problem}
    if not chosen or (names and any(problems.values())):
        raise InputError(next(filter(None, problems.values())))
    return chosen


def _problem(name: str, suite: Suite, method: Models | Path) -> str | None:
    if isinstance(method, Path):
        return None if (method / name).is_dir() else f"{method / name}: no such folder"
    choices = [ModelChoice(task, getattr(method, task)) for task in INPUTS]
    try:
        for choice in choices:
            choice.for_sensor(suite.profile)
    except InputError as error:
        return str(error)
    return None


def score_suites(
    suites: dict[str, Suite],
    split: str,
    scenes: int | None,
    library: MotionLibrary | None,
    method: Models | Path,
    jobs: int | None,
) -> Iterator[tuple[str, Results]]:
    """Yield each suite's results, on its first `scenes`."""
    seeds = {name: suite.seeds(split)[:scenes] for name, suite in suites.items()}
    if isinstance(method, Path):
        files = (method / name / f"{seed}.npz" for name in suites for seed in seeds[name])
        if missing := [file for file in files if not file.is_file()]:
            raise InputError(f"{missing[0]}: no such file ({len(missing)} scenes have none)")
    for name, suite in suites.items():
        own = method / name if isinstance(method, Path) else method
        work = partial(score_scene, suite, library, own)
        yield name, Results(in_parallel(work, seeds[name], jobs, name))


def score_bags(
    bags: list[Recording], topics: Topics, reference: Path | None, models: Models, jobs: int | None
) -> Results:
    """Score bags as one set."""
    if reference and not ModelChoice("segmentation", models.segmentation).reads("sound-image"):
        raise InputError("--reference is for a model that reads the sound image, such as cl-vae")
    bags = [replace(each, reference=reference or each.reference) for each in bags]
    work = partial(score_bag, models, topics)
    return Results(in_parallel(work, bags, jobs, "scoring", "bag", quiet=False))
