"""`ultrasonic simulate`."""

from __future__ import annotations

import re
import zlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from ultrasonic_core.errors import InputError
from ultrasonic_lab.commands import options

if TYPE_CHECKING:
    from ultrasonic_lab.simulate import Batch
    from ultrasonic_sim.library import MotionLibrary

    Plan = tuple[dict[str, Any], list[Batch]]
    """The settings that a source fixes, and its scenes."""

_MOST_SCENES = 100_000
_RANDOM_SECONDS = (0.002, 600)


def _seed_range(context: click.Context, option: click.Parameter, text: str | None) -> range | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", text.strip())
    if not match or not (seeds := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise click.BadParameter(f"{text!r} is not a seed such as 7 or a rising range such as 0-99")
    if len(seeds) > _MOST_SCENES:
        raise click.BadParameter(f"one run takes at most {_MOST_SCENES} seeds")
    return seeds


@click.command("simulate")
@click.argument("scene", metavar="[SCENE]", type=options.PATH, required=False)
@click.option(
    "--out", type=options.PATH, required=True, metavar="DIR", help="A new folder, or one to resume."
)
@click.option("--format", type=click.Choice(["bag", "wav"]), default="bag", help="[default: bag]")
@click.option(
    "--seeds", callback=_seed_range, metavar="N[-M]", help="Inclusive. [default: 0, or SCENE's]"
)
@click.option("--seconds", type=float, metavar="S", help="Of each scene. [default: 4, or SCENE's]")
@click.option(
    "--driving",
    type=float,
    is_flag=False,
    flag_value=1.0,
    metavar="[SHARE]",
    help="The robot drives in every random scene, or in this share of them.",
)
@options.sensor
@options.motions
@click.option("--benchmark", metavar="NAME", help="Write a benchmark's scenes, such as v1's.")
@click.option("--suite", metavar="NAME", help="Only this suite of the benchmark.")
@click.option("--scenes", type=click.IntRange(1), metavar="N", help="Only each suite's first N.")
@options.jobs
def command(
    scene: Path | None,
    out: Path,
    format: Literal["bag", "wav"],
    seeds: range | None,
    seconds: float | None,
    driving: float | None,
    sensor: str,
    motions: Path | None,
    benchmark: str | None,
    suite: str | None,
    scenes: int | None,
    jobs: int | None,
) -> None:
    """Write random scenes, a scene file or a benchmark as bags or WAV, with the truth."""
    from ultrasonic_lab.simulate import Settings, simulate
    from ultrasonic_sim.library import MotionLibrary

    library = MotionLibrary(motions) if motions else None
    if benchmark is not None:
        if scene:
            raise InputError("give a scene file or --benchmark, not both")
        options.refuse(["seeds", "seconds", "driving", "sensor"], "is fixed by the benchmark")
        fields, batches = _benchmark(out, benchmark, suite, scenes, library)
    else:
        options.refuse(
            ["suite", "scenes"], "needs --benchmark; other scenes are chosen with --seeds"
        )
        if scene:
            options.refuse(["driving"], "is for random scenes: a scene file has its own `robot`")
            fields, batches = _from_file(out, scene, seeds, seconds, sensor, library)
        else:
            fields, batches = _random(out, seeds, seconds, driving, sensor, library, format)
    settings = Settings(format=format, motions=library.fingerprint() if library else None, **fields)
    written = simulate(out, settings, batches, jobs)
    skipped = sum(len(batch.seeds) for batch in batches) - written
    note = f"; {skipped} already there" if skipped else ""
    click.echo(f"Wrote {written} scene{'s' * (written != 1)} in {click.format_filename(out)}{note}")


def _random(
    out: Path,
    seeds: range | None,
    seconds: float | None,
    driving: float | None,
    sensor: str,
    library: MotionLibrary | None,
    format: str,
) -> Plan:
    from ultrasonic_core.profile import load_profile
    from ultrasonic_lab.simulate import Batch, on_one_clock
    from ultrasonic_sim.random_scene import Mix, random_scene

    profile, seeds, (low, high) = load_profile(sensor), seeds or range(1), _RANDOM_SECONDS
    mix = Mix(seconds=Mix.seconds if seconds is None else seconds, driving=driving or 0.0)
    if not low <= mix.seconds <= high:
        raise InputError(f"--seconds: a random scene lasts from {low} to {high} s")
    if not 0 <= mix.driving <= 1:
        raise InputError("--driving: give a share from 0 to 1")
    if mix.driving and profile.channels == 1:
        raise InputError(f"--driving needs an array, and {profile.name} has one microphone")
    _check_clips(library, seeds)
    draw = partial(random_scene, profile=profile, mix=mix, library=library)
    if format == "wav" and profile.sync == "start":
        draw = partial(on_one_clock, draw)
    fields = {"sensor": profile, "seconds": mix.seconds, "driving": mix.driving}
    return fields, [Batch(out, seeds, draw, mix.seconds, profile, library)]


def _from_file(
    out: Path,
    file: Path,
    seeds: range | None,
    seconds: float | None,
    sensor: str,
    library: MotionLibrary | None,
) -> Plan:
    from ultrasonic_core.documents import check_document, read_document
    from ultrasonic_core.profile import load_profile
    from ultrasonic_lab.simulate import Batch, reseeded
    from ultrasonic_sim.scene import Scene

    profile, scene = load_profile(sensor), read_document(Scene, file)
    if seconds is not None:
        scene = check_document(Scene, dict(scene) | {"seconds": seconds}, "--seconds")
    if library and not any(act.clip for actor in scene.people for act in actor.acts):
        raise InputError(f"--motions has no effect: no act in {file} names a `clip`")
    checksum = zlib.crc32(scene.model_dump_json(exclude={"seed", "seconds"}).encode())
    fields = {"scene": checksum, "sensor": profile, "seconds": scene.seconds}
    seeds = seeds or range(scene.seed, scene.seed + 1)
    return fields, [Batch(out, seeds, partial(reseeded, scene), scene.seconds, profile, library)]


def _benchmark(
    out: Path, name: str, only: str | None, count: int | None, library: MotionLibrary | None
) -> Plan:
    from ultrasonic_lab.benchmark import find_suites
    from ultrasonic_lab.simulate import Batch

    batches = []
    for title, suite in find_suites(name, () if only is None else (only,)).items():
        seeds, draw = suite.seeds()[:count], partial(suite.scene, library=library)
        if count and count > len(seeds):
            raise InputError(f"--scenes: the suite {title} has only {len(seeds)}")
        _check_clips(library, seeds)
        batches.append(Batch(out / title, seeds, draw, suite.mix.seconds, suite.profile, library))
    return {"benchmark": name}, batches


def _check_clips(library: MotionLibrary | None, seeds: range) -> None:
    from ultrasonic_core.people import LABELS
    from ultrasonic_sim.random_scene import split_of

    for split in split_of(seeds[0]), split_of(seeds[-1]):
        if library and not any(library.choices(split, label) for label in LABELS):
            raise InputError(f"--motions: {library.folder} has no clips for seeds of `{split}`")
