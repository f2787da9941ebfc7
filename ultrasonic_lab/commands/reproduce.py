"""`ultrasonic reproduce`."""

from dataclasses import replace
from pathlib import Path

import click

from ultrasonic_lab.commands import options
from ultrasonic_lab.reproduce.sizes import QUICK, Sizes


@click.command("reproduce")
@click.argument("paper", type=click.Choice(["segmentation", "action"]), required=False)
@click.option("--quick", is_flag=True, help="A small run that shows only that everything works.")
@click.option(
    "--recordings",
    type=click.IntRange(1, 1000),
    help=f"Of 100 images each; the paper has 200. [default: {Sizes.recordings}]",
)
@click.option(
    "--takes",
    type=click.IntRange(2, 100),
    help=f"Of each action, per room and subject. [default: {Sizes.takes}]",
)
@click.option("--epochs", type=click.IntRange(1), help="[default: 40, and 30 for VGG]")
@options.manifest
@options.wide
@options.data
@options.jobs
def command(
    paper: str | None,
    manifest: Path | None,
    quick: bool,
    wide: bool,
    data: Path,
    jobs: int | None,
    **given: int | None,
) -> None:
    """Rebuild the tables of one paper, or both, in the simulator and print them beside theirs."""
    from ultrasonic_lab.cache import Cache
    from ultrasonic_lab.reproduce.action import action_tables
    from ultrasonic_lab.reproduce.own import own_table
    from ultrasonic_lab.reproduce.segmentation import segmentation_tables

    if paper:
        options.refuse(["recordings" if paper == "action" else "takes"], "is for the other paper")
    counts = {name: count for name, count in given.items() if count}
    sizes = replace(QUICK if quick else Sizes(), wide=wide, **counts)
    if manifest:
        options.refuse(["recordings", "takes"], "is for simulated recordings")
        click.echo(own_table(manifest, paper, sizes, Cache(data, jobs)))
        return
    for name, tables in (("segmentation", segmentation_tables), ("action", action_tables)):
        for table in tables(sizes, Cache(data, jobs)) if paper in (None, name) else ():
            click.echo(table)
    click.echo("Left out: JointVAE, CUT, and the segmentation paper's Table 2 on camera noise.")
    if quick:
        click.echo("A quick run trains too little for its figures to mean anything.")
