"""`ultrasonic train`."""

from pathlib import Path
from typing import Any, get_args

import click

from human_perception.model_card import Input, Task
from ultrasonic_lab.commands import options


@click.command("train")
@click.argument("task", type=click.Choice([*get_args(Task), "all"]))
@options.out
@click.option(
    "--model",
    metavar="NAME|module:Class",
    help="Instead of the default path's network. For segmentation: cl-vae, vae, beta-vae, u-net "
    "or probabilistic-u-net. For action: vgg or svm. Or a network of your own.",
)
@click.option(
    "--input",
    type=click.Choice(get_args(Input)),
    help="What the network reads. wave is the paper's F_ref, and envelope its F_env.",
)
@click.option(
    "--from",
    "start",
    type=options.PATH,
    metavar="DIR|NAME",
    help="Go on from a model folder, a shipped method, or `shipped` for the default.",
)
@options.manifest
@options.sensor
@options.motions
@click.option("--scenes", type=click.IntRange(4, 50_000), default=2000, show_default=True)
@click.option("--epochs", type=click.IntRange(1), help="[default: the model's own]")
@options.wide
@options.data
@options.jobs
def command(task: Any, out: Path, data: Path, jobs: int | None, **settings: Any) -> None:
    """Train a model, or `all` that a sensor needs, into OUT/<task>.

    After an interruption, the same command goes on.
    """
    from ultrasonic_lab.output_folder import check_unused
    from ultrasonic_lab.training.train import Settings, train

    folders = {task: out}
    if settings["start"]:
        options.refuse(["model", "input", "wide"], "cannot be given with --from")
    if settings["manifest"]:
        options.refuse(["sensor", "scenes", "motions"], "is for simulated scenes")
    if task == "all":
        options.refuse(["model", "input", "wide"], "needs a single task")
        array = Settings(**settings).profile.channels > 1
        folders = {each: out / each for each in get_args(Task) if array or each != "segmentation"}
        # What an interrupted run has finished stays.
        left = {t: path for t, path in folders.items() if not Settings(**settings).made(t, path)}
        folders = left or folders
    for folder in folders.values():
        check_unused(folder)
    for each, folder in folders.items():
        for name, score in train(each, Settings(**settings), folder, data, jobs).scores.items():
            click.echo(f"{name}: {score}")
        click.echo(f"Wrote the {each} model in {click.format_filename(folder)}")
