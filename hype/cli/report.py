"""`hype report`."""

from pathlib import Path

import click

from hype.errors import HypeError

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=FOLDER)
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write. Default for one folder: DIR, or DIR/partial with --partial.",
)
@click.option("--partial", is_flag=True, help="Build despite unfinished runs, and mark the gaps.")
@click.option("--keep-first", is_flag=True, help="Where records conflict, use the folder named first.")
def report(folders: tuple[Path, ...], output: Path | None, partial: bool, keep_first: bool) -> None:
    """Build tables, figures and report.html from results folders.

    Needs no datasets and trains nothing. Several folders, as from several machines, are joined.
    """
    from hype.pipeline.manifests import trial_so_far
    from hype.report.captions import cautions
    from hype.report.joined import prepare, write_all

    pending = {folder: trial for folder in folders if (trial := trial_so_far(folder))}
    if pending and not partial:
        raise HypeError(f"The trial in {next(iter(pending))} is unfinished. --partial shows it so far.")
    results, output = prepare(folders, output, partial, keep_first, pending)
    for caution in cautions(results):
        click.echo(caution, err=True)
    for path in write_all(results, output):
        click.echo(path)
