"""Choosing among settings on validation data, and summing up over seeds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hype.records.flat import FlatSpec, in_usual_order
from hype.report.results import Run, group
from hype.spec.dataset import LOWER_IS_BETTER, Dataset


@dataclass(frozen=True)
class Choice:
    """The settings that did best on validation, among candidates on one dataset."""

    runs: list[Run]  # its finished seeds
    candidates: list[Run]

    @property
    def spec(self) -> FlatSpec:
        return (self.runs or self.candidates)[0].spec

    @property
    def missing(self) -> int:
        return sum(not run.record for run in self.candidates)

    @property
    def chosen(self) -> dict[str, Any]:
        """Its values of the settings in which the candidates differ."""
        if not self.runs:
            return {}
        own = self.spec.values
        return {name: own[name] for name in varying(self.candidates) if name in own and name != "split"}

    def values(self, name: str = "test") -> np.ndarray:
        return values(self.runs, name)

    def mean(self, name: str = "test") -> float:
        return mean(self.values(name))

    def std(self, name: str = "test") -> float:
        return std(self.values(name))


def choose(candidates: list[Run]) -> Choice:
    """The best mean validation score wins; a tie goes to the earlier id. Test scores play no part."""
    finished = (run for run in sorted(candidates, key=lambda run: run.spec.seed) if run.record)
    choices = [Choice(runs, candidates) for runs in group(finished, lambda run: run.settings).values()]

    def rank(choice: Choice) -> tuple[float, str]:
        score = direction(choice.runs[0].dataset) * choice.mean("valid")
        return math.inf if math.isnan(score) else -score, choice.spec.id

    return min(choices, key=rank, default=Choice([], candidates))


def values(runs: Iterable[Run], name: str = "test") -> np.ndarray:
    return np.array([run.value(name) for run in runs], dtype=float)


def direction(dataset: Dataset) -> int:
    """1 where a higher score is better, -1 where a lower one is."""
    return -1 if dataset.task.metric in LOWER_IS_BETTER else 1


def loses_to_constant(runs: Sequence[Run]) -> bool:
    """Whether the mean test score is no better than that of the best constant prediction, if one is known."""
    return direction(runs[0].dataset) * (mean(values(runs)) - mean(values(runs, "constant"))) <= 0


def varying(runs: Iterable[Run]) -> list[str]:
    """The settings that have more than one value among the runs that read them."""
    seen: dict[str, set[Any]] = {}
    for settings in {run.settings for run in runs}:
        for name, value in settings:
            seen.setdefault(name, set()).add(value)
    return in_usual_order(name for name, found in seen.items() if len(found) > 1)


def mean(sample: Any) -> float:
    return float(np.mean(sample)) if len(sample) else math.nan


def std(sample: Any) -> float:
    """The sample standard deviation; NaN for a single value."""
    return float(np.std(sample, ddof=1)) if len(sample) > 1 else math.nan
