"""`ultrasonic process`."""

from pathlib import Path

import click

from ultrasonic_core.pose import mount_pose
from ultrasonic_core.profile import load_profile
from ultrasonic_lab.commands import options
from ultrasonic_lab.commands.options import PATH


@click.command("process")
@click.argument("recording", metavar="INPUT", type=PATH)
@options.out
@options.sensor
@options.mount
@options.sound_speed
@click.option("--odom", type=PATH, metavar="FILE", help="The base's trajectory, in TUM format.")
@click.option("--reference", type=PATH, metavar="EMPTY", help="A recording of the empty room.")
@options.topics
@options.models
def command(
    recording: Path,
    out: Path,
    sensor: str,
    sound_speed: float,
    odom: Path | None,
    reference: Path | None,
    echo_topic: str | None,
    odom_topic: str | None,
    detection_model: Path | None,
    segmentation_model: Path | None,
    action_model: Path | None,
    **mount: float,
) -> None:
    """Turn an audio file or a bag into a bag of every topic, people.csv and report.html."""
    from dataclasses import replace
    from functools import cache
    from itertools import chain

    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    from human_perception.action.recogniser import Recogniser
    from human_perception.segmentation.segmenter import Segmenter
    from ultrasonic_beamformer.beamformer import Beamformer
    from ultrasonic_beamformer.sound_image import reference_map
    from ultrasonic_core.bag import Bag
    from ultrasonic_core.bag_files import is_bag
    from ultrasonic_core.odometry import read_trajectory
    from ultrasonic_core.ping import Rig
    from ultrasonic_driver.correction import Corrector
    from ultrasonic_lab.output_folder import check_unused, output_folder
    from ultrasonic_lab.process import Pipeline, process
    from ultrasonic_lab.recording import open_pings

    check_unused(out)
    rig = Rig(load_profile(sensor), mount_pose(**mount), sound_speed)
    with threadpool_limits(1):
        bag = Bag(recording, echo_topic, odom_topic) if is_bag(recording) else None
        pings, count = (bag.pings(), None) if bag else open_pings(recording, rig)
        first = next(pings)
        if bag and rig.profile.calibration and rig.profile.nominal == first.rig.profile:
            # The bag was recorded before the sensor was calibrated.
            correct = cache(lambda own: Corrector(replace(own, profile=rig.profile)))
            first, pings = correct(first.rig)(first), (correct(p.rig)(p) for p in pings)
        odometry = read_trajectory(odom) if odom else None
        if odometry:
            start = first.stamp * 1e-9
            odometry.check_overlap(start, start + (count or 1e6) * first.rig.profile.period)
        if bag:
            options.refuse(
                ["sound_speed", *mount, *["sensor"] * (rig.profile != first.rig.profile)],
                "is for audio files: a bag brings its own sensor and mount",
            )
            odometry = odometry or bag.odometry()
        else:
            options.refuse(["echo_topic", "odom_topic"], "is for bags")
        empty = reference_map(open_pings(reference, first.rig)[0]) if reference else None
        pipeline = Pipeline(
            Beamformer(empty),
            Segmenter(segmentation_model, odometry, detection_model),
            Recogniser(action_model),
        )
        with (
            output_folder(out) as folder,
            tqdm(
                chain([first], pings), total=count, unit="ping", disable=None, leave=False
            ) as shown,
        ):
            outcome = process(shown, pipeline, folder, recording.name)
    for name, value in outcome.facts.items():
        click.echo(f"{name}: {value}")
    for note in outcome.notes:
        click.echo(note)
    click.echo(f"Wrote bag, people.csv and report.html in {click.format_filename(out)}")
