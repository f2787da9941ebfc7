"""`ultrasonic calibrate`."""

from pathlib import Path

import click

from ultrasonic_core.errors import InputError
from ultrasonic_core.profile import load_profile
from ultrasonic_lab.commands import options


@click.command("calibrate")
@click.argument("source")
@click.option(
    "--reflector",
    type=(float, float, float),
    required=True,
    metavar="X Y Z",
    help="Its nearest surface, in metres ahead of, left of and above the sensor.",
)
@click.option("--out", type=options.PATH, required=True, metavar="FILE", help="A new profile.")
@click.option(
    "--empty",
    required=True,
    metavar="RECORDING",
    help="The same room without the reflector, as from `ultrasonic record`.",
)
@options.sensor
@options.sound_speed
@options.wiring
@options.seconds
def command(
    source: str,
    reflector: tuple[float, float, float],
    out: Path,
    empty: str,
    sensor: str,
    sound_speed: float,
    inputs: str,
    output: int,
    level: float,
    seconds: float,
) -> None:
    """Measure each microphone's gain and phase, the real pulse and the range offset.

    SOURCE is serial:PORT, sound-card:NAME, an audio file or a bag.
    """
    import numpy as np

    from ultrasonic_core.documents import write_document
    from ultrasonic_core.ping import Rig
    from ultrasonic_driver.sound_card import Wiring
    from ultrasonic_lab.calibrate import calibrate
    from ultrasonic_lab.output_folder import output_file
    from ultrasonic_lab.recording import first_pings

    if out.exists():
        raise InputError(f"{out} already exists and is never overwritten")
    rig, wiring = (
        Rig(load_profile(sensor).nominal, sound_speed=sound_speed),
        Wiring(inputs, output, level),
    )
    pings = first_pings(source, rig, wiring, seconds)
    own = ["sensor"] * (rig.profile != pings[0].rig.profile.nominal)
    own += ["sound_speed"] * (rig.sound_speed != pings[0].rig.sound_speed)
    options.refuse(own, "differs from the bag's, which brings its own")
    rig, without = pings[0].rig, first_pings(empty, pings[0].rig, wiring, seconds)
    setups = [(ping.rig.profile, ping.rig.sound_speed) for ping in pings + without]
    if rig.profile.calibration or any(each != setups[0] for each in setups):
        raise InputError("record with one profile and sound speed, and no calibration")
    found = calibrate(pings, np.array(reflector), without)
    with output_file(out) as path:
        write_document(rig.profile.changed(calibration=found), path)
    click.echo(f"gain errors: {np.std(found.gains):.1f} dB RMS")
    click.echo(f"phase errors: {np.std(found.phases):.1f} degrees RMS")
    click.echo(f"range offset: {found.range_offset * 1e3:.0f} mm")
    click.echo(f"Wrote {click.format_filename(out)}; give it as the sensor from now on.")
