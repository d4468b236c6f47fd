"""HyPE-GT's Figure 4."""

from hype.report.plotting import BANDS, Plot
from hype.report.results import Results
from hype.report.sweeps import sweep


def build(results: Results) -> Plot:
    figure = sweep(results, "pe_layers", "Encoder layers", joined=True)
    return Plot(figure, "Depth of the encoder", f"Test score against the layers of HyPE's encoder. {BANDS}")
