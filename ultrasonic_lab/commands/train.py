"""`ultrasonic train`."""

from pathlib import Path

import click

from human_perception.model_card import Task
from ultrasonic_lab.commands import options


@click.command("train")
@click.argument("task", type=click.Choice(["segmentation", "action"]))
@options.out
@options.sensor
@click.option("--scenes", type=click.IntRange(4, 100_000), default=700, show_default=True)
@click.option("--epochs", type=click.IntRange(1), default=40, show_default=True)
@click.option("--data", type=options.PATH, default="data", show_default=True, help="Feature cache.")
def command(task: Task, out: Path, sensor: str, scenes: int, epochs: int, data: Path) -> None:
    """Train a model on simulated scenes."""
    from ultrasonic_core.profile import load_profile
    from ultrasonic_lab.output_folder import output_folder
    from ultrasonic_lab.training.train import train

    profile = load_profile(sensor)
    line = (
        f"ultrasonic train {task} --sensor {Path(sensor).name} --scenes {scenes} --epochs {epochs}"
    )
    with output_folder(out) as folder:
        card = train(task, profile, folder, data, scenes, epochs, line)
    for name, score in card.scores.items():
        click.echo(f"{name}: {score}")
    click.echo(f"Wrote the model in {click.format_filename(out)}")
