"""Each empirical claim of the two papers, with its verdict."""

import math
from collections import Counter
from typing import Any

from hype.report.claims.catalogue import ADDED
from hype.report.claims.verdicts import VERDICTS, Finding, judge
from hype.report.labels import Unit, counted
from hype.report.printed import in_percent
from hype.report.results import Results, group
from hype.report.statistics import ALPHA, Estimate
from hype.report.table import Block, Cell, Row, Table

RULE = (
    "Rule: a two-sided t-test over seeds (Welch's for two arms) gives p, and the Benjamini–Hochberg "
    f"correction over all tested rows gives q. With q < {ALPHA} a claim is supported or contradicted, by the "
    "side on which the effect lies; otherwise it is inconclusive, which is no evidence against it. A claim "
    "that needs several comparisons is supported only if all hold, and contradicted if one fails "
    "(Bonferroni); the deciding one is shown. Intervals are uncorrected. Gains are positive where the "
    "first-named arm is better; pt is a percentage point."
)


def build(results: Results) -> Table:
    findings = judge(results)
    tested: list[Row] = []
    for heading, found in group((f for f in findings if f.deciding), _heading).items():
        tested += [heading, *map(_tested, found)]
    untested = group((f for f in findings if not f.deciding), lambda f: (_heading(f), f.reason))
    blocks = [
        Block(
            ["Data", "Printed", "Ours [95% interval]", "Verdict", "Basis"],
            tested,
            "Tested",
            prose=(0.18, 0.1, 0.26, 0.14, 0.32),
        ),
        Block(
            ["Claim", "Data (printed effect)", "Verdict", "Reason"],
            [_untested(found) for found in untested.values()],
            "Not run",
            prose=(0.35, 0.32, 0.1, 0.23),
        ),
    ]
    counts = Counter(finding.verdict for finding in findings)
    caption = f"A verdict for each claim and dataset: {', '.join(f'{counts[v]} {v}' for v in VERDICTS)}."
    if results.scale != "paper":
        caption += (
            f" They hold for the {results.scale} scale, whose schedules are shortened; "
            "the papers' full settings may give others."
        )
    return Table("The papers' claims", caption, [block for block in blocks if block.rows], [RULE])


def _heading(finding: Finding) -> str:
    return f"{finding.claim.text} ({finding.paper}, {finding.claim.where})".replace(
        f", {ADDED}", f": {ADDED}"
    )


def _tested(finding: Finding) -> Row:
    assert finding.deciding
    found, runs = finding.deciding.estimate, finding.deciding.runs
    ours = _text(finding, found.value)
    basis = finding.deciding.what + f" (the weakest of {finding.comparisons})" * (finding.comparisons > 1)
    if math.isnan(finding.q):
        basis += "; a test needs two seeds"
    else:
        ours += f" [{_text(finding, found.low, False)}, {_text(finding, found.high, False)}]"
        q = "q < 0.001" if finding.q < 0.001 else f"q = {finding.q:.3f}"
        basis += f"; {counted(_seeds(finding), 'seed')}, {q}"
    return [
        Cell(finding.title, [_data(finding)]),
        Cell(quote, italic=True) if (quote := _quote(finding)) else Cell(),
        Cell(ours, runs=runs),
        Cell(finding.verdict, bold=finding.verdict != "inconclusive"),
        Cell(basis),
    ]


def _untested(findings: list[Finding]) -> Row:
    data = ", ".join(f"{f.title} ({quote})" if (quote := _quote(f)) else f.title for f in findings)
    first = findings[0]
    return [
        Cell(_heading(first), list(map(_data, findings))),
        Cell(data),
        Cell("not run"),
        Cell(first.reason),
    ]


def _seeds(finding: Finding) -> int:
    arms = group(finding.deciding.runs if finding.deciding else [], lambda run: run.settings)
    return min(map(len, arms.values()), default=0)


def _quote(finding: Finding) -> str:
    value = finding.claim.printed(finding.dataset)
    return "" if value is None else _text(finding, value)


def _text(finding: Finding, value: float, with_unit: bool = True) -> str:
    kind = finding.claim.effect.kind
    if kind == "ratio":
        return f"{_natural(finding, value):.2f}" + "×" * with_unit
    if kind == "number":
        return Unit(1, 3)(value)
    if in_percent(finding.dataset) or not finding.claim.datasets:
        return Unit(100, 2)(value, "+") + " pt" * with_unit
    return Unit()(value, "+")


def _natural(finding: Finding, value: float) -> float:
    return math.exp(value) if finding.claim.effect.kind == "ratio" else value


def _data(finding: Finding) -> dict[str, Any]:
    found = finding.deciding.estimate if finding.deciding else Estimate(math.nan, math.nan)
    quote = finding.claim.printed(finding.dataset)
    numbers = {
        "printed_effect": math.nan if quote is None else quote,
        "effect": found.value,
        "low": found.low,
        "high": found.high,
        "null": found.null,
    }
    return {
        "paper": finding.paper,
        "claim": finding.claim.text,
        "where": finding.claim.where,
        "dataset": finding.dataset,
        "verdict": finding.verdict,
        "kind": finding.claim.effect.kind,
        **{name: _natural(finding, value) for name, value in numbers.items()},
        "p": finding.p,
        "q": finding.q,
        "seeds": _seeds(finding),
        "comparisons": finding.comparisons,
        "basis": finding.deciding.what if finding.deciding else finding.reason,
    }
