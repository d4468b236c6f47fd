"""HDSE against the same backbone without a bias and with shortest paths alone; its coarsenings; with HyPE."""

from collections.abc import Iterator
from itertools import product
from typing import get_args

from hype.spec.run import Coarsening
from hype.studies.grid import Grid, Run, Study, many_graphs


def arms(grid: Grid) -> Iterator[Run]:
    for dataset, backbone, bias in product(
        grid.datasets, grid.backbones(attends=True), ("none", "spd", "hdse")
    ):
        if dataset.name not in grid.axes.get("without", {}).get(backbone, ()):
            yield from grid.runs(dataset, backbone, bias=bias)


def coarsenings(grid: Grid) -> Iterator[Run]:
    for dataset, backbone in product(grid.datasets, grid.backbones(attends=True)):
        yield from grid.runs(dataset, backbone)
        for method in get_args(Coarsening):
            yield from grid.runs(dataset, backbone, bias="hdse", coarsening=method)


def with_hype(grid: Grid) -> Iterator[Run]:
    for dataset, backbone in product(grid.datasets, grid.backbones(attends=True)):
        for encoding, bias in product(("none", grid.category(dataset)), ("none", "hdse")):
            yield from grid.runs(dataset, backbone, encoding, bias)


BENCHMARKS = Study(arms, lambda dataset: dataset.family in ("benchmarks", "ogb"))
PEPTIDES = Study(arms, lambda dataset: dataset.family == "peptides")
COARSENING = Study(coarsenings, lambda dataset: dataset.molecules)  # Girvan–Newman needs sparse graphs
COMBINED = Study(with_hype, many_graphs)
