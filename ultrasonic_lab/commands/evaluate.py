"""`ultrasonic evaluate`."""

from pathlib import Path

import click

from ultrasonic_core.errors import InputError
from ultrasonic_lab.commands import options
from ultrasonic_lab.commands.options import PATH, refuse


@click.command("evaluate")
@click.argument("bags", metavar="[BAG]...", type=PATH, nargs=-1)
@options.manifest
@click.option("--benchmark", metavar="NAME", help="A frozen set of simulated scenes: v1.")
@click.option("--suite", metavar="NAME", multiple=True, help="Only this suite of the benchmark.")
@click.option("--scenes", type=click.IntRange(1, 200), help="Only the first so many per suite.")
@click.option("--validation", is_flag=True, help="Use the validation split, for tuning.")
@options.motions
@click.option("--predictions", type=PATH, metavar="DIR", help="Files to score instead of models.")
@options.models
@click.option("--reference", type=PATH, metavar="BAG", help="The bags' room, empty.")
@options.topics
@click.option("--out", type=PATH, metavar="DIR", help="A new folder. [default: out/scores-N]")
@options.jobs
def command(
    bags: tuple[Path, ...],
    manifest: Path | None,
    benchmark: str | None,
    suite: tuple[str, ...],
    scenes: int | None,
    validation: bool,
    motions: Path | None,
    predictions: Path | None,
    detection_model: Path | None,
    segmentation_model: Path | None,
    action_model: Path | None,
    reference: Path | None,
    echo_topic: str | None,
    odom_topic: str | None,
    out: Path | None,
    jobs: int | None,
) -> None:
    """Score the models on labelled bags or a benchmark, and write report.html and scores.json."""
    from ultrasonic_lab.manifest import Recording, split_of
    from ultrasonic_lab.output_folder import check_unused, numbered_folder, output_folder
    from ultrasonic_lab.scoring.evaluate import choose_suites, score_bags, score_suites
    from ultrasonic_lab.scoring.report import score_table, write_report
    from ultrasonic_lab.stages import Models
    from ultrasonic_sim.library import MotionLibrary

    if sum(map(bool, (bags, manifest, benchmark))) != 1:
        raise InputError("give labelled bags, --manifest or --benchmark v1, one of the three")
    check_unused(out := out or numbered_folder(Path("out"), "scores"))
    models = Models(detection_model, segmentation_model, action_model)
    facts = {f"{task} model": str(path or "shipped") for task, path in vars(models).items()}
    if predictions:
        refuse([f"{task}_model" for task in vars(models)], "does not go with --predictions")
        facts = {"predictions": str(predictions)}
    split = "validation" if validation else "test"
    if benchmark:
        refuse(["reference", "echo_topic", "odom_topic"], "is for bags")
        library = MotionLibrary(motions) if motions else None
        suites = choose_suites(benchmark, suite, method := predictions or models)
        scored, origin = score_suites(suites, split, scenes, library, method, jobs), "simulated"
        facts["scenes"] = f"simulated: benchmark {benchmark}, {split} split"
        facts["motions"] = f"library {library.fingerprint():08x}" if library else "built-in"
    else:
        simulated = ["suite", "scenes", "motions", "predictions", *["validation"] * bool(bags)]
        refuse(simulated, "needs --benchmark")
        recordings = split_of(manifest, split) if manifest else list(map(Recording, bags))
        scored = iter(
            [("bags", score_bags(recordings, (echo_topic, odom_topic), reference, models, jobs))]
        )
        origin, facts["bags"] = "on these bags", ", ".join(str(each.path) for each in recordings)
    results = {}
    with output_folder(out) as folder:
        for name, results[name] in scored:
            click.echo(score_table(name, results[name], origin))
        write_report(folder, facts, results, origin)
    click.echo(f"Wrote report.html and scores.json in {click.format_filename(out)}")
