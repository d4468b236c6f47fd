"""Writing tables, figures and the page."""

from dataclasses import replace
from pathlib import Path

from hype.files import write_text
from hype.report.captions import context
from hype.report.folders import read_folder
from hype.report.formats import as_csv, as_markdown
from hype.report.latex import as_latex
from hype.report.results import Results
from hype.report.table import Table
from hype.spec.base import load
from hype.studies.outputs import Output

PAGE = "hype.report.page"  # by name, as the outputs are: an edit to it rebuilds no table


def build_output(output: Output, results: Path, studies: list[str]) -> None:
    """Write `output.paths(results)` from the records of `studies`, which must all have finished."""
    write_output(output, read_folder(results, studies).read_by(output).complete(), results)


def build_page(results: Path, studies: list[str], outputs: list[Output]) -> None:
    """Write report.html. The figures among `outputs` must be there."""
    load(f"{PAGE}:write_page")(read_folder(results, studies), outputs, results)


def write_output(output: Output, results: Results, folder: Path) -> None:
    if output.kind == "figures":
        load(f"{output.module}:build")(results).save(output.paths(folder), results)
        return
    table = make_table(output, results)
    texts = {".csv": as_csv(table, results), ".md": as_markdown(table), ".tex": as_latex(table)}
    for path in output.paths(folder):
        write_text(path, texts[path.suffix])


def make_table(output: Output, results: Results) -> Table:
    table: Table = load(f"{output.module}:build")(results)
    return replace(table, notes=[*table.notes, *context(results)])
