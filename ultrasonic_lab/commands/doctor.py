"""`ultrasonic doctor`."""

from pathlib import Path

import click

from ultrasonic_core.profile import load_profile
from ultrasonic_lab.commands import options


@click.command("doctor")
@click.argument("source")
@options.sensor
@options.wiring
@options.seconds
@click.option(
    "--out", type=options.PATH, metavar="DIR", help="For the plot. [default: out/doctor-N]"
)
def command(
    source: str,
    sensor: str,
    inputs: str,
    output: int,
    level: float,
    seconds: float,
    out: Path | None,
) -> int:
    """Listen to SOURCE, and say what is wrong and how to put it right.

    SOURCE is serial:PORT, sound-card:NAME, an audio file or a bag. Stand back while it listens.
    """
    import logging

    from ultrasonic_core.ping import Rig
    from ultrasonic_driver.sound_card import Wiring
    from ultrasonic_lab.doctor.visit import diagnose
    from ultrasonic_lab.output_folder import check_unused, numbered_folder, output_folder

    check_unused(out := out or numbered_folder(Path("out"), "doctor"))
    logging.disable(logging.WARNING)
    try:
        found = diagnose(source, Rig(load_profile(sensor)), Wiring(inputs, output, level), seconds)
    finally:
        logging.disable(logging.NOTSET)
    for name, value in found.facts.items():
        click.echo(f"{name}: {value}")
    for line in [f"PROBLEM  {problem}" for problem in found.problems] or ["Nothing is wrong."]:
        click.echo(line)
    if found.plot:
        with output_folder(out) as folder:
            (folder / "doctor.png").write_bytes(found.plot)
        click.echo(f"Wrote {click.format_filename(out / 'doctor.png')}")
    return 1 if found.problems else 0
