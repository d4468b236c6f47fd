"""Figures of the test score against one setting."""

from matplotlib.figure import Figure

from hype.report.labels import encoding_label, in_order
from hype.report.plotting import legend, look, panels, score_band
from hype.report.results import Results, by, select
from hype.report.selection import choose


def sweep(results: Results, setting: str, label: str, joined: bool) -> Figure:
    figure, axes = panels(results.datasets, 3, 1.5)
    ticks = list(by(results.runs, setting))
    encodings = list(in_order(results.runs, "encoding"))
    for ax, dataset in zip(axes, results.datasets, strict=True):
        for encoding, runs in in_order(select(results.runs, dataset=dataset.name), "encoding").items():
            points = by(runs, setting)
            style = look(encodings.index(encoding)) | {"label": encoding_label(encoding), "joined": joined}
            score_band(ax, [ticks.index(x) for x in points], list(map(choose, points.values())), **style)
        ax.set_xticks(range(len(ticks)), map(str, ticks))
        ax.set(xlabel=label, xlim=(-0.4, len(ticks) - 0.6))
    legend(figure, 3)
    return figure
