"""One setting at a time, on each dataset's chosen category."""

from collections.abc import Iterator
from itertools import product

from hype.spec.arms import flat_twin
from hype.studies.grid import Grid, Run, Study, many_graphs


def pe_depth(grid: Grid) -> Iterator[Run]:
    for dataset, layers in product(grid.datasets, grid.settings.pe_layers or grid.axes["pe_layers"]):
        yield from grid.runs(dataset, "gt", grid.category(dataset), pe_layers=layers)


def readout(grid: Grid) -> Iterator[Run]:
    for dataset, kind in product(grid.datasets, ("mean", "max", "sum")):
        yield from grid.runs(dataset, "gt", grid.category(dataset), readout=kind)


def curvature(grid: Grid) -> Iterator[Run]:
    for dataset in grid.datasets:
        yield from grid.runs(dataset, "gt", flat_twin(grid.category(dataset)))
        for value in grid.axes["curvatures"]:
            yield from grid.runs(
                dataset, "gt", grid.category(dataset), curvature=value, learn_curvature=False
            )


PE_DEPTH = Study(pe_depth, many_graphs)
READOUT = Study(readout, lambda dataset: dataset.task.level == "graph")
CURVATURE = Study(curvature, many_graphs)
