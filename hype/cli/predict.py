import os
from pathlib import Path
from typing import Any

import click

from hype.files import write_text


@click.command()
@click.argument(
    "runs",
    metavar="RUN...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.argument("graphs", type=click.Path(exists=True, path_type=Path))
@click.option("--method", help="Use the runs of this method of a trial. RUN is then its results folder.")
@click.option("--dataset", help="With --method, where the trial has several.")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="A new CSV file.")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu", show_default=True)
@click.option("--smiles-column", help="The column of SMILES, if it is not named as in training.")
@click.option("--id-column", help="The column that names each molecule.")
@click.option(
    "--nodes", type=click.Path(exists=True, dir_okay=False), help="The table of nodes of a list of edges."
)
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if not that of training.")
def predict(
    runs: tuple[Path, ...],
    graphs: Path,
    method: str | None,
    dataset: str | None,
    output: Path | None,
    device: str,
    **options: str | None,
) -> None:
    """Score GRAPHS with the trained run in the folder RUN, as CSV in the order of the input.

    Several runs give their mean, and their standard deviation in further columns.
    A row that cannot be read keeps its place, with empty scores and the reason in a last column.
    """
    from hype.datasets.unlabelled import read_new
    from hype.kernels.cpu.threads import threads
    from hype.records.entrants import confirming_runs
    from hype.report.formats import csv_rows
    from hype.training.devices import keep_freed_memory
    from hype.training.ensemble import Ensemble

    if output and output.exists():
        raise click.ClickException(f"{output} exists. Name a new file.")
    if dataset and not method:
        raise click.ClickException("--dataset goes with --method.")
    folders = (
        [run for results in runs for run in confirming_runs(results, method, dataset)] if method else runs
    )
    keep_freed_memory()
    ensemble = Ensemble(list({folder.resolve(): folder for folder in folders}.values()))
    if len(ensemble.members) > 1:
        click.echo(f"The mean of {', '.join(member.record.run for member in ensemble.members)}.", err=True)
    new = read_new(graphs, ensemble.info, {key: value for key, value in options.items() if value})
    with threads(os.cpu_count() or 1):
        header, scored = ensemble.table(new.graphs, new.ids, device)
    rows: dict[int, list[Any]] = dict(zip(new.places, scored, strict=True))
    if new.unread:
        blanks = [""] * (len(header) - 1)
        rows = {place: [*row, ""] for place, row in rows.items()}
        rows |= {place: [name, *blanks, reason] for place, (name, reason) in new.unread.items()}
        header = [*header, "problem"]
    text = csv_rows([header, *(rows[place] for place in sorted(rows))])
    for note in new.notes:
        click.echo(note, err=True)
    if output:
        write_text(output, text)
    else:
        click.echo(text, nl=False)
