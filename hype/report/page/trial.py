"""The trial's answer on each dataset or, if there are many, for each method."""

import math

from hype.report.labels import listed, metric_label
from hype.report.page.first_screen import Answer, Axis, Sentence, Strip
from hype.report.results import group
from hype.report.selection import loses_to_constant
from hype.report.tables.trial import cautions
from hype.report.trial import Contest, Standings, matches

TABLE = "tables-trial"
FEW_DATASETS = 3
LEADS = {
    "better": "Better than {}",
    "worse": "Worse than {}",
    "equivalent": "Equivalent to {}",
    "inconclusive": "Inconclusive against {}",
}


def trial_answers(found: list[Standings]) -> list[Answer]:
    """Empty if the trial has an overview."""
    if len(found) > FEW_DATASETS:
        return []
    return [Answer(outcome.dataset.title, _sentences(outcome), _strips(outcome)) for outcome in found]


def trial_overview(found: list[Standings]) -> Answer | None:
    if len(found) <= FEW_DATASETS:
        return None
    lines = [(name, _tally(contests)) for name, contests in matches(found).items()]
    if hopeless := [outcome.dataset.title for outcome in found if _is_hopeless(outcome)]:
        lines.append(("Caution", f"Nothing beat a constant prediction on {listed(hopeless)}."))
    lines += [("Caution", line) for line in cautions(found)]
    return Answer(f"A trial on {len(found)} datasets", [Sentence(*line, TABLE) for line in lines], [])


def _tally(contests: dict[str, Contest]) -> str:
    ahead = [
        contest.difference.estimate.value > 0 for contest in contests.values() if contest.difference.runs
    ]
    verdicts = group(contests, lambda name: contests[name].verdict)
    parts = [
        f"{verdict} on {len(names) if verdict == 'inconclusive' else listed(names, 5)}"
        for verdict in LEADS
        if (names := verdicts.get(verdict))
    ]
    return f"{'; '.join(parts)}. Its mean is ahead on {sum(ahead)} of {len(ahead)}."


def _is_hopeless(outcome: Standings) -> bool:
    finished = [arm.finished for arm in outcome.arms if arm.finished]
    return bool(finished) and all(map(loses_to_constant, finished))


def _sentences(outcome: Standings) -> list[Sentence]:
    baseline = outcome.baseline
    score = "has no score yet" if math.isnan(baseline.mean()) else f"scores {outcome.unit(baseline.mean())}"
    lines = [("Baseline", f"{baseline.method} {score} in {metric_label(outcome.dataset)}.")]
    verdicts = group(outcome.against_baseline, lambda contest: contest.verdict)
    for verdict, lead in LEADS.items():
        if verdict in verdicts:
            lines.append(
                (lead.format(baseline.method), f"{listed(c.arm.method for c in verdicts[verdict])}.")
            )
    for contest in outcome.against_twins:
        lines.append((contest.isolated, f"{contest.arm.method} against its twin: {contest.verdict}."))
    if _is_hopeless(outcome):
        lines.append(("Caution", "Nothing beat a constant prediction."))
    lines += [("Caution", line) for line in cautions([outcome])]
    return [Sentence(lead, text, TABLE) for lead, text in lines]


def _strips(outcome: Standings) -> list[Strip]:
    contests = outcome.contests
    axis = Axis.spanning(x for c in contests for x in (c.difference.estimate.value, *c.interval, c.margin))
    return [_strip(contest, outcome, axis) for contest in contests]


def _strip(contest: Contest, outcome: Standings, axis: Axis) -> Strip:
    value = contest.difference.estimate.value
    return Strip(
        label=contest.name,
        anchor=TABLE,
        verdict=contest.verdict,
        numbers=outcome.unit.effect(value, *contest.interval) if contest.difference.runs else "missing",
        value=axis.place(value),
        interval=axis.span(*contest.interval),
        margin=axis.span(-contest.margin, contest.margin),
    )
