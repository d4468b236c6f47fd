"""Each empirical claim of the two papers, with its verdict."""

import math
from collections import Counter
from typing import Any

from hype.report.claims.catalogue import ADDED
from hype.report.claims.cautions import cautions
from hype.report.claims.verdicts import VERDICTS, Finding, judge
from hype.report.claims.wording import amount, estimate, natural
from hype.report.labels import counted
from hype.report.pairing import NEGLIGIBLE
from hype.report.results import Results, group
from hype.report.statistics import ALPHA
from hype.report.table import Block, Cell, Row, Table

RULE = (
    "Rule: runs are paired by seed. A two-sided t-test, widened by the test set's sampling error, gives p, "
    "and the Benjamini–Hochberg correction gives q, for cost bounds, for the theory and for the rest apart. "
    "A count needs no test. With "
    f"q < {ALPHA} a claim is contradicted if the effect lies on the wrong side; absent if the gain is under "
    f"{NEGLIGIBLE:.0%} of the control's distance from a perfect score, and under half the printed gain; "
    "smaller if it is under the printed gain; and otherwise supported if it lies on the claimed side. "
    "Indirect is such an outcome of a test that is not the paper's. Inconclusive is no evidence against a "
    "claim. A claim that needs several comparisons is supported only if all hold, and fails if one does "
    "(Bonferroni); the deciding one is shown. Intervals are uncorrected. Gains are positive where the "
    "first-named arm is better; pt is a percentage point."
)
MEASURED_COLUMNS = (
    "effect",
    "low",
    "high",
    "null",
    "p",
    "q",
    "seeds",
    "comparisons",
    "test_error",
    "caveats",
)
BOUNDS = {"null": "", "margin": " against the margin", "printed": " against the printed gain"}


def build(results: Results) -> Table:
    findings = judge(results)
    tested: list[Row] = []
    for heading, found in group((f for f in findings if f.questions), _heading).items():
        tested += [heading, *(_tested(finding, results.scale) for finding in found)]
    untested = group((f for f in findings if not f.questions), lambda f: (_heading(f), f.reason))
    blocks = [
        Block(
            ["Data", "Printed", "Ours [95% interval]", "Verdict", "Basis and cautions"],
            tested,
            "Tested",
            prose=(0.14, 0.1, 0.22, 0.13, 0.41),
        ),
        Block(
            ["Claim", "Data (printed effect)", "Verdict", "Reason"],
            [_untested(found, results.scale) for found in untested.values()],
            "Not run",
            prose=(0.35, 0.32, 0.1, 0.23),
            folded=True,
        ),
    ]
    counts = Counter(finding.verdict for finding in findings)
    caption = f"A verdict for each claim and dataset: {', '.join(f'{counts[v]} {v}' for v in VERDICTS)}."
    if results.scale != "paper":
        caption += (
            f" They hold for the {results.scale} scale, where some schedules are shortened; "
            "the papers' full settings may give others."
        )
    return Table("The papers' claims", caption, [block for block in blocks if block.rows], [RULE])


def _heading(finding: Finding) -> str:
    return f"{finding.claim.text} ({finding.paper}, {finding.claim.where})".replace(
        f", {ADDED}", f": {ADDED}"
    )


def _tested(finding: Finding, scale: str) -> Row:
    return [
        Cell(finding.title, [_data(finding, scale)], anchor=finding.anchor),
        Cell(quote, italic=True) if (quote := _quote(finding)) else Cell(),
        Cell(
            estimate(finding),
            runs=finding.question.deciding.difference.runs,
            measure=finding.question.deciding.reads or finding.claim.effect.reads,
        ),
        Cell(finding.verdict, bold=finding.verdict not in ("inconclusive", "indirect")),
        Cell("; ".join(_basis(finding)), cautions=cautions(finding, scale)),
    ]


def _basis(finding: Finding) -> list[str]:
    question = finding.question
    what = question.deciding.what
    if finding.comparisons > 1:
        what += f" (the weakest of {finding.comparisons})"
    if finding.claim.effect.family == "exact":
        return [what]
    if math.isnan(question.q):
        return [what, "a test needs two seeds"]
    q = "q < 0.001" if question.q < 0.001 else f"q = {question.q:.3f}"
    return [what, f"{counted(_seeds(finding), 'seed')}, {q}{BOUNDS[finding.bound]}"]


def _untested(findings: list[Finding], scale: str) -> Row:
    data = ", ".join(f"{f.title} ({quote})" if (quote := _quote(f)) else f.title for f in findings)
    first = findings[0]
    return [
        Cell(_heading(first), [_data(finding, scale) for finding in findings]),
        Cell(data),
        Cell("not run"),
        Cell(first.reason),
    ]


def _seeds(finding: Finding) -> int:
    return len({run.spec.seed for run in finding.question.deciding.difference.runs})


def _quote(finding: Finding) -> str:
    return amount(finding, finding.printed)


def _data(finding: Finding, scale: str) -> dict[str, Any]:
    claim = finding.claim
    return {
        "paper": finding.paper,
        "claim": claim.text,
        "where": claim.where,
        "dataset": finding.dataset,
        "verdict": finding.verdict,
        "outcome": finding.outcome,
        "family": claim.effect.family,
        "kind": claim.effect.kind,
        "printed_effect": natural(finding, finding.printed),
        **dict.fromkeys(MEASURED_COLUMNS),
        "basis": finding.reason,
        **(_measured(finding, scale) if finding.questions else {}),
    }


def _measured(finding: Finding, scale: str) -> dict[str, Any]:
    question = finding.question
    deciding = question.deciding
    numbers = deciding.estimate.value, *deciding.estimate.interval(), question.null
    fields = (
        *(natural(finding, number) for number in numbers),
        question.p,
        question.q,
        _seeds(finding),
        finding.comparisons,
        deciding.difference.test_error,
        "; ".join(cautions(finding, scale)),
    )
    return dict(zip(MEASURED_COLUMNS, fields, strict=True)) | {"basis": deciding.what}
