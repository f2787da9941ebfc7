"""`ultrasonic motions`."""

from pathlib import Path

import click

from ultrasonic_lab.commands import options
from ultrasonic_lab.commands.options import PATH


@click.command("motions")
@click.argument("source", metavar="INPUT", type=PATH)
@options.out
@click.option("--test", metavar="SUBJECT", multiple=True, help="Keep for final scores. Repeatable.")
@click.option(
    "--up",
    type=click.Choice(["x", "y", "z", "-x", "-y", "-z"], case_sensitive=False),
    help="The files' up axis. [default: found for each file]",
)
def command(source: Path, out: Path, test: tuple[str, ...], up: str | None) -> None:
    """Turn BVH files into a motion library.

    INPUT is a folder of <label>/<subject>_<anything>.bvh, such as walking/anna_01.bvh.
    """
    from collections.abc import Iterator

    import numpy as np

    from ultrasonic_lab.output_folder import output_folder
    from ultrasonic_sim.bvh import read_clip
    from ultrasonic_sim.bvh_folder import find_clips
    from ultrasonic_sim.library import Clip, write_library
    from ultrasonic_sim.skeleton import FPS

    clips = find_clips(source, test)

    def converted() -> Iterator[tuple[Clip, np.ndarray]]:
        for path, clip in clips.items():
            joints, axis = read_clip(path, clip.label, up)
            click.echo(f"{clip.clip}: {len(joints) / FPS:.1f} s, {axis} up")
            yield clip, joints

    with output_folder(out) as folder:
        write_library(folder, converted())
    for split in ("train", "test"):
        subjects = sorted({clip.split_group for clip in clips.values() if clip.split == split})
        click.echo(f"{split} subjects: {', '.join(subjects) or 'none'}")
    click.echo(f"Wrote index.csv and clips in {click.format_filename(out)}")
