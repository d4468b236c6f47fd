"""The kinds of effect that a claim about a series of synthetic graphs can rest on."""

from collections.abc import Callable

import numpy as np

from hype.report.claims.effects import Comparison, Effect, NotRun, Where, need, without_chance
from hype.report.labels import counted
from hype.report.results import Run
from hype.report.statistics import estimate
from hype.report.synthetic import HIERARCHY, Series, aligned, growth, slopes


def grows_under(name: str, exponent: float) -> Effect:
    def measure(runs: list[Run]) -> list[Comparison]:
        series, what = _sizes(runs)
        found = estimate(growth(series, name), null=exponent)
        return [Comparison(without_chance(found, name), what, series.runs)]

    return Effect(measure, "number", below=True)


def improves_with_size() -> Effect:
    def measure(runs: list[Run]) -> list[Comparison]:
        series, what = _sizes(runs)
        found = estimate(slopes(np.log2(series.option("nodes")), series.values("valid")))
        return [Comparison(found, what, series.runs)]

    return Effect(measure)


def beats_on_trees(ours: Where, rival: Where, rho: Callable[..., float]) -> Effect:
    """On the graphs with the fewest (`min`) or most (`max`) added edges, averaged over their shapes."""

    def measure(runs: list[Run]) -> list[Comparison]:
        if len(levels := {run.dataset.options["rho"] for run in runs}) < 2:
            raise NotRun("needs trees at two levels of hierarchy")
        extreme = rho(levels)
        runs = [run for run in runs if run.dataset.options["rho"] == extreme]
        first, second = aligned(need(runs, ours), need(runs, rival))
        found = estimate(first.values().mean(axis=0), second.values().mean(axis=0))
        return [
            Comparison(
                found, f"ρ = {extreme:g}, {counted(len(first.rows), 'graph')}", first.runs + second.runs
            )
        ]

    return Effect(measure)


def rises_with_hierarchy(ours: Where, rival: Where | None = None, below: bool = False) -> Effect:
    """The slope of a score, or of a gain, on each measure. Only graphs of one shape are compared."""

    def measure(runs: list[Run]) -> list[Comparison]:
        first, second = aligned(need(runs, ours), need(runs, rival or ours))
        scores = first.values() - (second.values() if rival else 0)
        shapes = np.stack([first.option("depth"), first.option("branching")], axis=1)
        alike = (shapes[:, None] == shapes).all(axis=2)
        found = []
        for name, title in HIERARCHY.items():
            x = first.hierarchy(name)
            x = x - alike @ x / alike.sum(axis=1)
            if np.allclose(x, 0):
                raise NotRun("needs trees of one shape at two levels of hierarchy")
            behind = first.runs + (second.runs if rival else [])
            found.append(Comparison(estimate(slopes(x, scores)), f"slope on the {title} measure", behind))
        return found

    return Effect(measure, below=below)


def _sizes(runs: list[Run]) -> tuple[Series, str]:
    series = Series.of(runs)
    if len(series.rows) < 2:
        raise NotRun("needs graphs of two sizes")
    nodes = series.option("nodes")
    return series, f"{len(nodes)} graphs of {nodes.min():,} to {nodes.max():,} nodes"
