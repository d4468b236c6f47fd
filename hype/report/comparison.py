"""The form of HyPE-GT's Tables 1 and 2: HyPE against its controls."""

from hype.report.cells import SPREAD, header, measured, printed_rows, score_rows
from hype.report.labels import families, unit
from hype.report.printed import Printed, printed
from hype.report.results import Results, Run, select
from hype.report.selection import choose
from hype.report.table import Block, Cell, Row, Table
from hype.spec.dataset import Dataset


def against_controls(results: Results, title: str) -> Table:
    datasets, methods = results.datasets, families(results.runs)
    rows: list[Row] = []
    constants = [_constant(select(results.runs, dataset=dataset.name)) for dataset in datasets]
    if any(cell.data for cell in constants):
        rows.append([Cell("Constant prediction"), *constants])
    for method, row in score_rows(methods, datasets).items():
        rows += [row, *_chosen(methods[method], datasets)]
    rows += printed_rows(printed("hype-gt", 1, 2), datasets, _label)
    caption = (
        f"{SPREAD} Where a method has several categories or settings, the mean validation score chooses. "
        "Flat is HyPE's encoder and fusion without curvature. The best measured score is in bold."
    )
    notes = []
    if any(cell.is_on(dataset) for cell in printed("hype-gt", 1) for dataset in datasets):
        notes.append(
            "A dash in a printed row is a score that Table 1 lacks, or that is illegible in our copy."
        )
    if any(dataset.origin == "benchmark" and dataset.name == "ppa" for dataset in datasets):
        notes.append("ppa follows the paper's Table 13; its Table 5 implies a model a thousand times larger.")
    return Table(title, caption, [Block(header("Encoding", datasets), rows)], notes)


def _constant(runs: list[Run]) -> Cell:
    choice = choose(runs)
    score = choice.mean("constant")
    if score != score:
        return Cell()
    data = measured(choice, "Constant prediction", "constant").data[0]
    known = {key: data[key] for key in ("source", "dataset", "method", "metric", "mean")}
    return Cell(unit(runs[0].dataset)(score), [known])


def _chosen(runs: list[Run], datasets: list[Dataset]) -> list[Row]:
    """What validation chose, in rows of one setting each."""
    chosen = [choose(select(runs, dataset=dataset.name)).chosen for dataset in datasets]
    names = dict.fromkeys(name for settings in chosen for name in settings)
    return [
        [Cell(f"– chosen {name}"), *(Cell(str(found.get(name, "–"))) for found in chosen)] for name in names
    ]


def _label(cell: Printed) -> str:
    return f"{cell.method} ({cell.variant})" if cell.variant else cell.method
