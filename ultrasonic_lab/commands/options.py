"""Options that several subcommands take."""

from pathlib import Path

import click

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
out = click.option("--out", type=PATH, required=True, metavar="DIR", help="A new or empty folder.")
