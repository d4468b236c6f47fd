"""What a study is given: its datasets and axes, and a way to turn a choice of them into runs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from hype.errors import HypeError, unknown
from hype.parts.analyses import Analysis
from hype.parts.backbones import Backbone
from hype.parts.categories import CATEGORIES
from hype.parts.encodings import Encoding
from hype.parts.run import RunSpec
from hype.records.manifest import Kind
from hype.spec.dataset import Dataset
from hype.spec.rules import Rule
from hype.spec.scales import Narrowing, StudyGrid, preset_rules, scale, winning_categories
from hype.spec.settings import Settings

_WHOLE = Narrowing()


@dataclass(frozen=True)
class StudyRun:
    spec: RunSpec
    dataset: Dataset
    overrides: tuple[Rule, ...]  # the user's that select it
    open_keys: frozenset[str]  # the keys that it reads, less those that its study sets


@dataclass(frozen=True)
class StudyAnalysis:
    spec: Analysis
    dataset: Dataset


Member = StudyRun | StudyAnalysis


@dataclass(frozen=True)
class Study:
    """It has runs, or else analyses and the kind of that name."""

    runs: Callable[["Grid"], Iterable[StudyRun]] = lambda grid: ()
    fits: Callable[[Dataset], bool] | None = None  # None for a study that makes its own datasets
    kind: Kind = "runs"
    reads: tuple[str, ...] = ()  # which of the settings pe_layers, depths and category
    analyses: Callable[["Grid"], Iterable[StudyAnalysis]] = lambda grid: ()


@dataclass(frozen=True)
class StudyPlan:
    kind: Kind
    runs: list[StudyRun]
    group_size: int
    analyses: list[StudyAnalysis] = field(default_factory=list, kw_only=True)

    @property
    def members(self) -> list[Member]:
        return [*self.runs, *self.analyses]

    @property
    def overrides(self) -> list[Rule]:
        return list(dict.fromkeys(rule for run in self.runs for rule in run.overrides))


def many_graphs(dataset: Dataset) -> bool:
    return dataset.family != "network"


def category_of(dataset: Dataset, settings: Settings) -> str:
    """The one category that follow-up studies use. It is a setting, so the jobs are known in advance."""
    usual = winning_categories().get(dataset.name, "1")
    chosen = [name for name in settings.encodings or () if name in CATEGORIES]
    return settings.category.get(dataset.name, usual if usual in chosen or not chosen else chosen[0])


class Grid:
    def __init__(self, settings: Settings, study: str, datasets: list[Dataset]) -> None:
        self.settings = settings
        self.catalogue = settings.catalogue
        self.study = study
        self.datasets = datasets
        self.preset = scale(settings.scale).studies.get(study, StudyGrid())
        self.axes = self.preset.axes
        self.seeds = settings.seeds or self.preset.seeds or scale(settings.scale).seeds

    def encodings(self, dataset: Dataset) -> list[str]:
        usual = self._narrowing(dataset).encodings or self.preset.encodings
        return self.settings.encodings or [*usual, *self.catalogue.added(Encoding)]

    def _narrowing(self, dataset: Dataset) -> Narrowing:
        return self.preset.narrowed.get(dataset.name, _WHOLE)

    def backbones(self, attends: bool, with_plugins: bool = False) -> list[str]:
        """Those that the settings name; else the scale's and, if asked for, the plugins'."""
        added = self.catalogue.added(Backbone) if with_plugins else []
        parts = self.catalogue.options(Backbone)
        names = self.settings.backbones or [*self.preset.backbones, *added]
        return [name for name in names if bool(parts[name].attends) == attends]

    def category(self, dataset: Dataset) -> str:
        return category_of(dataset, self.settings)

    def runs(
        self,
        dataset: Dataset,
        backbone: str = "gt",
        encoding: str = "none",
        bias: str = "none",
        seeds: Iterable[int] | None = None,
        split: int = 0,
        **fixed: Any,
    ) -> Iterator[StudyRun]:
        """For each point of a sweep and each seed: the presets, then the overrides, then `fixed`."""
        if dataset.family == "pairs":
            raise HypeError(f"{dataset.title} has no task to train on. It is for the study expressivity.")
        identity = {"dataset": dataset.name, "backbone": backbone, "encoding": encoding, "bias": bias}
        traits = identity | self._traits(dataset, encoding)
        overrides = tuple(rule for rule in self.settings.rules if rule.selects(traits))
        choices: dict[str, list[Any]] = {}
        for rule in *(rule for rule in preset_rules(self.settings.scale) if rule.selects(traits)), *overrides:
            choices |= rule.values
        choices |= {key: [value] for key, value in fixed.items()}
        idle = idle_on(dataset)
        choices = {key: values for key, values in choices.items() if key not in idle}
        count = self.settings.seeds or self._narrowing(dataset).seeds or self.seeds
        first, *others = range(count) if seeds is None else seeds
        for point in product(*choices.values()):
            values = dict(zip(choices, point, strict=True)) | identity
            spec = self._spec(values | {"seed": first, "split": split})
            open_keys = frozenset(spec.settings().keys() - fixed.keys() - idle)
            for seeded in spec, *map(spec.with_seed, others):
                yield StudyRun(seeded, dataset, overrides, open_keys)

    def _traits(self, dataset: Dataset, encoding: str) -> dict[str, str]:
        """What the presets select by, beside a run's names."""
        encodings = self.catalogue.options(Encoding)
        if encoding not in encodings:
            raise unknown("encoding", encoding, encodings)
        initial = encodings[encoding].initial
        return {
            "study": self.study,
            "initial": initial.name if initial else "none",
            "origin": dataset.origin,
            "family": dataset.family,
            "molecules": str(dataset.molecules),
            "task": dataset.task.kind,
        }

    def _spec(self, values: Mapping[str, Any]) -> RunSpec:
        try:
            return self.catalogue.spec(values)
        except HypeError as error:
            raise HypeError(f"{error} (For {values['backbone']} on {values['dataset']}.)") from None


def idle_on(dataset: Dataset) -> set[str]:
    """The keys that mean nothing on a dataset."""
    idle = {"readout"} if dataset.task.level == "node" else set()
    return idle | {"batch_size", "accumulate"} if dataset.family in ("network", "synthetic") else idle
