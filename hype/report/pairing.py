"""From the runs of two arms to their difference, paired by split and seed."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hype.report.results import Run, group
from hype.report.selection import direction, mean, values
from hype.report.statistics import (
    NO_VARIANCE,
    Estimate,
    Sample,
    Variance,
    jackknife,
    over_seeds,
    over_splits,
    total,
)

# How an interval holds the test set's sampling error, from the best way to the worst.
MEASURED = "measured"
BOUNDED = "bounded"
LEFT_OUT = "left out"
NEGLIGIBLE = 0.05  # of the control's remaining error


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    runs: list[Run]
    test_error: str = ""  # empty where no test score is compared


def gain(ours: list[Run], rival: list[Run]) -> Difference:
    """In test score on one dataset, signed so that a better `ours` is positive."""
    splits = list(group(paired(ours, rival), lambda pair: pair[0].spec.split).values())
    if not splits:
        return Difference(Estimate(math.nan), [])
    samples, kinds = zip(*(_sample(*unzipped(pairs)) for pairs in splits), strict=True)
    firsts = [pairs[0][0] for pairs in splits]
    train_rows, test_rows = (mean([_rows(run, part) for run in firsts]) for part in ("train", "test"))
    runs = [run for pairs in splits for pair in pairs for run in pair]
    return Difference(over_splits(samples, train_rows, test_rows), runs, _worst(kinds))


def weighted_gain(weights: np.ndarray, ours: list[list[Run]], rival: list[list[Run]]) -> Difference:
    """A weighted sum of gains on several graphs, or of scores if `rival` is empty. Columns share a seed."""
    samples, kinds = zip(*map(_sample, ours, rival or [[]] * len(ours)), strict=True)
    by_seed = weights @ np.array([sample.by_seed for sample in samples])
    test = total([sample.test.times(weight**2) for sample, weight in zip(samples, weights, strict=True)])
    runs = [run for row in ours + rival for run in row]
    return Difference(over_seeds(Sample(by_seed, test)), runs, _worst(kinds))


def paired(ours: list[Run], rival: list[Run]) -> list[tuple[Run, Run]]:
    """The finished runs that share a split and a seed."""
    rivals = {_place(run): run for run in rival if run.record}
    return [
        (run, rivals[_place(run)]) for run in sorted(ours, key=_place) if run.record and _place(run) in rivals
    ]


def unzipped(pairs: Sequence[tuple[Run, Run]]) -> tuple[list[Run], list[Run]]:
    return [ours for ours, _ in pairs], [rival for _, rival in pairs]


def negligible(control: list[Run]) -> float:
    """The largest gain that counts as none: a share of what parts the control from a perfect score."""
    score = mean(values(run for run in control if run.record))
    return NEGLIGIBLE * (score if control and direction(control[0].dataset) < 0 else 1 - score)


def _place(run: Run) -> tuple[int, int]:
    return run.spec.split or 0, run.spec.seed


def _rows(run: Run, part: str) -> float:
    rows = run.value(f"{part}_rows")
    return run.entry.facts[part] if math.isnan(rows) else rows


def _sample(ours: list[Run], rival: list[Run]) -> tuple[Sample, str]:
    by_seed = direction(ours[0].dataset) * (values(ours) - (values(rival) if rival else 0))
    if measured := measured_variance(ours, rival):
        return Sample(by_seed, measured), MEASURED
    if bound := _bound(ours, rival):
        return Sample(by_seed, bound), BOUNDED
    return Sample(by_seed, NO_VARIANCE), LEFT_OUT


def measured_variance(ours: list[Run], rival: list[Run]) -> Variance | None:
    """What the test set adds to a difference of mean scores or, without a rival, to one mean."""
    lists = [run.value("test_jackknife") for run in ours + rival]
    if not all(isinstance(found, list) and len(found) == len(lists[0]) for found in lists):
        return None
    left_out = np.array(lists, dtype=float)
    return jackknife(left_out[: len(ours)] - left_out[len(ours) :] if rival else left_out)


def _bound(ours: list[Run], rival: list[Run]) -> Variance | None:
    """For accuracy alone: the variance if the two arms disagreed on as many rows as their scores allow."""
    task = ours[0].dataset.task
    facts = ours[0].entry.facts
    if task.metric != "accuracy" or (task.level == "node" and facts["graphs"] > 1):
        return None
    first = mean(values(ours))
    second = mean(values(rival)) if rival else 0.0
    disagreeing = min(first + second, 2 - first - second)
    return Variance(max(0.0, disagreeing - (first - second) ** 2) / _rows(ours[0], "test"))


def _worst(kinds: Iterable[str]) -> str:
    return max(kinds, key=(MEASURED, BOUNDED, LEFT_OUT).index)
