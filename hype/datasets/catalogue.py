"""From a name to a `Dataset`. Planning calls this, so it imports no array library and downloads nothing."""

from pathlib import Path
from typing import Any

from hype.datasets import sources as local
from hype.datasets.benchmarks import BENCHMARKS, BLOCKS, GRAPH_CLASSES, NODE_CLASSES, REGRESSION
from hype.datasets.probes import PROBES, is_copy, local_copy
from hype.errors import HypeError, unknown
from hype.spec.dataset import Dataset, Task
from hype.spec.source import Source


def _generated(name: str, family: str, task: Task, provenance: str, generator: str, **more: Any) -> Dataset:
    fields = {"name": name, "title": name, "origin": "stand-in", "family": family, "task": task}
    reader = f"hype.datasets.generators.{generator}"
    return Dataset.parse(fields | {"provenance": provenance, "reader": reader, "memory_mb": 1000} | more)


_DIGITS, _RECIPE = "scikit-learn's digits as", "generated here by the recipe of"
# Each offline set, with the options that a scale may give it.
_OFFLINE = (
    (
        _generated(
            "nci", "ogb", REGRESSION, "RDKit's NCI sample, penalised logP", "nci:read", molecules=True
        ),
        ("graphs", "max_atoms"),
    ),
    (
        _generated("digits", "benchmarks", GRAPH_CLASSES, f"{_DIGITS} pixel graphs", "digits:pixel_graphs"),
        ("graphs", "neighbours"),
    ),
    (
        _generated("digits-knn", "network", NODE_CLASSES, f"{_DIGITS} one neighbour graph", "digits:network"),
        ("graphs", "neighbours"),
    ),
    (_generated("pattern-gen", "benchmarks", BLOCKS, f"{_RECIPE} PATTERN", "blocks:pattern"), ("graphs",)),
    (_generated("cluster-gen", "benchmarks", BLOCKS, f"{_RECIPE} CLUSTER", "blocks:cluster"), ("graphs",)),
    (_generated("brec-gen", "pairs", GRAPH_CLASSES, "generated pairs of BREC's kinds", "pairs:read"), ()),
)
OFFLINE = {dataset.name: (dataset, options) for dataset, options in _OFFLINE}
_REGENERATED = {"pattern-gen": "pattern", "cluster-gen": "cluster"}  # unless an option sizes them
NAMES = (*BENCHMARKS, *PROBES, *OFFLINE)


def is_own(name: str, sources: dict[str, Source]) -> bool:
    return name in sources and not (is_copy(name, sources[name]) or local.is_benchmark(name, sources[name]))


def resolve(name: str, sources: dict[str, Source], data_dir: Path, options: dict[str, Any]) -> Dataset:
    """The dataset called `name`. `options` size the offline sets; other data is always used whole."""
    if name in sources:
        try:
            return (local_copy if is_copy(name, sources[name]) else local.dataset_of)(name, sources[name])
        except HypeError as error:
            raise HypeError(f"sources.{name}: {error}") from None
    if name in BENCHMARKS:
        return BENCHMARKS[name]
    if name in PROBES:
        return PROBES[name]
    if name not in OFFLINE:
        raise unknown("dataset", name, [*NAMES, *sources])
    dataset, accepted = OFFLINE[name]
    for key, value in options.items():
        if key not in accepted:
            raise unknown(f"option of {name}", key, accepted)
        if not isinstance(value, int) or value < 1:
            raise HypeError(f"The option {key} of {name} is a positive whole number, not {value!r}.")
    if name in _REGENERATED and not options:
        benchmark = BENCHMARKS[_REGENERATED[name]]
        return dataset.model_copy(
            update={"regenerates": benchmark.name, "title": f"{benchmark.title}, regenerated"}
        )
    return dataset.model_copy(update={"options": dict(options)})


def tree(depth: int, branching: int, rho: float, few_labels: bool, within: bool = False) -> Dataset:
    """A tree with `rho` extra edges for each of its own, whose nodes are labelled by ancestor.

    With `within`, nine in ten of them join nodes of one class, so that the labels keep their signal.
    """
    options = {"depth": depth, "branching": branching, "rho": float(rho), "few_labels": few_labels}
    name = f"tree-d{depth}-b{branching}-rho{rho:g}" + ("-few" if few_labels else "")
    provenance = "generated tree with random edges between levels"
    if within:
        options["within"] = True
        name += "-within"
        provenance = "generated tree with random edges, mostly within classes"
    return _generated(
        name, "synthetic", BLOCKS, provenance, "trees:read", origin="synthetic", options=options
    )


def erdos_renyi(nodes: int, p: float | None = None, degree: float | None = None) -> Dataset:
    """A random graph of given edge probability or mean degree, labelled by degree quartile."""
    if (p is None) == (degree is None):
        raise HypeError("An Erdős-Rényi graph needs either `p` or `degree`.")
    name = f"er-n{nodes}-" + (f"p{p:g}" if degree is None else f"degree{degree:g}")
    options = {"nodes": nodes, "p": p, "degree": degree}
    provenance, generator = "generated Erdős-Rényi graph", "erdos_renyi:read"
    return _generated(
        name, "synthetic", NODE_CLASSES, provenance, generator, origin="synthetic", options=options
    )


def lattice(side: int) -> Dataset:
    made = {"origin": "synthetic", "options": {"side": side}}
    return _generated(f"grid-{side}", "synthetic", NODE_CLASSES, "generated grid", "lattice:read", **made)


def cores(nodes: int, core: str) -> Dataset:
    """Communities, whose labels depend on the nodes at one value of the distances of the bias `core`."""
    made = {"origin": "synthetic", "options": {"nodes": nodes, "core": core}}
    provenance = "generated communities"
    return _generated(f"cores-{core}-n{nodes}", "synthetic", NODE_CLASSES, provenance, "cores:read", **made)
