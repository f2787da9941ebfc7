"""`ultrasonic nav2`."""

from pathlib import Path

import click

from ultrasonic_core.errors import InputError
from ultrasonic_lab.commands.options import PATH


@click.command("nav2")
@click.argument("params", metavar="NAV2_PARAMS", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="FILE", help="A new file.")
@click.option(
    "--distro", type=click.Choice(["jazzy", "humble"]), default="jazzy", show_default=True
)
@click.option("--namespace", default="ultrasonic", show_default=True, help="The sensor's.")
@click.option("--frame-id", help="The sensor's frame. [default: as the namespace]")
@click.option("--rear", is_flag=True, help="The sensor faces backwards, and so do its zones.")
def command(
    params: Path, out: Path, distro: str, namespace: str, frame_id: str | None, rear: bool
) -> None:
    """Add a costmap layer and collision-monitor zones for people to a copy of Nav2's parameters."""
    from ultrasonic_lab.nav2_params import merged
    from ultrasonic_lab.output_folder import output_file

    if out.exists():
        raise InputError(f"{out} already exists and is never overwritten")
    text = merged(params, distro, namespace, frame_id, rear)
    with output_file(out) as path:
        path.write_text(text, "utf-8")
    click.echo(f"Wrote {click.format_filename(out)}; give it to Nav2 as params_file.")
