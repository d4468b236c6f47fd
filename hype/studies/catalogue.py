"""The studies by name, and the runs that the settings ask of each."""

from collections.abc import Iterable

from hype.datasets.catalogue import is_own, resolve
from hype.errors import HypeError
from hype.spec.dataset import Dataset
from hype.spec.scales import scale
from hype.spec.settings import Settings
from hype.studies import ablations, as_released, categories, costs, deep_gnn, hdse, hierarchy, theory
from hype.studies.checks import check_effects, check_names, check_use
from hype.studies.grid import Grid, Study, StudyPlan, StudyRun
from hype.studies.trial import TRIAL, TrialPlan, plan_trial

STUDIES = {
    "benchmarks": categories.BENCHMARKS,
    "floor": categories.FLOOR,
    "ogb": categories.OGB,
    "deep_gnn": deep_gnn.DEEP_GNN,
    "as_released": as_released.AS_RELEASED,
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
    "hdse_large": hdse.LARGE,
    "attention": hdse.ATTENTION,
    "combined": hdse.COMBINED,
    "theory": theory.STATEMENTS,
    "generalisation": theory.GENERALISATION,
    "distortion": theory.DISTORTION,
    "expressivity": theory.EXPRESSIVITY,
}
MODELS = "models"  # counts the parameters of the models of these studies, untrained
_COUNTED = ("benchmarks", "ogb", "deep_gnn", "hdse_benchmarks", "hdse_peptides")


def dataset_named(name: str, settings: Settings) -> Dataset:
    return resolve(name, settings.sources, settings.data, scale(settings.scale).data.get(name, {}))


def plan_studies(settings: Settings) -> dict[str, StudyPlan]:
    """The studies that have runs."""
    check_names(settings)
    size = scale(settings.scale)
    own = _own(settings.sources, settings)
    listed = (name for grid in size.studies.values() for name in grid.datasets)
    usual = [name for name in dict.fromkeys(listed) if name not in own]
    names = settings.datasets or [*usual, *own]
    datasets = [dataset_named(name, settings) for name in names]
    # A dataset of the scale keeps its place there, unless the user names both it and the study.
    free = [data for data in datasets if data.name not in usual or (settings.datasets and settings.studies)]
    planned: dict[str, StudyPlan] = {}
    runs: list[StudyRun] = []
    for name, study in STUDIES.items():
        if name not in (settings.studies or STUDIES) or (
            settings.datasets and not (settings.studies or study.fits)
        ):
            continue
        grid = Grid(settings, name, [])
        guests = [data for data in free if _admits(study, data, bool(settings.studies))]
        residents = set(grid.preset.datasets).intersection(usual)
        grid.datasets = [data for data in datasets if data.name in residents or data in guests]
        if study.kind == "analyses" and settings.datasets and not (settings.studies or grid.datasets):
            continue
        found = list(study.runs(grid))
        analyses = list(study.analyses(grid))
        if found or analyses:
            group_size = settings.group_size or grid.preset.group_size or size.group_size
            planned[name] = StudyPlan(study.kind, distinct_runs(found), group_size, analyses=analyses)
            runs += found
    if _has_trial(settings):
        planned[TRIAL] = trial_of(settings)
        runs += planned[TRIAL].runs
    if not planned:
        raise HypeError(
            "These settings ask for no run: no chosen study fits the chosen datasets and backbones."
        )
    check_effects(runs, settings.rules)
    check_use(
        settings,
        runs,
        list(planned),
        {key for name in planned.keys() - {TRIAL} for key in STUDIES[name].reads},
    )
    counted = [planned[name] for name in _COUNTED if name in planned] or list(planned.values())
    models = distinct_runs(run for study in counted for run in study.runs if run.spec.seed == 0)
    return planned | {MODELS: StudyPlan("sizes", models, len(models))} if models else planned


def _admits(study: Study, dataset: Dataset, is_named: bool) -> bool:
    """Analyses take other data than the scale's only when their study is named. Nothing trains on pairs."""
    is_open = is_named if study.kind == "analyses" else dataset.family != "pairs"
    return bool(is_open and study.fits and study.fits(dataset))


def _has_trial(settings: Settings) -> bool:
    """Without a list of studies, the user's own data has one, and so has a config that describes it."""
    if settings.studies:
        return TRIAL in settings.studies
    return bool(settings.trial.model_fields_set or _own(settings.datasets or settings.sources, settings))


def _own(names: Iterable[str], settings: Settings) -> list[str]:
    return [name for name in names if is_own(name, settings.sources)]


def trial_of(settings: Settings) -> TrialPlan:
    """On the datasets that the settings name, else on the user's own, else on the scale's molecules."""
    size = scale(settings.scale)
    names = settings.datasets or _own(settings.sources, settings) or size.studies["ogb"].datasets[:1]
    grid = Grid(settings, TRIAL, [dataset_named(name, settings) for name in names])
    return plan_trial(grid, settings.group_size or size.group_size)


def distinct_runs(runs: Iterable[StudyRun]) -> list[StudyRun]:
    return list({run.spec.id: run for run in runs}.values())
