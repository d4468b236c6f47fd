"""The studies by name, and the runs that the settings ask of each."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from hype.datasets.catalogue import NAMES, resolve
from hype.errors import HypeError, unknown
from hype.records.manifest import Kind
from hype.spec.arms import CATEGORIES
from hype.spec.backbones import BACKBONES
from hype.spec.dataset import Dataset
from hype.spec.rules import Rule
from hype.spec.scales import scale
from hype.spec.settings import Settings
from hype.studies import ablations, categories, costs, deep_gnn, hdse, hierarchy
from hype.studies.grid import Grid, Run

STUDIES = {
    "benchmarks": categories.BENCHMARKS,
    "ogb": categories.OGB,
    "deep_gnn": deep_gnn.DEEP_GNN,
    "embeddings": deep_gnn.EMBEDDINGS,
    "pe_depth": ablations.PE_DEPTH,
    "readout": ablations.READOUT,
    "curvature": ablations.CURVATURE,
    "runtime": costs.RUNTIME,
    "scalability": costs.SCALABILITY,
    "hierarchy": hierarchy.HIERARCHY,
    "hdse_benchmarks": hdse.BENCHMARKS,
    "hdse_peptides": hdse.PEPTIDES,
    "coarsening": hdse.COARSENING,
    "combined": hdse.COMBINED,
}
MODELS = "models"  # counts the parameters of the models of these studies, untrained
_COUNTED = ("benchmarks", "ogb", "deep_gnn", "hdse_benchmarks", "hdse_peptides")


@dataclass(frozen=True)
class Planned:
    kind: Kind
    runs: list[Run]
    overrides: list[Rule]
    group_size: int


def dataset_named(name: str, settings: Settings) -> Dataset:
    return resolve(name, settings.sources, settings.data, scale(settings.scale).data.get(name, {}))


def plan_studies(settings: Settings) -> dict[str, Planned]:
    """The studies that have runs."""
    check_names(settings)
    size = scale(settings.scale)
    usual = list(dict.fromkeys(name for grid in size.studies.values() for name in grid.datasets))
    names = settings.datasets or [*usual, *(name for name in settings.sources if name not in NAMES)]
    datasets = [dataset_named(name, settings) for name in names]
    planned, effects = {}, dict[Rule, set[str]]()
    for name, study in STUDIES.items():
        if name not in (settings.studies or STUDIES) or (
            settings.datasets and not (settings.studies or study.fits)
        ):
            continue
        grid = Grid(settings, name, [])
        # A dataset of the scale keeps its place there, unless the user names both it and the study.
        free = [
            dataset
            for dataset in datasets
            if dataset.name not in usual or (settings.datasets and settings.studies)
        ]
        grid.datasets = [
            dataset
            for dataset in datasets
            if dataset.name in grid.preset.datasets
            or (dataset in free and study.fits and study.fits(dataset))
        ]
        if runs := _distinct(study.runs(grid)):
            group_size = settings.group_size or grid.preset.group_size or size.group_size
            planned[name] = Planned(study.kind, runs, list(grid.effects), group_size)
            effects |= {rule: keys | effects.get(rule, set()) for rule, keys in grid.effects.items()}
    if not planned:
        raise HypeError(
            "These settings ask for no run: no chosen study fits the chosen datasets and backbones."
        )
    check_effects(effects)
    counted = [planned[name] for name in _COUNTED if name in planned] or list(planned.values())
    models = _distinct(run for study in counted for run in study.runs if run.spec.seed == 0)
    overrides = [rule for rule in settings.rules if any(rule in study.overrides for study in counted)]
    return planned | {MODELS: Planned("sizes", models, overrides, len(models))}


def _distinct(runs: Iterable[Run]) -> list[Run]:
    return list({run.spec.id: run for run in runs}.values())


def check_names(settings: Settings) -> None:
    datasets = [*NAMES, *settings.sources]
    valid: dict[str, Collection[str]] = {
        "study": STUDIES,
        "dataset": datasets,
        "backbone": BACKBONES,
        "encoding": settings.arms,
    }
    valid |= {"bias": ("none", "spd", "hdse"), "category": CATEGORIES}
    given = [("study", settings.studies), ("backbone", settings.backbones), ("encoding", settings.encodings)]
    given += [("dataset", list(settings.category)), ("category", list(settings.category.values()))]
    given += [item for rule in settings.rules for item in rule.where.items()]
    for what, names in given:
        for name in names or ():
            if name not in valid[what]:
                raise unknown(what, name, valid[what])


def check_effects(effects: dict[Rule, set[str]]) -> None:
    """`effects` holds, for each override that selects a run, the keys that some such run reads."""
    for rule, keys in effects.items():
        if idle := set(rule.values) - keys:
            raise HypeError(
                f"The override '{rule}' has no effect: the runs that it selects do not read "
                f"{', '.join(sorted(idle))}, or their study sets it."
            )
