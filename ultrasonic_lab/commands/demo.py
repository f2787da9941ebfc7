"""`ultrasonic demo`."""

from pathlib import Path

import click

from ultrasonic_lab.commands import options


@click.command("demo")
@click.option("--out", type=options.PATH, metavar="DIR", help="A new folder. [default: out/demo-N]")
@options.sensor
def command(out: Path | None, sensor: str) -> None:
    """Run a simulated scene through every stage, without ROS."""
    from threadpoolctl import threadpool_limits

    from ultrasonic_beamformer.beamformer import Beamformer
    from ultrasonic_core.people import Sighting
    from ultrasonic_core.profile import load_profile
    from ultrasonic_lab.narrator import Narrator
    from ultrasonic_lab.output_folder import numbered_folder, output_folder
    from ultrasonic_lab.process import process
    from ultrasonic_lab.stages import Pipeline
    from ultrasonic_sim.demo_scene import EMPTY_SECONDS, demo_scene
    from ultrasonic_sim.simulator import Simulator

    profile, narrator = load_profile(sensor), Narrator()

    def watch(t: float, sighting: Sighting, labels: dict[int, str]) -> None:
        for line in narrator(t, sighting.people, labels):
            click.echo(line)

    out = out or numbered_folder(Path("out"), "demo")
    with threadpool_limits(1), output_folder(out) as folder:
        simulator = Simulator(demo_scene(profile), profile)
        click.echo(f"A simulated scene of {simulator.scene.seconds:g} s, heard by {profile.name}:")
        pipeline = Pipeline(Beamformer(reference_seconds=EMPTY_SECONDS))
        outcome = process(
            simulator.pings(), pipeline, folder, "A simulated scene", simulator.truth, watch
        )
        (folder / "demo.gif").write_bytes(outcome.animation)
    for note in outcome.notes:
        click.echo(note)
    click.echo(f"Wrote demo.gif, bag, people.csv and report.html in {click.format_filename(out)}")
