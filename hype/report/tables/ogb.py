"""HyPE-GT's Table 2."""

from hype.report.comparison import against_controls
from hype.report.results import Results
from hype.report.table import Table


def build(results: Results) -> Table:
    return against_controls(results, "HyPE-GT on OGB-style tasks")
