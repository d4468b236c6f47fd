"""HyPE-GT's Figures 5 and 11, with the controls."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from hype.parts.categories import CATEGORIES
from hype.report.glyphs import legible
from hype.report.labels import encoding_label, family, metric_label, twins_together, unit
from hype.report.pairing import measured_variance
from hype.report.plotting import BANDS, Plot, canvas, legend, look, wrapped
from hype.report.results import Results, Run, group, select
from hype.report.selection import choose

ACROSS = 3
TEST_ERROR = "Standard error from the test set"


def build(results: Results) -> Plot:
    by_dataset = [select(results.runs, dataset=dataset.name) for dataset in results.datasets]
    # The panels of a row share their labels, so they must have the same encodings.
    rows = [
        [alike[index] for index in indices]
        for alike in group(by_dataset, lambda runs: tuple(twins_together(runs))).values()
        for indices in np.array_split(range(len(alike)), math.ceil(len(alike) / ACROSS))
    ]
    heights = list(map(_height, rows))
    figure = canvas(sum(heights) + 0.7)
    for part, row in zip(
        figure.subfigures(len(rows), squeeze=False, height_ratios=heights).flat, rows, strict=True
    ):
        axes = part.subplots(1, len(row), squeeze=False, sharey=True).flat
        for ax, runs, title in zip(axes, row, _titles(row), strict=True):
            _panel(ax, runs)
            ax.set_title(title)
    legend(figure)
    caption = (
        f"Test score of each encoding. Each flat twin stands above its two categories. {BANDS} "
        "A single run has a grey bar instead: its standard error from the test set, by the jackknife."
    )
    return Plot(figure, "The categories and their controls", caption)


def _titles(row: list[list[Run]]) -> list[str]:
    return [wrapped(runs[0].dataset.title, len(row) + 1) for runs in row]


def _height(row: list[list[Run]]) -> float:
    title_lines = max(len(title.splitlines()) for title in _titles(row))
    return 0.6 + 0.125 * (title_lines + len(twins_together(row[0])))


def _panel(ax: Axes, runs: list[Run]) -> None:
    arms = twins_together(runs)
    factor = unit(runs[0].dataset).factor
    best = choose(select(runs, encoding=CATEGORIES))
    for row, (encoding, found) in enumerate(arms.items()):
        choice = choose(found)
        method = family(encoding)
        score = factor * choice.mean()
        # Without it, the axis would stretch any gap between single runs to the panel's width.
        if len(choice.runs) == 1 and (variance := measured_variance(choice.runs, [])):
            error = factor * math.sqrt(variance.value)
            ends = score - error, score + error
            ax.plot(ends, (row, row), color="#dddddd", lw=3, solid_capstyle="butt", label=TEST_ERROR)
        ax.errorbar(score, row, xerr=factor * choice.std(), lw=0.8, color=look(method)["color"])
        ax.plot(score, row, linestyle="none", label=method, **look(method))
        if choice.missing:
            ax.plot(0.03, row, "kx", transform=ax.get_yaxis_transform(), label="Runs missing")
        if best.runs and encoding == best.spec.encoding:
            ax.plot(score, row, "ko", ms=7, mew=0.6, fillstyle="none", label="Chosen on validation")
        if row and encoding not in CATEGORIES:
            ax.axhline(row - 0.5, color="#dddddd", linewidth=0.5)
    ax.set_yticks(range(len(arms)), [legible(encoding_label(name)) for name in arms])
    ax.set(xlabel=metric_label(runs[0].dataset), ylim=(len(arms) - 0.4, -0.6))
    ax.margins(x=0.1)
    ax.xaxis.set_major_locator(MaxNLocator(3))
