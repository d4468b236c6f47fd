"""HDSE's Table 2."""

from hype.report.biases import against_baselines
from hype.report.results import Results
from hype.report.table import Table


def build(results: Results) -> Table:
    return against_baselines(results, "HDSE against its baselines")
