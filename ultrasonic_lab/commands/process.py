"""`ultrasonic process`."""

from pathlib import Path
from typing import Any

import click

from ultrasonic_lab.commands import options
from ultrasonic_lab.commands.options import PATH


@click.command("process")
@click.argument("recording", metavar="INPUT", type=PATH)
@options.out
@options.recording
@click.option("--reference", type=PATH, metavar="EMPTY", help="A recording of the empty room.")
@options.models
def command(
    recording: Path,
    out: Path,
    reference: Path | None,
    detection_model: Path | None,
    segmentation_model: Path | None,
    action_model: Path | None,
    **given: Any,
) -> None:
    """Turn an audio file or a bag into a bag of every topic, people.csv and report.html."""
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    from human_perception.action.recogniser import Recogniser
    from human_perception.segmentation.segmenter import Segmenter
    from ultrasonic_beamformer.beamformer import Beamformer
    from ultrasonic_beamformer.sound_image import reference_map
    from ultrasonic_lab.output_folder import check_unused, output_folder
    from ultrasonic_lab.process import process
    from ultrasonic_lab.recording import open_pings
    from ultrasonic_lab.stages import Pipeline

    check_unused(out)
    with threadpool_limits(1):
        heard = options.opened(recording, **given)
        empty = reference_map(open_pings(reference, heard.first.rig)[0]) if reference else None
        pipeline = Pipeline(
            Beamformer(empty),
            Segmenter(segmentation_model, heard.odometry, detection_model),
            Recogniser(action_model),
        )
        with (
            output_folder(out) as folder,
            tqdm(heard.pings, total=heard.total, unit="ping", disable=None, leave=False) as shown,
        ):
            outcome = process(shown, pipeline, folder, recording.name, unheard=heard.unheard)
    for name, value in outcome.facts.items():
        click.echo(f"{name}: {value}")
    for note in outcome.notes:
        click.echo(note)
    click.echo(f"Wrote bag, people.csv and report.html in {click.format_filename(out)}")
