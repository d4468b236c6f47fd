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
from hype.report.trial import Contest, Standings, standings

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
    heights = [0.65 + 0.16 * len(outcome.against_baseline + outcome.against_twins) for outcome in found]
    if len(found) > 1:
        heights.append(panel_height(merits))
    figure = canvas(sum(heights) + 0.5)
    # Subfigures, so that the names beside the effects do not narrow the diagram of ranks.
    parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    axes = [part.subplots() for part in parts]
    for ax, outcome in zip(axes, found, strict=False):
        _effects(ax, outcome)
    legend(figure, 6)
    caption = (
        "Each method's gain in test score over the baseline, and over its twin, which lacks only the "
        "curvature or the bias. Right of 0 is better, whichever way the metric points. Bars are the "
        "intervals of the table trial, which cover jointly with 95%, and the grey band is the margin of "
        "equivalence."
    )
    if len(found) > 1:
        caption += f" {RANKS}{rank_panel(axes[-1], merits, 'Ranks')}"
    return Plot(figure, "Trial", caption)


def _merits(outcome: Standings) -> dict[str, float]:
    sign = direction(outcome.dataset)
    return {arm.method: math.nan if arm.missing else sign * arm.mean() for arm in outcome.arms}


def _effects(ax: Axes, outcome: Standings) -> None:
    contests = outcome.against_baseline + outcome.against_twins
    ax.set_title(wrapped(f"{outcome.dataset.title}, against {outcome.baseline.method}", 1))
    if not contests:
        return say(ax, "There is no method besides the baseline.")
    for row, contest in enumerate(contests):
        _effect(ax, row, contest, unit(outcome.dataset).factor)
    if outcome.against_twins:
        ax.axhline(len(outcome.against_baseline) - 0.5, color="#bbbbbb", linewidth=0.5, linestyle=":")
    names = [contest.arm.method for contest in outcome.against_baseline]
    names += [f"{contest.arm.method} against its twin" for contest in outcome.against_twins]
    ax.axvline(0, color="#888888", linewidth=0.6, zorder=1)
    ax.set_yticks(range(len(names)), map(legible, names))
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.set_xlabel(f"Gain in {metric_name(outcome.dataset)}; right is better")
    ax.xaxis.set_major_locator(MaxNLocator(6))


def _effect(ax: Axes, row: int, contest: Contest, factor: float) -> None:
    margin = factor * contest.margin
    ax.fill_betweenx([row - 0.5, row + 0.5], -margin, margin, color="#e6e6e6", linewidth=0, label="margin")
    style: dict[str, Any] = LOOKS[contest.verdict] | {"color": "black"}
    ax.plot([factor * end for end in contest.interval], [row, row], color=style["color"])
    ax.plot(factor * contest.difference.estimate.value, row, linestyle="none", label=contest.verdict, **style)
    if contest.partial:
        ax.plot(0.02, row, "kx", transform=ax.get_yaxis_transform(), label="runs missing")
