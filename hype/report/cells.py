"""Cells and rows of measured and printed scores."""

import math
from collections.abc import Callable
from typing import Any

from hype.report.labels import Unit, metric_label, score_unit, settings_text
from hype.report.printed import Printed
from hype.report.results import Run, distinct, group, select
from hype.report.selection import Choice, choose, direction, loses_to_constant
from hype.report.table import Cell, Row
from hype.spec.dataset import Dataset

SPREAD = "Test scores at the best validation epoch: mean ± sample standard deviation over seeds."


def header(first: str, datasets: list[Dataset]) -> list[str]:
    return [first, *(f"{dataset.title}\n{metric_label(dataset)}" for dataset in datasets)]


def measured(choice: Choice, method: str, name: str = "test", shown: Unit | None = None, **more: Any) -> Cell:
    """Mean and spread of the test score, or of the measure `name` in the unit `shown`."""
    if not choice.candidates:
        return Cell()
    dataset = choice.candidates[0].dataset
    form = shown or score_unit((choice.runs or choice.candidates)[0])
    text = form.spread(choice.mean(name), choice.std(name)) if choice.runs else "missing"
    if choice.runs and choice.missing:
        text += f" ({choice.missing} missing)"
    data = {
        "source": "measured",
        "dataset": dataset.name,
        "method": method,
        **more,
        "metric": name if shown else dataset.task.metric,
        "mean": choice.mean(name),
        "std": choice.std(name),
        "seeds": len(choice.runs),
        "valid": choice.mean("valid"),
        "chosen": settings_text(choice.chosen),
        "missing": choice.missing,
    }
    return Cell(text, [data], choice.runs, measure=name)


def embolden(cells: list[Cell]) -> None:
    """Set the best of some measured cells in bold, unless it has no rival or does not beat a constant."""
    scored = [(direction(cell.runs[0].dataset) * cell.data[0]["mean"], cell) for cell in cells if cell.runs]
    scores = [score for score, _ in scored if not math.isnan(score)]
    for score, cell in scored:
        cell.bold = len(scores) > 1 and score == max(scores) and not loses_to_constant(cell.runs)


def score_rows(methods: dict[str, list[Run]], datasets: list[Dataset]) -> dict[str, list[Cell]]:
    """A row a method and a column a dataset, with the best of each column in bold."""
    rows = {
        method: [Cell(method), *(measured(choose(select(runs, dataset=d.name)), method) for d in datasets)]
        for method, runs in methods.items()
    }
    for column in range(1, len(datasets) + 1):
        embolden([row[column] for row in rows.values()])
    return rows


def quoted(cells: list[Printed], dataset: Dataset, method: str, **more: Any) -> Cell:
    """The one among `cells` that is printed for `dataset`."""
    cell = next((cell for cell in cells if cell.is_on(dataset)), None)
    if not cell:
        return Cell()
    data = {"source": f"printed in {cell.where}", "dataset": dataset.name, "method": method}
    if cell.metric == "params" and not more:
        return Cell(f"{int(cell.mean):,}", [data | {"parameters": int(cell.mean)}], italic=True)
    text = cell.mean + (f" ± {cell.std}" if cell.std else "") + ("*" if cell.significant == "true" else "")
    score = {
        "metric": dataset.task.metric,
        "mean": cell.value,
        "std": float(cell.std or "nan") / (100 if cell.percent else 1),
        "chosen": f"encoding {cell.category}" if cell.category else "",
    }
    return Cell(text, [data | score | more], italic=True)


def printed_rows(cells: list[Printed], datasets: list[Dataset], label: Callable[[Printed], str]) -> list[Row]:
    """A headed section with a row a label; nothing where no dataset is a benchmark of these cells."""
    cells = [cell for cell in cells if any(map(cell.is_on, datasets))]
    rows: list[Row] = [
        [Cell(method, italic=True), *(quoted(found, dataset, method) for dataset in datasets)]
        for method, found in group(cells, label).items()
    ]
    places = "; ".join(distinct(cell.where for cell in cells))
    if any(dataset.regenerates and any(cell.is_on(dataset) for cell in cells) for dataset in datasets):
        places += "; on the published graphs, not our regenerated ones"
    return [f"Printed, not measured ({places})", *rows] if rows else []
