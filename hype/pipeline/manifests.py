"""A study's manifest. It is written once its datasets are converted and a trial's choices are made."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from hype.errors import HypeError
from hype.pipeline.choices import moved, runs_of
from hype.pipeline.jobs import ConfirmJob, FrozenPlan, ManifestJob, PlannedRun, TuneJob
from hype.records.formats import MANIFEST_FORMAT
from hype.records.manifest import DatasetEntry, Manifest, RunEntry, manifest_path
from hype.records.record import find_finished
from hype.records.stores import read_index, stored_digest
from hype.records.trial import Entrant, TrialDesign


def write_manifest(job: ManifestJob, confirming: list[ConfirmJob], results: Path) -> None:
    _manifest(job, confirming, results).write(results)


def trial_so_far(results: Path) -> Manifest | None:
    """The manifest of a trial that has made some of its choices, and so has not written one."""
    path = manifest_path(results, "trial").resolve()
    try:
        plan = FrozenPlan(results)
        job = next((plan[one] for one in plan if one.name == path.name and one.resolve() == path), None)
        if not isinstance(job, ManifestJob):
            return None
        confirming = [one for one in map(plan.get, job.confirming) if isinstance(one, ConfirmJob)]
    except HypeError:  # a report needs no plan
        return None
    chosen = [one.choice.exists() for one in confirming]
    converted = all(stored_digest(store) for _, store, _ in job.datasets)
    return _manifest(job, confirming, results) if converted and any(chosen) and not all(chosen) else None


def _manifest(job: ManifestJob, confirming: list[ConfirmJob], results: Path) -> Manifest:
    indexes = {folder: read_index(folder) for _, folder, _ in job.datasets}
    datasets = [
        DatasetEntry(
            dataset=data, digest=indexes[folder]["digest"], facts=indexes[folder]["facts"], category=category
        )
        for data, folder, category in job.datasets
    ]
    entered = list(_entrants(confirming, results))
    runs = []
    for run in *job.runs, *(run for _, confirmed in entered for run in confirmed):
        folders = run.folders(Path(), job.header["kind"], indexes[run.graphs]["digest"])
        runs.append(RunEntry(settings=run.settings, folders=[folder.as_posix() for folder in folders]))
    header = dict(job.header)
    if confirming:
        header["trial"] = TrialDesign(entrants=[entrant for entrant, _ in entered], **header["trial"])
    return Manifest(format=MANIFEST_FORMAT, datasets=datasets, runs=runs, **header)


def _entrants(confirming: list[ConfirmJob], results: Path) -> Iterator[tuple[Entrant, list[PlannedRun]]]:
    """Jobs that go through a published split again only add seeds, once all of them have a choice."""
    rounds: dict[tuple[str, str, int], list[ConfirmJob]] = defaultdict(list)
    for job in confirming:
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
            old_candidates=_old_candidates(jobs[0], split, results) if runs else 0,
        )
        yield entrant, runs


def _old_candidates(job: ConfirmJob, split: int, results: Path) -> int:
    """A choice has a record of every candidate, so one without a current record was scored by older code."""
    if not job.reuse_old_runs:
        return 0
    data = read_index(job.runs[0].graphs)["digest"]
    tuned = (moved(candidate, split, seed=0) for candidate in job.candidates)
    return sum(not find_finished(run.folders(results, "tunings", data)) for run in tuned)
