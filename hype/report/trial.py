"""The outcome of a trial: each method against the baseline, and against its twin if it has one."""

import math
from dataclasses import dataclass

from hype.errors import HypeError
from hype.records.trial import Entrant, TrialDesign
from hype.report.labels import Unit, score_unit, unit
from hype.report.pairing import Difference, gain, negligible
from hype.report.results import Results, Run, by, group
from hype.report.selection import mean, values
from hype.report.statistics import ALPHA, Estimate
from hype.spec.dataset import Dataset


@dataclass(frozen=True)
class Arm:
    """One method on one dataset."""

    method: str
    entrants: list[Entrant]
    runs: list[Run]
    missing: int  # unfinished runs; a split without a choice counts as one

    @property
    def finished(self) -> list[Run]:
        return [run for run in self.runs if run.record]

    def mean(self, name: str = "test") -> float:
        """Each split weighs the same."""
        return mean([mean(values(runs, name)) for runs in by(self.finished, "split").values()])


@dataclass(frozen=True)
class Contest:
    """One method against another."""

    arm: Arm
    rival: Arm
    difference: Difference
    margin: float
    family: int  # the number of contests that share the level ALPHA

    @property
    def interval(self) -> tuple[float, float]:
        return self.difference.estimate.interval(ALPHA / self.family)

    @property
    def p(self) -> float:
        p = self.family * self.difference.estimate.p()
        return p if math.isnan(p) else min(1.0, p)

    @property
    def name(self) -> str:
        return f"{self.arm.method} against {self.rival.method}"

    @property
    def isolated(self) -> str:
        """What sets a method apart from its twin."""
        return "The bias alone" if self.arm.method.startswith(f"{self.rival.method}+") else "Curvature alone"

    @property
    def partial(self) -> bool:
        return bool(self.arm.missing or self.rival.missing)

    @property
    def verdict(self) -> str:
        if self.partial:
            return "inconclusive"
        return verdict(self.difference.estimate, self.margin, self.family)


@dataclass(frozen=True)
class Standings:
    """The trial on one dataset."""

    dataset: Dataset
    baseline: Arm
    against_baseline: list[Contest]
    against_twins: list[Contest]

    @property
    def arms(self) -> list[Arm]:
        return [self.baseline, *(contest.arm for contest in self.against_baseline)]

    @property
    def contests(self) -> list[Contest]:
        return self.against_baseline + self.against_twins

    @property
    def unit(self) -> Unit:
        finished = self.baseline.finished
        return score_unit(finished[0]) if finished else unit(self.dataset)


def verdict(estimate: Estimate, margin: float, family: int) -> str:
    low, high = estimate.interval(ALPHA / family)
    if -margin <= low and high <= margin:
        return "equivalent"
    if low > 0:
        return "better"
    return "worse" if high < 0 else "inconclusive"


def design_of(results: Results) -> TrialDesign:
    if not (design := results.studies["trial"].trial):
        raise HypeError("studies/trial.json names no methods. Run the workflow again.")
    return design


def standings(results: Results) -> list[Standings]:
    design = design_of(results)
    runs = {run.spec.id: run for run in results.runs}
    return [
        _standings(results.entries[name].dataset, entrants, runs, design)
        for name, entrants in group(design.entrants, lambda entrant: entrant.dataset).items()
    ]


def matches(found: list[Standings]) -> dict[str, dict[str, Contest]]:
    """The contests by name, then by the dataset's title. Those against twins come last."""
    held = [(one.dataset.title, contest) for one in found for contest in one.against_baseline]
    held += [(one.dataset.title, contest) for one in found for contest in one.against_twins]
    return {name: dict(same) for name, same in group(held, lambda pair: pair[1].name).items()}


def _standings(
    dataset: Dataset, entrants: list[Entrant], runs: dict[str, Run], design: TrialDesign
) -> Standings:
    splits = {entrant.split for entrant in entrants}
    methods = group(entrants, lambda entrant: entrant.method)
    methods.setdefault(design.baseline, [])
    arms = {method: _arm(method, found, runs, splits) for method, found in methods.items()}
    baseline = arms[design.baseline]

    def contests(pairs: list[tuple[Arm, Arm]]) -> list[Contest]:
        return [
            Contest(arm, rival, gain(arm.runs, rival.runs), margin(rival), len(pairs)) for arm, rival in pairs
        ]

    def margin(rival: Arm) -> float:
        return negligible(rival.runs) if design.margin is None else design.margin

    twins = [(arms[name], arms[twin]) for name, twin in design.twins.items() if {name, twin} <= arms.keys()]
    others = [(arm, baseline) for arm in arms.values() if arm is not baseline]
    return Standings(dataset, baseline, contests(others), contests(twins))


def _arm(method: str, entrants: list[Entrant], runs: dict[str, Run], splits: set[int]) -> Arm:
    named = [name for entrant in entrants for name in entrant.runs]
    found = [runs[name] for name in named if name in runs]
    unchosen = splits - {entrant.split for entrant in entrants if entrant.runs}
    missing = len(named) - sum(bool(run.record) for run in found) + len(unchosen)
    return Arm(method, sorted(entrants, key=lambda entrant: entrant.split), found, missing)
