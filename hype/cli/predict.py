from pathlib import Path

import click

from hype.files import write_text


@click.command()
@click.argument("run", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("graphs", type=click.Path(exists=True, path_type=Path))
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="A new CSV file.")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu", show_default=True)
def predict(run: Path, graphs: Path, output: Path | None, device: str) -> None:
    """Score GRAPHS with the trained run in the folder RUN, as CSV in the order of the input."""
    from hype.datasets.unlabelled import read_new
    from hype.report.formats import csv_text
    from hype.training.predict import Predictor

    if output and output.exists():
        raise click.ClickException(f"{output} exists. Name a new file.")
    predictor = Predictor(run)
    header, rows = predictor.table(*read_new(graphs, predictor.layout.info), device)
    text = csv_text([dict(zip(header, row, strict=True)) for row in rows], header)
    if output:
        write_text(output, text)
    else:
        click.echo(text, nl=False)
