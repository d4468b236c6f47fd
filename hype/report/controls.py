"""A category's own controls, each of which differs from it in one thing."""

from hype.parts.categories import CATEGORIES, flat_twin
from hype.report.labels import encoding_label, families
from hype.report.results import Run, by, select
from hype.report.selection import Choice, choose

HYPE = "HyPE"
TWIN = "Flat (c = 0)"
# A control has the same input and network, and tunes the rest itself.
MATCHED = ("pe_dim", "pe_layers", "unit_positions")


def linear_control(category: str) -> str:
    """The same initial encoding, without the encoder."""
    return CATEGORIES[category].initial


def control(ours: Choice, runs: list[Run], encoding: str) -> Choice:
    """The best runs with `encoding` among those most like `ours`."""
    candidates = select(runs, encoding=encoding)
    for name in MATCHED:
        candidates = select(candidates, **{name: getattr(ours.spec, name)}) or candidates
    return choose(candidates)


def with_twins(runs: list[Run]) -> list[Run]:
    """The runs of the categories whose flat twin is among `runs` too."""
    trained = by(runs, "encoding")
    return select(runs, encoding=[name for name in CATEGORIES if flat_twin(name) in trained])


def arms(runs: list[Run]) -> dict[str, Choice]:
    """Each method's choice, on one dataset and backbone. Flat is the twin of HyPE's choice, and no other."""
    choices = {method: choose(found) for method, found in families(runs).items()}
    if (ours := choices.get(HYPE)) and ours.runs:
        category = ours.spec.encoding
        linear = linear_control(category)
        for method, encoding in (TWIN, flat_twin(category)), (encoding_label(linear), linear):
            if method in choices:
                choices[method] = control(ours, runs, encoding)
    return choices
