"""The form of HyPE-GT's Tables 1 and 2: HyPE against its controls."""

from hype.report.cells import SPREAD, embolden, header, measured, printed_rows, score_rows
from hype.report.controls import HYPE, arms, linear_control
from hype.report.labels import encoding_label, families, score_unit
from hype.report.printed import Printed, printed
from hype.report.results import Results, Run, select
from hype.report.selection import Choice, choose
from hype.report.table import Block, Cell, Row, Table


def against_controls(results: Results, title: str) -> Table:
    datasets = results.datasets
    trees = select(results.runs, backbone="trees")
    runs = [run for run in results.runs if run not in trees]
    choices = [arms(select(runs, dataset=dataset.name)) for dataset in datasets]
    rows: list[Row] = []
    constants = [_constant(select(results.runs, dataset=dataset.name)) for dataset in datasets]
    if any(cell.data for cell in constants):
        rows.append([Cell("Constant prediction"), *constants])
    if trees:
        rows += score_rows({"Boosted trees": trees}, datasets).values()
    methods = {m: [found.get(m, choose([])) for found in choices] for m in families(runs)}
    scores = {method: [measured(choice, method) for choice in found] for method, found in methods.items()}
    for column in zip(*scores.values(), strict=True):
        embolden(list(column))
    linear = list(map(_linear_control, choices))
    for method, cells in scores.items():
        rows += [[Cell(method), *cells], *_chosen(methods[method])]
        if method == HYPE and any(cell.runs for cell in linear):
            rows.append([Cell("– its linear control"), *linear])
    rows += printed_rows(printed("hype-gt", 1, 2), datasets, _label)
    caption = (
        f"{SPREAD} Where a method has several categories or settings, the mean validation score chooses. "
        "Flat is the twin of the chosen category: the same encoder and fusion without curvature. Its linear "
        "control has the same initial encoding and no encoder. The best measured score is in bold, if it "
        "beats the constant."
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
    return Cell(score_unit(choice.runs[0])(score), [known], choice.runs, measure="constant")


def _linear_control(choices: dict[str, Choice]) -> Cell:
    """The score again, of the one linear row that the chosen category starts from."""
    if HYPE not in choices or not choices[HYPE].runs:
        return Cell()
    method = encoding_label(linear_control(choices[HYPE].spec.encoding))
    cell = measured(choices.get(method, choose([])), method)
    return Cell(cell.text, runs=cell.runs)


def _chosen(choices: list[Choice]) -> list[Row]:
    """What validation chose, in rows of one setting each."""
    chosen = [choice.chosen for choice in choices]
    names = dict.fromkeys(name for settings in chosen for name in settings)
    return [
        [Cell(f"– chosen {name}"), *(Cell(str(found.get(name, "–"))) for found in chosen)] for name in names
    ]


def _label(cell: Printed) -> str:
    return f"{cell.method} ({cell.variant})" if cell.variant else cell.method
