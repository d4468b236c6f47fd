"""The trial's effects with their intervals and, over several datasets, its ranks."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from hype.report.glyphs import legible
from hype.report.labels import metric_name, unit
from hype.report.plotting import Plot, canvas, legend, say, wrapped
from hype.report.ranking import RANKS, panel_height, rank_panel
from hype.report.results import Results
from hype.report.selection import direction
from hype.report.trial import Contest, Standings, matches, standings

MOST_COLUMNS = 4
# Shapes, because a colour stands for a method.
LOOKS: dict[str, dict[str, Any]] = {
    "better": {"marker": ">", "markersize": 4.5},
    "worse": {"marker": "<", "markersize": 4.5},
    "equivalent": {"marker": "s"},
    "inconclusive": {"marker": "o", "markerfacecolor": "white"},
}


def build(results: Results) -> Plot:
    found = standings(results)
    merits = pd.DataFrame([_merits(outcome) for outcome in found])
    rivals = matches(found)
    rows = math.ceil(len(found) / MOST_COLUMNS)
    columns = math.ceil(len(found) / rows)
    heights = [rows * (0.7 + 0.14 * len(rivals))]
    if len(found) > 1:
        heights.append(panel_height(merits))
    figure = canvas(sum(heights) + 0.5)
    # Subfigures, so that the names beside the effects do not narrow the diagram of ranks.
    parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    axes = parts[0].subplots(rows, columns, squeeze=False, sharey=True).flatten()
    for ax, outcome in zip(axes, found, strict=False):
        _effects(ax, outcome, list(rivals), columns)
    for ax in axes[len(found) :]:
        ax.remove()
    legend(figure, 6)
    caption = (
        "Each method's gain in test score over the baseline, and over its twin, which lacks only the "
        "curvature or the bias. Right of 0 is better, whichever way the metric points. Bars are the "
        "intervals of the table trial, which cover jointly with 95%, and the grey band is the margin of "
        "equivalence."
    )
    if len(found) > 1:
        caption += f" {RANKS}{rank_panel(parts[1].subplots(), merits, 'Ranks')}"
    return Plot(figure, "Trial", caption)


def _merits(outcome: Standings) -> dict[str, float]:
    sign = direction(outcome.dataset)
    return {arm.method: math.nan if arm.missing else sign * arm.mean() for arm in outcome.arms}


def _effects(ax: Axes, outcome: Standings, names: list[str], columns: int) -> None:
    """A row for each of `names`, left empty where this dataset has no such contest."""
    ax.set_title(wrapped(outcome.dataset.title, columns + 1))
    if not outcome.contests:
        return say(ax, "There is no method besides the baseline.", columns + 1)
    for contest in outcome.contests:
        _effect(ax, names.index(contest.name), contest, unit(outcome.dataset).factor)
    first_twin = sum(name.endswith(f" against {outcome.baseline.method}") for name in names)
    if first_twin < len(names):
        ax.axhline(first_twin - 0.5, color="#bbbbbb", linewidth=0.5, linestyle=":")
    ax.axvline(0, color="#888888", linewidth=0.6, zorder=1)
    ax.set_yticks(range(len(names)), map(legible, names))
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.set_xlabel(wrapped(f"Gain in {metric_name(outcome.dataset)}", columns + 1))
    ax.xaxis.set_major_locator(MaxNLocator(6 if columns == 1 else 3))


def _effect(ax: Axes, row: int, contest: Contest, factor: float) -> None:
    margin = factor * contest.margin
    ax.fill_betweenx([row - 0.5, row + 0.5], -margin, margin, color="#e6e6e6", linewidth=0, label="margin")
    style: dict[str, Any] = LOOKS[contest.verdict] | {"color": "black"}
    ax.plot([factor * end for end in contest.interval], [row, row], color=style["color"])
    ax.plot(factor * contest.difference.estimate.value, row, linestyle="none", label=contest.verdict, **style)
    if contest.partial:
        ax.plot(0.02, row, "kx", transform=ax.get_yaxis_transform(), label="runs missing")
