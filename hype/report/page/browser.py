"""The data behind the page's list of runs and its training curves, kept small."""

import csv
import math
from typing import Any

import numpy as np

from hype.records.record import HISTORY
from hype.report.labels import settings_text
from hype.report.results import Run, group

POINTS = 120_000  # epochs kept, over all runs
CURVES = ("epoch", "train_loss", "valid")
NUMBERS = ("valid", "test", "best_epoch", "epochs", "seconds")


def run_index(runs: list[Run]) -> dict[str, Any]:
    """Seeds share one entry in `setups`. A run is [setup, folder, *NUMBERS, *CURVES]."""
    setups = group(runs, lambda run: run.settings)
    numbers = {settings: number for number, settings in enumerate(setups)}
    points = min(100, max(10, POINTS // max(1, len(runs))))
    return {
        "setups": [
            [found[0].dataset.title, found[0].dataset.task.metric, settings_text(dict(settings))]
            for settings, found in setups.items()
        ],
        "runs": [
            [
                numbers[run.settings],
                run.folder,
                *(_short(run.value(n), 5) for n in NUMBERS),
                *_curves(run, points),
            ]
            for run in runs
        ],
    }


def _curves(run: Run, points: int) -> list[list[float | None]]:
    path = run.root / run.folder / HISTORY
    rows = list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []
    kept = np.linspace(0, len(rows) - 1, min(points, len(rows))).round().astype(int)
    return [[_short(float(rows[index][name] or "nan"), 4) for index in kept] for name in CURVES]


def _short(value: float, digits: int) -> float | None:
    if not math.isfinite(value):
        return None
    return int(value) if value == int(value) else float(f"{value:.{digits}g}")
