"""`ultrasonic record`."""

from pathlib import Path

import click

from ultrasonic_core.pose import mount_pose
from ultrasonic_core.profile import load_profile
from ultrasonic_lab.commands import options


@click.command("record")
@click.argument("device")
@click.option("--out", type=options.PATH, required=True, metavar="BAG", help="A new folder.")
@click.option(
    "--seconds", type=click.FloatRange(0.1, 86_400), default=86_400, help="[default: until Ctrl-C]"
)
@options.sensor
@options.mount
@options.sound_speed
@options.wiring
def command(
    device: str,
    out: Path,
    seconds: float,
    sensor: str,
    sound_speed: float,
    inputs: str,
    output: int,
    level: float,
    **mount: float,
) -> None:
    """Record serial:PORT or sound-card:NAME into a bag, stamped with the time of day."""
    import signal
    import time
    from contextlib import closing, suppress
    from dataclasses import replace
    from itertools import chain

    from ultrasonic_core.bag_types import typestore
    from ultrasonic_core.bag_writer import BagWriter
    from ultrasonic_core.errors import InputError
    from ultrasonic_core.messages.topics import ECHO
    from ultrasonic_core.ping import Rig
    from ultrasonic_driver.devices import open_device
    from ultrasonic_driver.sound_card import Wiring
    from ultrasonic_lab.recording import live_pings

    if out.exists():
        raise InputError(f"{out} already exists and is never overwritten")
    typestore()  # It takes a moment, for which a device would not wait.
    rig = Rig(load_profile(sensor), mount_pose(**mount), sound_speed)
    pings = live_pings(open_device(device, rig, Wiring(inputs, output, level)), seconds)
    first, count, epoch = next(pings), 0, time.time_ns() - time.monotonic_ns()
    # A recording cannot be made again, so however it ends, what there is stays.
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    with closing(BagWriter(out).open()) as bag, suppress(KeyboardInterrupt):
        for ping in chain([first], pings):
            bag.write([ECHO], replace(ping, stamp=ping.stamp + epoch), ping.stamp + epoch)
            count += 1
    missed = ping.sequence - first.sequence + 1 - count
    click.echo(f"Wrote {count} pings in {click.format_filename(out)}; {max(missed, 0)} were missed")
