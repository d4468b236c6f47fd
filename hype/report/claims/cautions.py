"""What a reader must know beside a verdict, found from its runs."""

from hype.parts.categories import CATEGORIES, FLAT, flat_twin
from hype.report.captions import data_cautions
from hype.report.claims.verdicts import Finding
from hype.report.claims.wording import amount
from hype.report.controls import control
from hype.report.labels import counted
from hype.report.pairing import BOUNDED, LEFT_OUT
from hype.report.results import Run, by, distinct, select
from hype.report.selection import Choice, choose, direction, loses_to_constant
from hype.report.statistics import ALPHA
from hype.spec.settings import Settings
from hype.studies.grid import Grid

TEST_ERRORS = {
    BOUNDED: "the test set's error is at its upper bound",
    LEFT_OUT: "the test set's error is left out, so the interval is too narrow",
}


def cautions(finding: Finding, scale: str) -> list[str]:
    """Those of `grave` first."""
    runs = finding.question.deciding.difference.runs
    lines = [
        *grave(finding),
        _correction(finding),
        _unequal_choice(finding),
        _schedule(finding, scale),
        TEST_ERRORS.get(finding.question.deciding.difference.test_error, ""),
        "some runs are of older code" if any(run.old for run in runs) else "",
        *(line.rstrip(".") for run in runs[:1] for line in data_cautions(run.entry)),
    ]
    return list(filter(None, lines))


def grave(finding: Finding) -> list[str]:
    """The cautions without which the verdict would mislead."""
    reservation = finding.reservation
    if finding.verdict == "indirect":
        reservation = f"it would be {finding.outcome}, but {reservation}"
    lines = [
        reservation,
        _constant(finding),
        _weak_control(finding),
        _other_cause(finding),
        _twins_gain(finding),
    ]
    return list(filter(None, lines))


def _constant(finding: Finding) -> str:
    deciding = finding.question.deciding
    arms = [choice.runs for choice in (deciding.ours, deciding.rival) if choice]
    return "nothing here beat a constant prediction" if arms and all(map(loses_to_constant, arms)) else ""


def _weak_control(finding: Finding) -> str:
    deciding = finding.question.deciding
    shortfall = finding.claim.printed.shortfall(deciding)
    if not (deciding.rival and shortfall > abs(finding.printed) / 2):
        return ""
    tuned = len({run.spec.lr for run in deciding.rival.candidates}) > 1
    text = f"our control is {amount(finding, shortfall).lstrip('+')} worse than the printed one"
    return text if tuned else f"{text}, and its learning rate was not tuned"


def _other_cause(finding: Finding) -> str:
    """Whether a gain is also had without curvature, or without hierarchy."""
    deciding = finding.question.deciding
    ours = deciding.ours
    if not (ours and deciding.rival and deciding.estimate.value > 0):
        return ""
    rival = deciding.rival.spec
    alike = select(finding.runs, backbone=ours.spec.backbone, layers=ours.spec.layers)
    if ours.spec.bias == "hdse" and rival.bias == "none":
        simpler = choose(select(alike, bias="spd", encoding=ours.spec.encoding))
        text = "shortest paths alone give"
    elif ours.spec.encoding in CATEGORIES and rival.encoding not in (*CATEGORIES, *FLAT):
        simpler = control(ours, alike, flat_twin(ours.spec.encoding))
        text = "its twin without curvature gives"
    else:
        return ""
    if not simpler.runs:
        return ""
    share = (
        direction(ours.runs[0].dataset) * (simpler.mean() - deciding.rival.mean()) / deciding.estimate.value
    )
    if share >= 1:
        return f"{text} at least as much"
    return f"{text} {share:.0%} of this gain" if share > 0.5 else ""


def _twins_gain(finding: Finding) -> str:
    twins = select(finding.question.deciding.difference.runs, encoding=FLAT, analysis=None)
    if twins and len(by(select(finding.runs, encoding=FLAT), "fusion_gain")) == 1:
        return "the twin's fusion gain was not tuned apart, and curvature also turns the encoding down"
    return ""


def _correction(finding: Finding) -> str:
    significant = finding.verdict == "inconclusive" and finding.question.p < ALPHA
    return f"p = {finding.question.p:.2g} before the correction for many claims" if significant else ""


def _unequal_choice(finding: Finding) -> str:
    deciding = finding.question.deciding
    if not (deciding.ours and deciding.rival):
        return ""
    ours = _candidates(deciding.ours)
    rival = _candidates(deciding.rival)
    return f"the best of {counted(ours, 'candidate')} against {rival}" if ours != rival else ""


def _candidates(choice: Choice) -> int:
    return len({run.settings for run in choice.candidates})


def _schedule(finding: Finding, scale: str) -> str:
    runs: list[Run] = finding.question.deciding.difference.runs
    epochs = sorted(distinct(run.spec.epochs for run in runs if run.spec.epochs))
    if scale == "paper" or not epochs or not finding.claim.datasets or finding.claim.effect.family == "cost":
        return ""
    if all(run.spec.epochs >= _papers_epochs(run, finding.claim.studies[0]) for run in runs):
        return ""
    return f"a shortened schedule of {counted(epochs[-1], 'epoch')}"


def _papers_epochs(run: Run, study: str) -> int:
    grid = Grid(Settings(scale="paper"), study, [])
    return next(grid.runs(run.dataset, run.spec.backbone)).spec.training.epochs
