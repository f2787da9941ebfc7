"""The `ultrasonic` command."""

import importlib
import logging
import signal
import sys

import click

from ultrasonic_core.errors import InputError
from ultrasonic_core.thrift import be_thrifty

_COMMANDS = (
    "demo",
    "process",
    "nav2",
    "doctor",
    "calibrate",
    "record",
    "emulate",
    "label",
    "simulate",
    "motions",
    "train",
    "evaluate",
    "reproduce",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return importlib.import_module(f"ultrasonic_lab.commands.{cmd_name}").command


_group = _Commands("ultrasonic", help="See people with ultrasound.")


def main(arguments: list[str] | None = None) -> int:
    """Run a subcommand. An error that the user can put right is one line, and status 1 or 2."""
    be_thrifty()
    logging.basicConfig(format="%(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    arguments = sys.argv[1:] if arguments is None else arguments
    status, cause = 1, ""
    try:
        return _group.main(arguments or ["--help"], "ultrasonic", standalone_mode=False) or 0
    except click.ClickException as error:
        status, cause = error.exit_code, " ".join(error.format_message().split())
    except click.Abort:
        status, cause = 130, "interrupted"
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except ModuleNotFoundError as error:
        if error.name not in (
            "torch",
            "onnx",
            "onnxscript",
            "safetensors",
            "sklearn",
            "torchvision",
        ):
            raise
        extra = "label" if error.name == "torchvision" else "train"
        cause = f"{error.name} is missing; in a clone, run: pip install '.[{extra}]'"
    print(f"error: {cause}", file=sys.stderr)
    return status
