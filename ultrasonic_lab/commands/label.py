"""`ultrasonic label`."""

from pathlib import Path
from typing import Any

import click

from ultrasonic_core.errors import InputError
from ultrasonic_lab.commands import options
from ultrasonic_lab.commands.options import PATH


@click.command("label")
@click.argument("recording", metavar="INPUT", type=PATH)
@options.out
@click.option("--images", metavar="TOPIC", help="A camera's images, for Mask R-CNN to label.")
@click.option("--masks", metavar="TOPIC|DIR", help="Or instance masks: a topic, or PNG files.")
@click.option("--actions", type=PATH, metavar="CSV", help="Rows of start, end and action.")
@click.option("--camera-bag", type=PATH, metavar="BAG", help="If the camera has a bag of its own.")
@click.option("--camera-info", type=PATH, metavar="FILE", help="Its calibration, if in no bag.")
@click.option(
    "--camera-pose",
    type=float,
    nargs=5,
    metavar="X Y Z YAW PITCH",
    help="In the sensor's frame, if not on TF.",
)
@click.option("--weights", type=PATH, metavar="FILE", help="Mask R-CNN's, as safetensors.")
@click.option("--fps", type=click.FloatRange(0.01, 1000), help="If PNG files are named by frame.")
@options.recording
def command(
    recording: Path,
    out: Path,
    actions: Path | None,
    camera_bag: Path | None,
    **given: Any,
) -> None:
    """Turn a bag or an audio file into a labelled bag. No camera pixel is kept."""
    from dataclasses import fields

    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    from ultrasonic_core.bag import Bag
    from ultrasonic_lab.labelling.filming import Filming
    from ultrasonic_lab.labelling.label import Evidence, label
    from ultrasonic_lab.labelling.notes import read_notes
    from ultrasonic_lab.output_folder import check_unused, output_folder

    check_unused(out)
    filming = Filming(**{field.name: given.pop(field.name) for field in fields(Filming)})
    if bool(filming.images and filming.masks) or not (filming.images or filming.masks or actions):
        raise InputError("give --images or --masks, or --actions, or one of the first with that")
    notes, heard = read_notes(actions) if actions else [], options.opened(recording, **given)
    start = heard.first.stamp if heard.bag else 0
    evidence = Evidence(None, iter(()), notes, start)
    if filming.images or filming.masks:
        bag = Bag(camera_bag) if camera_bag else heard.bag
        evidence = Evidence(*filming.open(bag, heard.first.rig, start), notes, start)
    with threadpool_limits(1, "blas"), output_folder(out) as folder:
        pings = tqdm(heard.pings, total=heard.total, unit="ping", disable=None, leave=False)
        counts = label(pings, heard.odometry, evidence, folder / "bag")
        if not counts["labelled pings"]:
            raise InputError("no picture or note falls on a usable ping; do they share its clock?")
        for file in list((folder / "bag").iterdir()):
            file.rename(folder / file.name)
        (folder / "bag").rmdir()
    click.echo(", ".join(f"{name}: {count}" for name, count in counts.items()))
    click.echo(f"Wrote the model-labelled bag {click.format_filename(out)}")
