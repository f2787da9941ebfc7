"""Options that several subcommands take."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ultrasonic_core.errors import InputError
from ultrasonic_core.pose import MOUNT_SETTINGS, mount_pose
from ultrasonic_core.profile import SOUND_SPEED, load_profile

if TYPE_CHECKING:
    from ultrasonic_lab.recording import Opened

PATH = click.Path(path_type=Path, readable=False)

sensor = click.option(
    "--sensor",
    metavar="NAME|FILE",
    default="array62k",
    show_default=True,
    help="The sensor profile.",
)
motions = click.option(
    "--motions", type=PATH, metavar="DIR", help="A motion library, beside the built-in motions."
)
jobs = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Processes. [default: one per core]"
)
data = click.option(
    "--data",
    type=PATH,
    default="data",
    show_default=True,
    metavar="DIR",
    help="Where examples and checkpoints are kept, so that an interrupted run goes on.",
)
sound_speed = click.option("--sound-speed", default=SOUND_SPEED, show_default=True, help="In m/s.")
seconds = click.option(
    "--seconds",
    type=click.FloatRange(0.1, 20),
    default=3.0,
    show_default=True,
    help="How long to listen.",
)
manifest = click.option(
    "--manifest",
    type=PATH,
    metavar="CSV",
    help="Your labelled recordings, instead of simulated ones.",
)
wide = click.option("--wide", is_flag=True, help="Do not narrow the papers' networks for a CPU.")
out = click.option("--out", type=PATH, required=True, metavar="DIR", help="A new or empty folder.")


def mount(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the six numbers that place a sensor."""
    for name, setting in reversed(MOUNT_SETTINGS.items()):
        meaning = f"The mount: {setting.meaning}."
        function = click.option(
            f"--{name}", default=setting.default, show_default=True, help=meaning
        )(function)
    return function


def wiring(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of a sound card."""
    inputs = click.option(
        "--inputs",
        default="",
        metavar="N,N",
        help="A sound card's socket of each microphone, from 1.",
    )
    output = click.option(
        "--output",
        type=click.IntRange(0, 64),
        default=1,
        help="Its socket of the emitter; 0 to record only.",
    )
    level = click.option(
        "--level",
        type=click.FloatRange(0, 1),
        default=0.1,
        show_default=True,
        help="The pulse's peak, as a share of full scale.",
    )
    return inputs(output(level(function)))


def models(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add an option for each task's model."""
    for task in ("action", "segmentation", "detection"):
        meaning = "A model folder, or a shipped method's name."
        option = click.option(f"--{task}-model", type=PATH, metavar="DIR|NAME", help=meaning)
        function = option(function)
    return function


def topics(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that choose among a bag's topics."""
    for name, kind in (("odom", "odometries"), ("echo", "sensors")):
        meaning = f"Which to read, of a bag with several {kind}."
        function = click.option(f"--{name}-topic", metavar="NAME", help=meaning)(function)
    return function


def recording(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that `opened` takes."""
    odom = click.option(
        "--odom", type=PATH, metavar="FILE", help="The base's trajectory, in TUM format."
    )
    return sensor(mount(sound_speed(odom(topics(function)))))


def opened(
    path: Path,
    sensor: str,
    sound_speed: float,
    odom: Path | None,
    echo_topic: str | None,
    odom_topic: str | None,
    **mount: float,
) -> "Opened":
    """Open an audio file or a bag, and refuse the options that are for the other."""
    from ultrasonic_core.ping import Rig
    from ultrasonic_lab.recording import open_recording

    rig = Rig(load_profile(sensor), mount_pose(**mount), sound_speed)
    heard = open_recording(path, rig, odom, (echo_topic, odom_topic))
    if heard.bag:
        own = ["sound_speed", *mount, *["sensor"] * (rig.profile != heard.first.rig.profile)]
        refuse(own, "is for audio files: a bag brings its own sensor and mount")
    else:
        refuse(["echo_topic", "odom_topic"], "is for bags")
    return heard


def refuse(names: list[str], reason: str) -> None:
    """Refuse the first of these options that the user gave."""
    for name in names:
        if click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT:
            raise InputError(f"--{name.replace('_', '-')} {reason}")
