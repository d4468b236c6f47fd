"""A fair trial: each method gets as many candidates on the same splits, and is confirmed on fresh seeds."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from hype.errors import HypeError, unknown
from hype.parts.backbones import Backbone
from hype.parts.biases import Bias
from hype.parts.catalogue import Catalogue
from hype.parts.categories import CATEGORIES
from hype.parts.encodings import Encoding, Hyperbolic
from hype.spec.dataset import Dataset
from hype.studies.grid import Grid, StudyPlan, StudyRun

TRIAL = "trial"
SEEDS = 2  # that confirm a choice, on each split
MANY_GRAPHS = ("gin", "trees", "gt+rw", "gt+5", "gps+hdse")
ONE_GRAPH = ("gcn", "mlp", "trees", "gcn+rw", "gcn+7")
MAX_REDRAWS = 300  # invalid or repeated candidates in a row, after which a space counts as used up


class MethodName(NamedTuple):
    backbone: str
    encoding: str = "none"
    bias: str = "none"

    def __str__(self) -> str:
        return "+".join(word for word in self if word != "none")


@dataclass(frozen=True)
class Contender:
    """One method on one dataset."""

    dataset: Dataset
    method: str
    candidates: list[StudyRun]  # on split 0, with the seed of tuning
    tuned: list[str]  # the keys in which they may differ


@dataclass(frozen=True)
class TrialPlan(StudyPlan):
    """Its `runs` are each contender's first candidate. What is confirmed is known only after tuning."""

    contenders: list[Contender]
    baseline: str
    twins: dict[str, str]
    splits: int
    seeds: int


def plan_trial(grid: Grid, group_size: int) -> TrialPlan:
    asked = grid.settings.trial
    catalogue = grid.catalogue
    named = [parse_method(text, catalogue) for text in asked.methods or _usual_methods(grid)]
    baseline = parse_method(asked.baseline, catalogue) if asked.baseline else named[0]
    methods = list(dict.fromkeys([baseline, *named]))
    twins = {method: twin for method in methods if (twin := _twin(method, catalogue))}
    methods = list(dict.fromkeys([*methods, *twins.values()]))
    if len(methods) < 2:
        raise HypeError("trial.methods: a trial needs a method beside its baseline.")
    contenders = [
        _contender(grid, dataset, method, asked.candidates)
        for dataset in grid.datasets
        for method in methods
        if asked.methods or method == baseline or _fits(method, dataset, catalogue)
    ]
    return TrialPlan(
        kind="runs",
        runs=[contender.candidates[0] for contender in contenders],
        group_size=group_size,
        contenders=contenders,
        baseline=str(baseline),
        twins={str(method): str(twin) for method, twin in twins.items()},
        splits=asked.splits,
        seeds=grid.settings.seeds or SEEDS,
    )


def parse_method(text: str, catalogue: Catalogue) -> MethodName:
    """`backbone[+encoding][+bias]`."""
    backbone, *words = (word.strip() for word in text.split("+"))
    encodings = catalogue.options(Encoding)
    biases = catalogue.options(Bias)
    try:
        if backbone not in catalogue.options(Backbone):
            raise unknown("backbone", backbone, catalogue.options(Backbone))
        chosen: dict[str, str] = {}
        for word in filter(lambda word: word != "none", words):
            if word not in encodings and word not in biases:
                raise unknown("encoding or bias", word, [*encodings, *biases])
            role = "bias" if word in biases else "encoding"
            if role in chosen:
                raise HypeError(f"A method has one {role}. Write backbone[+encoding][+bias].")
            chosen[role] = word
    except HypeError as error:
        raise HypeError(f"trial: in the method {text!r}: {error}") from None
    return MethodName(backbone, **chosen)


def _usual_methods(grid: Grid) -> list[str]:
    networks = [dataset.family == "network" for dataset in grid.datasets]
    carrier = "gcn" if all(networks) else "gt"
    return [
        *(ONE_GRAPH if all(networks) else MANY_GRAPHS),
        *(ONE_GRAPH[:1] if any(networks) else ()),
        *grid.catalogue.added(Backbone),
        *(f"{carrier}+{encoding}" for encoding in grid.catalogue.added(Encoding)),
    ]


def _fits(method: MethodName, dataset: Dataset, catalogue: Catalogue) -> bool:
    """Whether a method that the user did not name is tried on a dataset."""
    if dataset.family == "network":
        return catalogue.options(Backbone)[method.backbone].attends != "pairs"
    return method.backbone != "gcn" and (dataset.task.kind != "tokens" or method.backbone != "trees")


def _twin(method: MethodName, catalogue: Catalogue) -> MethodName | None:
    """The method without its curvature or, if it has none, without its bias."""
    encoding = catalogue.options(Encoding)[method.encoding]
    if not issubclass(encoding, Hyperbolic):
        return None if method.bias == "none" else method._replace(bias="none")
    network = CATEGORIES[encoding.fixed["category"]].network
    return method._replace(encoding=f"flat-{encoding.initial.name}-{network}")


def _contender(grid: Grid, dataset: Dataset, method: MethodName, count: int) -> Contender:
    """The presets are the first candidate. The user's overrides fix a key, or give the values to try."""
    first = next(grid.runs(dataset, *method, seeds=[0]))
    space = {key: values for part in first.spec.members() for key, values in part.space.items()}
    for rule in first.overrides:
        space |= rule.values
    space = {key: values for key, values in space.items() if len(values) > 1 and key in first.open_keys}
    candidates = {first.spec.id: first}
    redraws = 0
    for values in _draws(space):
        if len(candidates) == count:
            break
        try:
            run = next(grid.runs(dataset, *method, seeds=[0], **values))
        except HypeError:
            run = first
        redraws = redraws + 1 if run.spec.id in candidates else 0
        if redraws > MAX_REDRAWS:
            raise HypeError(
                f"trial.candidates: {method} has only {len(candidates)} different candidates on "
                f"{dataset.name}, and every method must have {count}. Ask for fewer, or override fewer keys."
            )
        candidates.setdefault(run.spec.id, run)
    return Contender(dataset, str(method), list(candidates.values()), sorted(space))


def _draws(space: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """Each key goes through all its values, in a new order each time round.

    A key's order depends on nothing else. So methods that share a key try the same values, and asking for
    more candidates keeps the earlier ones.
    """

    def values_of(key: str) -> Iterator[Any]:
        random = Random(key)
        while True:
            yield from sorted(space[key], key=lambda _: random.random())

    streams = {key: values_of(key) for key in space}
    while True:
        yield {key: next(stream) for key, stream in streams.items()}
