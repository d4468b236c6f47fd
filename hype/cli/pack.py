"""`hype pack`."""

from pathlib import Path

import click

from hype.cli.report import FOLDER


@click.command()
@click.argument("results", metavar="DIR", type=FOLDER)
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
def pack(results: Path, output: Path) -> None:
    """Write the records in DIR to OUTPUT/records.tar.xz, for `hype report OUTPUT`."""
    from hype.report import packing

    click.echo(packing.pack(results, output))
