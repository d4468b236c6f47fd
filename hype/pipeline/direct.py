"""Runs without Snakemake, in the same folders and with the same results."""

from pathlib import Path
from typing import Any

from hype.errors import unknown
from hype.parts.backbones import Backbone
from hype.parts.released import RELEASED_BACKBONES
from hype.pipeline.jobs import TrainJob
from hype.pipeline.plan import Plan
from hype.pipeline.stages import Stages
from hype.spec.dataset import Dataset
from hype.spec.scales import scale
from hype.spec.settings import Settings
from hype.studies.catalogue import dataset_named, distinct_runs
from hype.studies.checks import check_effects, check_names
from hype.studies.grid import Grid, StudyPlan
from hype.studies.trial import TRIAL


def plan_run(
    settings: Settings,
    dataset: str,
    backbone: str = "gt",
    encoding: str = "none",
    bias: str = "none",
    seed: int = 0,
    split: int = 0,
    values: dict[str, Any] | None = None,
) -> Plan:
    """A plan of one run, or of one sweep, with the presets and overrides of the study that would hold it."""
    overrides = [*settings.overrides, *([values] if values else [])]
    settings = settings.revised(overrides=overrides)
    backbones = settings.catalogue.options(Backbone)
    if backbone not in backbones:
        raise unknown("backbone", backbone, backbones)
    check_names(settings)
    data = dataset_named(dataset, settings)
    study = _study_of(backbones[backbone], data)
    runs = distinct_runs(Grid(settings, study, [data]).runs(data, backbone, encoding, bias, [seed], split))
    check_effects(runs, settings.rules[-1:] if values else [])
    return Plan(settings, {study: StudyPlan("runs", runs, len(runs))})


def _study_of(backbone: type[Backbone], dataset: Dataset) -> str:
    if backbone.attends == "edges":
        return "ogb" if dataset.family == "ogb" else "benchmarks"
    if backbone.attends == "pairs":
        return "hdse_peptides" if dataset.family == "peptides" else "hdse_benchmarks"
    if backbone.attends == "clusters":
        return "hdse_large"
    if backbone in RELEASED_BACKBONES.values():
        return "as_released"
    of_the_paper = backbone.name in scale("paper").studies["deep_gnn"].backbones
    return "deep_gnn" if of_the_paper and dataset.family == "network" else TRIAL


def run_all(plan: Plan, threads: int = 1) -> list[Path]:
    stages = Stages(plan.results, plan.jobs, threads)
    return [folder for job in plan.jobs.values() if isinstance(job, TrainJob) for folder in stages.run(job)]
