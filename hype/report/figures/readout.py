"""HyPE-GT's Figure 6."""

from hype.report.plotting import BANDS, Plot
from hype.report.results import Results
from hype.report.sweeps import sweep


def build(results: Results) -> Plot:
    caption = f"Test score for each way of pooling nodes into a graph. {BANDS}"
    return Plot(sweep(results, "readout", "Readout", joined=False), "Readouts", caption)
