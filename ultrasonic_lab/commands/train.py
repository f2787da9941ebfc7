"""`ultrasonic train`."""

import shlex
from pathlib import Path
from typing import Any, get_args

import click

from human_perception.model_card import Input, Task
from ultrasonic_lab.commands import options

_DEFAULTS = {"segmentation": "cl-vae", "action": "motion-net"}


@click.command("train")
@click.argument("task", type=click.Choice(get_args(Task)))
@options.out
@click.option(
    "--model",
    metavar="NAME|module:Class",
    help="For segmentation: cl-vae, vae, beta-vae, u-net or probabilistic-u-net. For action: "
    "motion-net, vgg or svm. The first is the default. Or a network of your own.",
)
@click.option(
    "--input",
    type=click.Choice(get_args(Input)),
    help="What the network reads. wave is the paper's F_ref, and envelope its F_env.",
)
@options.sensor
@options.motions
@click.option("--scenes", type=click.IntRange(4, 100_000), default=700, show_default=True)
@click.option("--epochs", type=click.IntRange(1), help="[default: the model's own]")
@options.wide
@options.data
@options.jobs
def command(
    task: Task, out: Path, model: str | None, sensor: str, data: Path, jobs: int, **settings: Any
) -> None:
    """Train a model on simulated scenes. Run it again to go on after an interruption."""
    from ultrasonic_core.profile import load_profile
    from ultrasonic_lab.output_folder import check_unused, output_folder
    from ultrasonic_lab.training.train import train

    check_unused(out)
    model = model or _DEFAULTS[task]
    write = train(task, model, profile=load_profile(sensor), data=data, jobs=jobs, **settings)
    words = ["ultrasonic", "train", task]
    # A card is shared, so it names no folder of the machine that trained.
    for name, value in sorted({"model": model, "sensor": Path(sensor), **settings}.items()):
        if value:
            text = value.resolve().name if isinstance(value, Path) else str(value)
            words += [f"--{name}", *[text] * (value is not True)]
    with output_folder(out) as folder:
        card = write(folder, shlex.join(words))
    for name, score in card.scores.items():
        click.echo(f"{name}: {score}")
    click.echo(f"Wrote the model in {click.format_filename(out)}")
