"""`ultrasonic emulate`."""

from pathlib import Path

import click

from ultrasonic_core.profile import load_profile
from ultrasonic_lab.commands import options

_SHARE = click.FloatRange(0, 1)


@click.command("emulate")
@click.argument("scene", metavar="[SCENE]", type=options.PATH, required=False)
@click.option(
    "--link", type=options.PATH, required=True, help="The port's name, which must be new."
)
@options.sensor
@options.motions
@click.option(
    "--random",
    type=click.IntRange(0, 999_999),
    metavar="SEED",
    help="A random room and people, heard by SCENE's hardware and mount.",
)
@click.option("--seconds", type=click.FloatRange(0.1, 600), help="[default: repeat until Ctrl-C]")
@click.option("--baseband", is_flag=True, help="Send I and Q, which fit full-speed USB.")
@click.option(
    "--usb", type=click.Choice(["full", "high"]), default="high", help="The link's speed."
)
@click.option("--corrupt", type=_SHARE, default=0.0, help="The share of packets that are damaged.")
@click.option("--junk", type=_SHARE, default=0.0, help="The share that follow stray bytes.")
@click.option("--jitter", type=click.FloatRange(0, 1), default=0.0, help="Most seconds of delay.")
@click.option(
    "--unplug",
    type=click.FloatRange(0),
    default=float("inf"),
    metavar="SECONDS",
    help="Vanish for a second, after this long.",
)
@click.option(
    "--camera",
    type=options.PATH,
    metavar="DIR",
    help="A new folder for what a camera beside the sensor saw.",
)
def command(
    scene: Path | None,
    link: Path,
    sensor: str,
    motions: Path | None,
    random: int | None,
    seconds: float | None,
    baseband: bool,
    usb: str,
    camera: Path | None,
    **faults: float,
) -> None:
    """Play a simulated sensor on a pseudo-terminal, from when a program opens it."""
    from contextlib import ExitStack, closing
    from itertools import count

    from threadpoolctl import threadpool_limits

    from ultrasonic_core.documents import read_document
    from ultrasonic_core.packets import geometry_of
    from ultrasonic_lab.output_folder import output_folder
    from ultrasonic_sim.camera import Camera
    from ultrasonic_sim.demo_scene import demo_scene
    from ultrasonic_sim.device import Device
    from ultrasonic_sim.emulator import USB, Faults, emulate
    from ultrasonic_sim.library import MotionLibrary
    from ultrasonic_sim.random_scene import Mix, random_scene
    from ultrasonic_sim.scene import Scene
    from ultrasonic_sim.simulator import Simulator
    from ultrasonic_sim.terminal import Terminal

    profile, library = load_profile(sensor), MotionLibrary(motions) if motions else None
    played = read_document(Scene, scene) if scene else demo_scene(profile)
    if random is not None:
        drawn = random_scene(
            random, profile, Mix(seconds or 20, (1, 2, 2, 3), (0.25, 0.75)), library
        )
        played = drawn.changed(
            hardware=played.hardware,
            mount=played.mount,
            air=played.air,
            interference=played.interference,
        )
    simulator, terminal = Simulator(played, profile, library), Terminal(link, USB[usb])
    device, length = Device(simulator, baseband), round((seconds or 0) / profile.period)
    sequences = range(length) if seconds else count()
    sent = total = 0
    with threadpool_limits(1), ExitStack() as stack:
        if camera:
            folder = stack.enter_context(output_folder(camera))
            filming = stack.enter_context(Camera(simulator, folder).filming())
        device.prepare(length)
        pings = stack.enter_context(closing(emulate(device, terminal, Faults(**faults), sequences)))
        click.echo(
            f"Playing on serial:{link}, with the geometry check 0x{geometry_of(profile):08x}"
        )
        try:
            for sequence, stamp, intact in pings:
                sent, total = sent + intact, total + 1
                if camera:
                    filming(sequence, stamp)
        except KeyboardInterrupt:
            if camera and not total:
                raise  # An empty film must not pass for a take.
    click.echo(f"Sent {sent} of {total} pings intact")
