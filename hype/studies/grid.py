"""What a study is given: its datasets and axes, and a way to turn a choice of them into runs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from hype.errors import HypeError, unknown
from hype.records.manifest import Kind
from hype.spec.arms import CATEGORIES, Arm
from hype.spec.backbones import BACKBONES
from hype.spec.dataset import Dataset
from hype.spec.rules import Rule
from hype.spec.run import RunSpec
from hype.spec.scales import StudyGrid, preset_rules, scale, winning_categories
from hype.spec.settings import Settings


@dataclass(frozen=True)
class Run:
    spec: RunSpec
    arm: Arm
    dataset: Dataset


@dataclass(frozen=True)
class Study:
    runs: Callable[["Grid"], Iterable[Run]]
    fits: Callable[[Dataset], bool] | None = None  # None for a study that makes its own datasets
    kind: Kind = "runs"


def many_graphs(dataset: Dataset) -> bool:
    return dataset.family != "network"


def category_of(dataset: Dataset, settings: Settings) -> str:
    """The one category that follow-up studies use. It is a setting, so the jobs are known in advance."""
    usual = winning_categories().get(dataset.name, "1")
    chosen = [name for name in settings.encodings or () if name in CATEGORIES]
    return settings.category.get(dataset.name, usual if usual in chosen or not chosen else chosen[0])


class Grid:
    def __init__(self, settings: Settings, study: str, datasets: list[Dataset]) -> None:
        self.settings, self.study, self.datasets = settings, study, datasets
        self.preset = scale(settings.scale).studies.get(study, StudyGrid())
        self.axes = self.preset.axes
        self.seeds = settings.seeds or self.preset.seeds or scale(settings.scale).seeds
        self.effects: dict[Rule, set[str]] = {}  # the overrides that select a run here, and the keys it reads

    @property
    def encodings(self) -> list[str]:
        plugins = [name for name, arm in self.settings.arms.items() if arm.plugin]
        return self.settings.encodings or [*self.preset.encodings, *plugins]

    def backbones(self, attends: bool) -> list[str]:
        return [
            name
            for name in self.settings.backbones or self.preset.backbones
            if BACKBONES[name].attends == attends
        ]

    def category(self, dataset: Dataset) -> str:
        return category_of(dataset, self.settings)

    def runs(
        self, dataset: Dataset, backbone: str = "gt", encoding: str = "none", bias: str = "none",
        seeds: Iterable[int] | None = None, **fixed: Any,
    ) -> Iterator[Run]:  # fmt: skip
        """For each seed and each point of a sweep: the presets, then the overrides, then `fixed`."""
        if encoding not in self.settings.arms:
            raise unknown("encoding", encoding, self.settings.arms)
        arm = self.settings.arms[encoding]
        identity = {"dataset": dataset.name, "backbone": backbone, "encoding": encoding, "bias": bias}
        traits = identity | {"study": self.study, "initial": str(arm.initial), "origin": dataset.origin}
        traits |= {"family": dataset.family, "molecules": str(dataset.molecules), "task": dataset.task.kind}
        overrides = [rule for rule in self.settings.rules if rule.selects(traits)]
        choices: dict[str, list[Any]] = {}
        for rule in [rule for rule in preset_rules(self.settings.scale) if rule.selects(traits)] + overrides:
            choices |= rule.values
        choices |= {key: [value] for key, value in fixed.items()}
        if dataset.task.level == "node":
            choices.pop("readout", None)
        if dataset.family in ("network", "synthetic"):
            choices = {
                key: values for key, values in choices.items() if key not in ("batch_size", "accumulate")
            }
        for point in product(*choices.values()):
            values = dict(zip(choices, point, strict=True)) | identity
            if values.get("curvature") == "learnable":
                values |= {"curvature": 1.0, "learn_curvature": True}
            for seed in range(self.seeds) if seeds is None else seeds:
                try:
                    spec = RunSpec.parse(values | {"seed": seed})
                except HypeError as error:
                    raise HypeError(f"{error} (For {backbone} on {dataset.name}.)") from None
                for rule in overrides:
                    self.effects.setdefault(rule, set()).update(choices.keys() - spec.unread() - fixed.keys())
                yield Run(spec, arm, dataset)
