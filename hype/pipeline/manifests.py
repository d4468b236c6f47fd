"""A study's manifest. It is written once its datasets are converted and a trial's choices are made."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from hype.errors import HypeError
from hype.pipeline.choices import runs_of
from hype.pipeline.jobs import ConfirmJob, FrozenPlan, Job, ManifestJob, PlannedRun, TuneJob
from hype.records.formats import MANIFEST_FORMAT
from hype.records.manifest import DatasetEntry, Manifest, RunEntry, manifest_path
from hype.records.record import find_finished
from hype.records.stores import read_index, stored_digest
from hype.records.trial import Entrant, TrialDesign


def write_manifest(job: ManifestJob, plan: Mapping[Path, Job], results: Path) -> None:
    _manifest(job, plan, results).write(results)


def trial_so_far(results: Path) -> Manifest | None:
    """The manifest of a trial that has made some of its choices, and so has not written one."""
    path = manifest_path(results, "trial").resolve()
    try:
        plan = FrozenPlan(results)
        job = next((plan[one] for one in plan if one.name == path.name and one.resolve() == path), None)
    except HypeError:  # a report needs no plan
        return None
    if not isinstance(job, ManifestJob) or not all(stored_digest(store) for _, store, _ in job.datasets):
        return None
    chosen = [one.choice.exists() for one in _confirming(job, plan)]
    return _manifest(job, plan, results) if any(chosen) and not all(chosen) else None


def _confirming(job: ManifestJob, plan: Mapping[Path, Job]) -> list[ConfirmJob]:
    return [one for one in map(plan.get, job.confirming) if isinstance(one, ConfirmJob)]


def _manifest(job: ManifestJob, plan: Mapping[Path, Job], results: Path) -> Manifest:
    indexes = {folder: read_index(folder) for _, folder, _ in job.datasets}
    datasets = [
        DatasetEntry(
            dataset=data, digest=indexes[folder]["digest"], facts=indexes[folder]["facts"], category=category
        )
        for data, folder, category in job.datasets
    ]
    entered = list(_entrants(job, plan, results))
    runs = []
    for run in *job.runs, *(run for _, confirmed in entered for run in confirmed):
        folders = run.folders(Path(), job.header["kind"], indexes[run.graphs]["digest"])
        runs.append(RunEntry(settings=run.settings, folders=[folder.as_posix() for folder in folders]))
    header = dict(job.header)
    if entered:
        header["trial"] = TrialDesign(entrants=[entrant for entrant, _ in entered], **header["trial"])
    return Manifest(format=MANIFEST_FORMAT, datasets=datasets, runs=runs, **header)


def _entrants(
    trial: ManifestJob, plan: Mapping[Path, Job], results: Path
) -> Iterator[tuple[Entrant, list[PlannedRun]]]:
    """Jobs that go through a published split again only add seeds, once all of them have a choice."""
    rounds: dict[tuple[str, str, int], list[ConfirmJob]] = defaultdict(list)
    for job in _confirming(trial, plan):
        tuned = runs_of(TuneJob(**dict(job)))[0].settings
        rounds[tuned["dataset"], job.method, tuned["split"]].append(job)
    for (dataset, method, split), jobs in rounds.items():
        runs = (
            [run for job in jobs for run in runs_of(job)] if all(job.choice.exists() for job in jobs) else []
        )
        settings = runs[0].settings if runs else {}
        entrant = Entrant(
            dataset=dataset,
            method=method,
            split=split,
            candidates=len(jobs[0].candidates),
            chosen={key: settings[key] for key in jobs[0].tuned if key in settings},
            runs=[run.id for run in runs],
            old_candidates=_old_candidates(jobs[0], plan, results) if runs else 0,
        )
        yield entrant, runs


def _old_candidates(job: ConfirmJob, plan: Mapping[Path, Job], results: Path) -> int:
    """A choice has a record of every candidate, so one without a current record was scored by older code."""
    if not job.reuse_old_runs:
        return 0
    data = read_index(job.runs[0].graphs)["digest"]
    tuning = map(plan.get, plan[job.choice].inputs)
    tuned = (run for one in tuning if isinstance(one, TuneJob) for run in runs_of(one))
    return sum(not find_finished(run.folders(results, "tunings", data)) for run in tuned)
