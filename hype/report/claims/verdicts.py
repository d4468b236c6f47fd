"""The rule that turns comparisons into verdicts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from scipy.stats import false_discovery_control

from hype.report.claims.catalogue import CLAIMS, Claim
from hype.report.claims.effects import Comparison, NotRun
from hype.report.labels import counted
from hype.report.printed import title_of
from hype.report.results import Results, Run, distinct, select
from hype.report.statistics import ALPHA
from hype.report.synthetic import variants

VERDICTS = ("supported", "contradicted", "inconclusive", "not run")


@dataclass
class Finding:
    """One claim on one dataset, or on one series of synthetic graphs."""

    paper: str
    claim: Claim
    dataset: str
    title: str
    reason: str = ""  # why it was not run
    deciding: Comparison | None = None
    comparisons: int = 0
    agrees: bool = False
    p: float = math.nan
    q: float = math.nan  # p, corrected for the number of findings

    @property
    def verdict(self) -> str:
        if not self.deciding:
            return "not run"
        return ("supported" if self.agrees else "contradicted") if self.q < ALPHA else "inconclusive"


def judge(results: Results) -> list[Finding]:
    findings = []
    for paper, claims in CLAIMS.items():
        for claim in claims:
            for dataset, title, runs in _subjects(claim, results):
                finding = Finding(paper, claim, dataset, title)
                try:
                    _check(finding, runs, results)
                    _decide(finding, claim.effect.measure(runs))
                except NotRun as reason:
                    finding.reason = str(reason)
                if finding.deciding or not claim.datasets or dataset in claim.datasets:
                    findings.append(finding)
    if tested := [finding for finding in findings if not math.isnan(finding.p)]:
        for finding, q in zip(tested, false_discovery_control([f.p for f in tested]), strict=True):
            finding.q = float(q)
    return findings


def _subjects(claim: Claim, results: Results) -> Iterator[tuple[str, str, list[Run]]]:
    runs = results.only(claim.studies).runs
    if not claim.datasets:
        for title, found in (variants(runs) or {"Synthetic graphs": []}).items():
            yield title, title, found
        return
    runs = [run for run in runs if run.dataset.origin == "benchmark"]
    others = [run.spec.dataset for run in runs] if claim.general else []
    for name in distinct([*claim.datasets, *others]):
        found = select(runs, dataset=name)
        yield name, found[0].dataset.title if found else title_of(name), found


def _check(finding: Finding, runs: list[Run], results: Results) -> None:
    claim, entry = finding.claim, results.entries.get(finding.dataset)
    if not runs and claim.datasets and not (entry and entry.dataset.origin == "benchmark"):
        raise NotRun("needs the benchmark itself; other data gives no verdict")
    if not runs:
        raise NotRun(f"needs the study {' or '.join(claim.studies)} on this data")
    if missing := sum(not run.record for run in runs):
        raise NotRun(f"{counted(missing, 'run')} unfinished")
    if claim.as_printed and (results.scale != "paper" or results.only(claim.studies).overrides):
        raise NotRun("a printed score is a fair rival only at the paper scale, without overrides")


def _decide(finding: Finding, comparisons: list[Comparison]) -> None:
    """All comparisons must hold for support, so the weakest counts; any one can contradict."""
    sign = -1 if finding.claim.effect.below else 1

    def margin(comparison: Comparison) -> float:
        return sign * (comparison.estimate.value - comparison.estimate.null)

    if any(math.isnan(margin(comparison)) for comparison in comparisons):
        raise NotRun("a score is undefined")
    against = [comparison for comparison in comparisons if margin(comparison) <= 0]
    finding.agrees, finding.comparisons = not against, len(comparisons)
    if any(math.isnan(comparison.estimate.p) for comparison in comparisons):
        finding.deciding = min(comparisons, key=margin)
    elif against:
        finding.deciding = min(against, key=lambda comparison: comparison.estimate.p)
        finding.p = min(1.0, len(comparisons) * finding.deciding.estimate.p)
    else:
        finding.deciding = max(comparisons, key=lambda comparison: comparison.estimate.p)
        finding.p = finding.deciding.estimate.p
