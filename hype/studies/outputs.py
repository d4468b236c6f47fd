"""Every table and figure, and the studies that it reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Output:
    kind: Literal["tables", "figures"]
    name: str
    studies: tuple[str, ...]  # it is made when at least one of them has runs
    # Studies that it reads only where they hold a benchmark: stand-in data gives no verdict.
    on_benchmarks: tuple[str, ...] = ()
    paper: str = ""  # "hype-gt" or "hdse", if it belongs to one
    places: tuple[str, ...] = ()  # its names there, such as "Table 4"

    @property
    def targets(self) -> list[str]:
        """Such as hype-gt-table-4. A figure that redraws a printed table does not answer to its name."""
        names = (place.lower().replace(" ", "-") for place in self.places)
        return [f"{self.paper}-{name}" for name in names if name.startswith(self.kind.removesuffix("s"))]

    @property
    def module(self) -> str:
        """Defines `build(results)`."""
        return f"hype.report.{self.kind}.{self.name}"

    def paths(self, results: Path) -> list[Path]:
        suffixes = ("csv", "md", "tex") if self.kind == "tables" else ("pdf", "png")
        return [results / self.kind / f"{self.name}.{suffix}" for suffix in suffixes]


_MAIN = ("benchmarks", "ogb")
_HDSE = ("hdse_benchmarks", "hdse_peptides", "coarsening", "hdse_large")
_THEORY = ("theory", "generalisation")
_ABLATIONS = ("pe_depth", "readout", "curvature")


def _tables(*numbers: int) -> tuple[str, ...]:
    return tuple(f"Table {number}" for number in numbers)


def _figures(*numbers: int) -> tuple[str, ...]:
    return tuple(f"Figure {number}" for number in numbers)


# Each paper's are in its own order, which the page follows.
OUTPUTS = (
    Output(
        "tables",
        "claims",
        ("models", "hierarchy", "scalability", *_THEORY, "distortion", "expressivity"),
        on_benchmarks=(*_MAIN, "deep_gnn", "as_released", *_ABLATIONS, "runtime", *_HDSE),
    ),
    Output("tables", "trial", ("trial",)),
    Output("figures", "trial", ("trial",)),
    Output("figures", "embeddings", ("embeddings",), paper="hype-gt", places=_figures(1)),
    Output("tables", "benchmarks", ("benchmarks", "floor"), paper="hype-gt", places=_tables(1)),
    Output("tables", "ogb", ("ogb",), paper="hype-gt", places=_tables(2)),
    Output("figures", "pe_depth", ("pe_depth",), paper="hype-gt", places=_figures(4)),
    Output("tables", "datasets", ("models",), paper="hype-gt", places=_tables(3, 6, 7)),
    Output("tables", "deep_gnn", ("deep_gnn",), paper="hype-gt", places=_tables(4)),
    Output("figures", "deep_gnn", ("deep_gnn",), paper="hype-gt", places=_tables(4)),
    Output("tables", "as_released", ("as_released",), paper="hype-gt"),
    Output("figures", "categories", _MAIN, paper="hype-gt", places=_figures(5, 11)),
    Output("tables", "categories", _MAIN, paper="hype-gt", places=_figures(5, 11)),
    Output("figures", "readout", ("readout",), paper="hype-gt", places=_figures(6)),
    Output("tables", "runtime", ("runtime",), paper="hype-gt", places=_tables(5)),
    Output("figures", "scalability", ("scalability",), paper="hype-gt", places=_figures(7)),
    Output("figures", "hierarchy", ("hierarchy",), paper="hype-gt", places=_figures(8)),
    Output("figures", "critical_difference", _MAIN, paper="hype-gt", places=_figures(9)),
    Output("figures", "curvature", ("curvature",), paper="hype-gt", places=_figures(10)),
    Output("tables", "hyperparameters", ("models",), paper="hype-gt", places=_tables(*range(8, 17))),
    Output("tables", "parameters", ("models",), paper="hype-gt", places=_tables(17)),
    Output("tables", "theory", _THEORY, paper="hype-gt"),
    Output("figures", "ghd", ("models",), paper="hdse"),
    Output("tables", "expressivity", ("expressivity",), paper="hdse"),
    Output("tables", "hdse_benchmarks", ("hdse_benchmarks",), paper="hdse", places=_tables(2)),
    Output("tables", "hdse_peptides", ("hdse_peptides",), paper="hdse", places=_tables(3)),
    Output("tables", "coarsening", ("coarsening",), paper="hdse", places=_tables(4)),
    Output("tables", "hdse_large", ("hdse_large",), paper="hdse"),
    Output("figures", "attention", ("attention",), paper="hdse"),
    Output("tables", "combined", ("combined",)),
    Output("figures", "distortion", ("distortion",)),
)

PAPER_TARGETS = {target: output for output in OUTPUTS for target in output.targets}
