"""The trial: any methods against a baseline, after equal tuning."""

from typing import Any

from hype.report.labels import Unit, metric_label, settings_text
from hype.report.pairing import LEFT_OUT, NEGLIGIBLE
from hype.report.results import Results, distinct, group
from hype.report.selection import std, values
from hype.report.table import Block, Cell, Row, Table
from hype.report.trial import Arm, Contest, Standings, design_of, standings

FEW_SPLITS = 5
CONTEST_COLUMNS = ("effect", "low", "high", "verdict", "against", "margin", "p", "test_error")
RULE = (
    "Runs are paired by split and seed. Intervals hold the chance of training, the test set's sampling error "
    "and the overlap of splits. On each dataset those against the baseline cover jointly with 95% "
    "(Bonferroni), and so do those against the twins. A method is equivalent if its interval lies within "
    "the margin; otherwise better or worse if the interval excludes 0; otherwise the trial is inconclusive, "
    "which does not say that the methods are alike."
)


def build(results: Results) -> Table:
    design = design_of(results)
    found = standings(results)
    caption = (
        "Test scores on fresh seeds, of the candidate that validation chose inside each split: mean ± sample "
        f"standard deviation over splits and seeds. The effect is the gain over {design.baseline}, or over "
        "the twin, which lacks only the curvature or the bias: positive is better, whichever way the metric "
        "points."
    )
    if design.margin is None:
        caption += f" The margin is {NEGLIGIBLE:.0%} of the rival's distance from a perfect score."
    blocks = [*map(_scores, found), *filter(None, map(_choices, found))]
    return Table("Trial", caption, blocks, [RULE, *cautions(found)])


def _scores(outcome: Standings) -> Block:
    shown = outcome.unit
    twins = {contest.arm.method: contest for contest in outcome.against_twins}
    baseline = _arm_cells(outcome.baseline, shown, _data(outcome, outcome.baseline, None, twins))
    rows: list[Row] = [[*baseline, Cell(), Cell(), Cell("baseline")]]
    for contest in outcome.against_baseline:
        data = _data(outcome, contest.arm, contest, twins)
        rows.append([*_arm_cells(contest.arm, shown, data), *_contest_cells(contest, shown)])
    for method, contest in twins.items():
        rows.append(f"{contest.isolated}: against {contest.rival.method}")
        rows.append([Cell(method), Cell(""), Cell(""), *_contest_cells(contest, shown)])
    header = ["Method", "Candidates", metric_label(outcome.dataset), "Effect [interval]", "Margin", "Verdict"]
    return Block(header, rows, outcome.dataset.title)


def _arm_cells(arm: Arm, shown: Unit, data: dict[str, Any]) -> list[Cell]:
    score = shown.spread(data["mean"], data["std"]) if arm.finished else "missing"
    if arm.finished and arm.missing:
        score += f" ({arm.missing} missing)"
    return [Cell(arm.method, [data]), Cell(str(data["candidates"])), Cell(score, runs=arm.finished)]


def _contest_cells(contest: Contest, shown: Unit) -> list[Cell]:
    if not contest.difference.runs:
        return [Cell("missing"), Cell(), Cell(contest.verdict)]
    return [
        Cell(
            shown.effect(contest.difference.estimate.value, *contest.interval), runs=contest.difference.runs
        ),
        Cell(shown(contest.margin)),
        Cell(contest.verdict, bold=contest.verdict != "inconclusive"),
    ]


def _data(outcome: Standings, arm: Arm, contest: Contest | None, twins: dict[str, Contest]) -> dict[str, Any]:
    return {
        "dataset": outcome.dataset.name,
        "method": arm.method,
        "candidates": max((entrant.candidates for entrant in arm.entrants), default=0),
        "metric": outcome.dataset.task.metric,
        "mean": arm.mean(),
        "std": std(values(arm.finished)),
        **_contest_data(contest),
        **{f"twin_{name}": value for name, value in _contest_data(twins.get(arm.method)).items()},
        "valid": arm.mean("valid"),
        "splits": len({run.spec.split for run in arm.finished}),
        "seeds": len({run.spec.seed for run in arm.finished}),
        "chosen": "; ".join(f"split {e.split}: {settings_text(e.chosen)}" for e in arm.entrants if e.chosen),
        "missing": arm.missing,
    }


def _contest_data(contest: Contest | None) -> dict[str, Any]:
    if not contest:
        return dict.fromkeys(CONTEST_COLUMNS)
    fields = (
        contest.difference.estimate.value,
        *contest.interval,
        contest.verdict,
        contest.rival.method,
        contest.margin,
        contest.p,
        contest.difference.test_error,
    )
    return dict(zip(CONTEST_COLUMNS, fields, strict=True))


def _choices(outcome: Standings) -> Block | None:
    rows: list[Row] = [
        [Cell(arm.method), Cell(", ".join(str(entrant.split) for entrant in entrants)), Cell(settings)]
        for arm in outcome.arms
        for settings, entrants in group(arm.entrants, lambda entrant: settings_text(entrant.chosen)).items()
        if settings
    ]
    title = f"{outcome.dataset.title}: chosen on validation"
    return Block(["Method", "Splits", "Settings"], rows, title, prose=(0.25, 0.15, 0.6)) if rows else None


def cautions(found: list[Standings]) -> list[str]:
    lines = []
    for outcome in found:
        title = outcome.dataset.title
        contests = outcome.contests
        splits = len(outcome.baseline.entrants)
        if splits == 1:
            lines.append(f"{title} has one split, so its verdicts hold for that training set.")
        if 1 < splits < FEW_SPLITS and any(contest.verdict == "inconclusive" for contest in contests):
            lines.append(f"{splits} splits find only large effects. Raise trial.splits for more precision.")
        if any(contest.difference.test_error == LEFT_OUT for contest in contests):
            lines.append(f"On {title}, some runs lack the scores that measure the test set's error.")
        if any(contest.partial for contest in contests):
            lines.append("A comparison with unfinished runs uses the finished pairs, and is inconclusive.")
    return distinct(lines)
