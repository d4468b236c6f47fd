"""Runs without Snakemake, in the same folders and with the same results."""

from pathlib import Path
from typing import Any

from hype.errors import unknown
from hype.pipeline import stages
from hype.pipeline.jobs import ConvertJob, DownloadJob, EncodeJob, Job, TrainJob
from hype.pipeline.plan import Plan
from hype.pipeline.train import train
from hype.spec.backbones import BACKBONES
from hype.spec.settings import Settings
from hype.studies.catalogue import Planned, check_effects, check_names, dataset_named
from hype.studies.grid import Grid


def plan_run(
    settings: Settings, dataset: str, backbone: str = "gt", encoding: str = "none", bias: str = "none",
    seed: int = 0, values: dict[str, Any] | None = None,
) -> Plan:  # fmt: skip
    """A plan of one run, or of one sweep, with the presets and overrides of the study that would hold it."""
    if backbone not in BACKBONES:
        raise unknown("backbone", backbone, BACKBONES)
    settings = Settings.parse(
        settings.model_dump() | {"overrides": [*settings.overrides, *([values] if values else [])]}
    )
    check_names(settings)
    data = dataset_named(dataset, settings)
    study = "ogb" if data.family == "ogb" else "benchmarks"
    if BACKBONES[backbone].all_pairs:
        study = "hdse_peptides" if data.family == "peptides" else "hdse_benchmarks"
    grid = Grid(settings, study if BACKBONES[backbone].attends else "deep_gnn", [data])
    runs = list(grid.runs(data, backbone, encoding, bias, [seed]))
    check_effects(
        {rule: keys for rule, keys in grid.effects.items() if values and rule is settings.rules[-1]}
    )
    return Plan(settings, {grid.study: Planned("runs", runs, [], len(runs))})


def prepare(plan: Plan, job: Job, threads: int = 1) -> None:
    """Download, convert and encode whatever `job` needs and is missing."""
    for path in job.inputs:
        if not path.exists():
            make(plan, plan.jobs[path], threads)


def make(plan: Plan, job: Job, threads: int = 1) -> None:
    prepare(plan, job, threads)
    stage: Any = {DownloadJob: stages.download, ConvertJob: stages.convert, EncodeJob: stages.encode}[
        type(job)
    ]
    stage(job, plan.results, min(threads, job.threads))


def run_all(plan: Plan, threads: int = 1) -> list[Path]:
    folders = []
    for job in plan.jobs.values():
        if isinstance(job, TrainJob):
            prepare(plan, job, threads)
            folders += train(job, plan.results)
    return folders
