"""The numbers that the two papers print."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hype.spec.dataset import Dataset

PAPERS = {"hype-gt": "HyPE-GT", "hdse": "HDSE"}


@dataclass(frozen=True)
class Printed:
    """One cell of a printed table. The fields keep the paper's digits."""

    paper: str
    table: str
    method: str
    variant: str
    dataset: str
    metric: str
    mean: str
    std: str
    category: str = ""
    pe_layers: str = ""
    depth: str = ""
    significant: str = ""

    @property
    def name(self) -> str:
        """The dataset's name in this project."""
        return self.dataset.lower().removeprefix("ogbg-").split()[-1]

    @property
    def percent(self) -> bool:
        return self.metric == "accuracy" and not self.dataset.startswith("ogbg-")

    @property
    def value(self) -> float:
        """With scores as fractions."""
        return float(self.mean) / (100 if self.percent else 1)

    @property
    def merit(self) -> float:
        """Higher is better."""
        return -self.value if self.metric == "MAE" else self.value

    @property
    def where(self) -> str:
        return f"{PAPERS[self.paper]}, Table {self.table}"

    def is_on(self, dataset: Dataset) -> bool:
        """Only the benchmark, or its regeneration, meets a printed number, whatever other data is called."""
        if dataset.regenerates:
            return dataset.regenerates == self.name
        return dataset.origin == "benchmark" and (self.name == dataset.name or self.dataset == dataset.title)


def printed(paper: str, *tables: int, **where: str) -> list[Printed]:
    """The cells of some tables (by default all) whose fields have the given values."""
    return list(_matching(paper, tables, tuple(where.items())))


@cache
def _matching(paper: str, tables: tuple[int, ...], where: tuple[tuple[str, str], ...]) -> list[Printed]:
    return [
        cell
        for cell in _read(paper)
        if (not tables or int(cell.table) in tables)
        and all(getattr(cell, field) == value for field, value in where)
    ]


def title_of(name: str) -> str:
    return _on(name)[0].dataset


def in_percent(name: str) -> bool:
    """Whether the papers give scores on a benchmark in percent."""
    return any(cell.percent for cell in _on(name))


def _on(name: str) -> list[Printed]:
    return [cell for paper in PAPERS for cell in printed(paper, name=name)]


@cache
def _read(paper: str) -> list[Printed]:
    with (Path(__file__).parent / f"{paper}.csv").open(encoding="utf-8", newline="") as stream:
        return [Printed(paper, **row) for row in csv.DictReader(stream)]
