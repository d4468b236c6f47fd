"""The `hype` command. Each subcommand's module is imported only when it is called."""

import atexit
import gc
from typing import Any

import click

from hype.errors import HypeError
from hype.garbage import collect_seldom
from hype.spec.base import load

COMMANDS = ("init", "describe", "train", "predict", "status", "estimate", "report", "pack", "stage")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load(f"hype.cli.{cmd_name}:{cmd_name}") if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (HypeError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands)
@click.version_option(package_name="hype")
def main() -> None:
    """Reproduce HyPE-GT and HDSE, or try them on your own graphs."""


def run() -> None:
    """As a process of its own."""
    collect_seldom()
    atexit.register(gc.freeze)  # a last search of torch's objects would take half a second
    main(prog_name="hype")
