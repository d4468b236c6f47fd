"""The trial's answer on each dataset."""

import math

from hype.report.labels import listed, metric_label
from hype.report.page.first_screen import Answer, Axis, Sentence, Strip
from hype.report.results import Results, group
from hype.report.selection import loses_to_constant
from hype.report.tables.trial import cautions
from hype.report.trial import Contest, Standings, standings

TABLE = "tables-trial"
LEADS = {
    "better": "Better than {}",
    "worse": "Worse than {}",
    "equivalent": "Equivalent to {}",
    "inconclusive": "Inconclusive against {}",
}


def trial_answers(results: Results) -> list[Answer]:
    return [
        Answer(outcome.dataset.title, _sentences(outcome), _strips(outcome)) for outcome in standings(results)
    ]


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
    finished = [arm.finished for arm in outcome.arms if arm.finished]
    if finished and all(map(loses_to_constant, finished)):
        lines.append(("Caution", "Nothing beat a constant prediction."))
    lines += [("Caution", line) for line in cautions([outcome])]
    return [Sentence(lead, text, TABLE) for lead, text in lines]


def _strips(outcome: Standings) -> list[Strip]:
    contests = outcome.against_baseline + outcome.against_twins
    axis = Axis.spanning(x for c in contests for x in (c.difference.estimate.value, *c.interval, c.margin))
    return [_strip(contest, outcome, axis) for contest in contests]


def _strip(contest: Contest, outcome: Standings, axis: Axis) -> Strip:
    value = contest.difference.estimate.value
    return Strip(
        label=f"{contest.arm.method} against {contest.rival.method}",
        anchor=TABLE,
        verdict=contest.verdict,
        numbers=outcome.unit.effect(value, *contest.interval) if contest.difference.runs else "missing",
        value=axis.place(value),
        interval=axis.span(*contest.interval),
        margin=axis.span(-contest.margin, contest.margin),
    )
