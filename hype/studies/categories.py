"""HyPE-GT's main comparison: every category and control, on the benchmarks and on the OGB datasets."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from hype.studies.grid import Grid, Study, StudyRun


def runs(grid: Grid) -> Iterator[StudyRun]:
    for dataset in grid.datasets:
        for encoding, layers in product(grid.encodings(dataset), grid.settings.pe_layers or [0]):
            fixed: dict[str, Any] = {"pe_layers": layers} if layers else {}
            yield from grid.runs(dataset, "gt", encoding, **fixed)


def floors(grid: Grid) -> Iterator[StudyRun]:
    """Boosted trees show how much of a benchmark needs no network at all."""
    for dataset in grid.datasets:
        yield from grid.runs(dataset, "trees")


BENCHMARKS = Study(runs, lambda dataset: dataset.family in ("benchmarks", "peptides"), reads=("pe_layers",))
OGB = Study(runs, lambda dataset: dataset.family == "ogb", reads=("pe_layers",))
FLOOR = Study(floors, lambda dataset: dataset.family == "benchmarks" and dataset.origin != "own")
