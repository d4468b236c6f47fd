"""Each paper's answer. It only counts and quotes the verdicts, so it says no more than they do."""

import math
from collections import Counter

from hype.report.claims.catalogue import ADDED
from hype.report.claims.cautions import grave
from hype.report.claims.effects import Effect
from hype.report.claims.verdicts import VERDICTS, Finding, judge
from hype.report.claims.wording import amount, estimate
from hype.report.labels import counted, listed
from hype.report.page.first_screen import Answer, Axis, Sentence, Strip
from hype.report.results import Results, distinct, group

CLAIMS = "tables-claims"
FAILED = ("contradicted", "absent", "smaller")
PREDICATES = {"smaller": "shows a smaller gain than printed", "absent": "shows no gain that matters"}
MOST_STRIPS = 5  # for a paper


def paper_answers(results: Results) -> list[Answer]:
    papers = group(judge(results), lambda finding: finding.paper)
    return [
        Answer(paper, _sentences(found), list(map(_strip, _main(found)))) for paper, found in papers.items()
    ]


def _sentences(findings: list[Finding]) -> list[Sentence]:
    own = [finding for finding in findings if finding.claim.where != ADDED]
    added = [finding for finding in findings if finding.claim.where == ADDED and finding.questions]
    sentences = []
    if any(finding.questions for finding in own):
        sentences += [_reproduced(_with(own, "supported")), _failed(_with(own, *FAILED))]
    if undecided := _with(own, "inconclusive", "indirect"):
        sentences.append(_undecided(undecided))
    if added:
        sentences.append(_controls(added))
    if absent := _with(own, "not run"):
        sentences.append(_not_run(absent, own))
    return sentences


def _with(findings: list[Finding], *verdicts: str) -> list[Finding]:
    return [finding for finding in findings if finding.verdict in verdicts]


def _reproduced(findings: list[Finding]) -> Sentence:
    scores = [finding for finding in findings if finding.claim.effect.family == "accuracy"]
    parts = [_quoted(scores[0]) + _more(scores)] if scores else ["no claim about scores"]
    families = Counter(finding.claim.effect.family for finding in findings)
    for family, count in families.items():
        if family != "accuracy":
            parts.append(
                f"{counted(count, 'bound')} on cost" if family == "cost" else counted(count, f"{family} test")
            )
    text = "; ".join(parts) if findings else "nothing so far"
    return Sentence("Reproduced", f"{text}.", (scores or findings)[0].anchor if findings else CLAIMS)


def _failed(findings: list[Finding]) -> Sentence:
    if not findings:
        return Sentence("Not reproduced", "no claim was shown to fail.", CLAIMS)
    first = _gravest(findings)
    return Sentence("Not reproduced", _with_example(findings, _quoted(first, judged=True)), first.anchor)


def _undecided(findings: list[Finding]) -> Sentence:
    first = findings[0]
    text = (
        f"{_tally(findings)}, such as {_named(first)}" if len(findings) > 1 else _quoted(first, judged=True)
    )
    return Sentence("Undecided", f"{text}.", first.anchor)


def _controls(findings: list[Finding]) -> Sentence:
    """Of the questions that the paper does not ask."""
    settled = _with(findings, *FAILED, "supported")
    first = _gravest(settled) if settled else findings[0]
    example = _quoted(first, judged=True) if settled else f"{_named(first)} stays open"
    return Sentence("Our added controls", _with_example(findings, example), first.anchor)


def _not_run(absent: list[Finding], own: list[Finding]) -> Sentence:
    tested = {finding.dataset for finding in own if finding.questions}
    untouched = distinct(f.title for f in absent if f.claim.datasets and f.dataset not in tested)
    text = f"{len(absent)} of {counted(len(own), 'test')}"
    if not any(finding.runs for finding in own if finding.claim.datasets):
        text += ". Its benchmarks were not run, and other data gives no verdict on them"
    elif untouched:
        text += f"; no verdict on {listed(untouched, 2)}"
    return Sentence("Not run", f"{text}.", f"{CLAIMS}-not-run")


def _gravest(findings: list[Finding]) -> Finding:
    return min(findings, key=lambda finding: (*FAILED, "supported").index(finding.verdict))


def _with_example(findings: list[Finding], example: str) -> str:
    return f"{_tally(findings)}. {example}." if len(findings) > 1 else f"{example}."


def _tally(findings: list[Finding]) -> str:
    counts = Counter(finding.verdict for finding in findings)
    return listed(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def _named(finding: Finding) -> str:
    return f"“{finding.claim.text}” on {finding.title}"


def _quoted(finding: Finding, judged: bool = False) -> str:
    verdict = f" {PREDICATES.get(finding.verdict, f'is {finding.verdict}')}" if judged else ""
    cautions = grave(finding) if finding.verdict != "inconclusive" else []
    return _named(finding) + verdict + (f" (but {'; '.join(cautions)})" if cautions else "")


def _more(findings: list[Finding]) -> str:
    return f", and {counted(len(findings) - 1, 'more test')} of scores" if len(findings) > 1 else ""


def _main(findings: list[Finding]) -> list[Finding]:
    """Each claim's first tested dataset, whatever its verdict. Where the paper prints gains, only those."""
    gains = [finding for finding in findings if finding.questions and _is_gain(finding.claim.effect)]
    printed = [finding for finding in gains if not math.isnan(finding.printed)]
    return [found[0] for found in group(printed or gains, lambda f: f.claim.text).values()][:MOST_STRIPS]


def _is_gain(effect: Effect) -> bool:
    """So that the claimed side is the right one in every strip."""
    return effect.kind == "gain" and not effect.below


def _strip(finding: Finding) -> Strip:
    deciding = finding.question.deciding
    interval = deciding.estimate.interval()
    axis = Axis.spanning([deciding.estimate.value, *interval, finding.printed])
    depth = f", depth {deciding.ours.spec.layers}" if deciding.ours and "at depth" in deciding.what else ""
    printed = amount(finding, finding.printed)
    return Strip(
        label=f"{finding.claim.text} ({finding.title}{depth})",
        anchor=finding.anchor,
        verdict=finding.verdict,
        numbers=estimate(finding) + (f"; printed {printed}" if printed else ""),
        value=axis.place(deciding.estimate.value),
        interval=axis.span(*interval),
        printed=axis.place(finding.printed),
        cautions=grave(finding),
    )
