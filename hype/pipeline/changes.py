"""What a change of code, data or settings does to the runs that have finished."""

import uuid
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hype.errors import HypeError
from hype.files import write_text
from hype.pipeline.code import code_of, run_roots
from hype.pipeline.jobs import PlannedRun, TrainJob, dataset_index
from hype.pipeline.plan import Plan
from hype.records.manifest import manifest_path, read_manifest
from hype.records.record import RECORD, find_finished, finished_versions, read_record
from hype.spec.run import RunSpec


def withdraw_receipts(plan: Plan) -> None:
    """A receipt whose run has been deleted must not pass for finished work."""
    for job in plan.jobs.values():
        if isinstance(job, TrainJob) and job.target.exists():
            folders = job.target.read_text().splitlines()
            if len(folders) != len(job.runs) or not all(
                (plan.results / name / RECORD).exists() for name in folders
            ):
                for study in job.studies:  # Snakemake would not miss the receipt while a table is there
                    write_text(plan.withdrawals(study), uuid.uuid4().hex)
                job.target.unlink()


def describe_changes(plan: Plan) -> list[str]:
    if not (plan.results / "runs").exists():
        return []
    reasons, doubts, replaced = Counter[str](), Counter[str](), _replaced(plan)
    for job in plan.jobs.values():
        if not isinstance(job, TrainJob) or job.kind != "runs" or job.target.exists():
            continue
        for run in job.runs:
            source = plan.converted[run.spec.dataset].target
            folder = run.folder(
                plan.results, "runs", dataset_index(run.data)["digest"] if source.exists() else ""
            )
            versions = finished_versions(folder)
            if find_finished(folder, job.reuse_old_runs) and source.exists():
                continue
            if any(path.name.endswith(run.code) for path in versions):
                (reasons if source.exists() else doubts)[f"the data of {run.spec.dataset} changed"] += 1
            elif versions:
                reasons[_code_change(run, versions[-1])] += 1
            elif earlier := replaced.get(
                (run.spec.dataset, run.spec.backbone, run.spec.encoding, run.spec.bias, run.spec.seed)
            ):
                changes = min((list(_differences(spec, run.spec)) for spec in earlier), key=len)
                reasons[f"settings changed ({', '.join(changes)})"] += 1
    lines = []
    if reasons:
        lines.append(f"{reasons.total()} finished runs are outdated and train again; their records are kept:")
        lines += [f"  {count}: {reason}" for reason, count in reasons.most_common(10)]
    if doubts:
        lines.append(f"{doubts.total()} finished runs are outdated if a source that is read again differs:")
        lines += [f"  {count}: if {reason}" for reason, count in doubts.most_common(10)]
    return lines


def _code_change(run: PlannedRun, folder: Path) -> str:
    now, then = code_of(run_roots("runs", run.spec, run.arm)), read_record(folder).code
    files = sorted(name for name in now.keys() | then.keys() if now.get(name) != then.get(name))
    return f"code changed ({', '.join(files) or 'the definition of the encoding'})"


def _replaced(plan: Plan) -> dict[tuple[object, ...], list[RunSpec]]:
    """The finished runs that the studies asked for last time, and no longer do."""
    found: dict[tuple[object, ...], list[RunSpec]] = {}
    for name, study in plan.studies.items():
        try:
            entries = read_manifest(manifest_path(plan.results, name)).runs if study.kind == "runs" else []
        except HypeError:
            continue
        wanted = {run.spec.id for run in study.runs}
        for entry in entries:
            spec = entry.spec
            if spec.id not in wanted and (plan.results / entry.folder / RECORD).exists():
                found.setdefault(
                    (spec.dataset, spec.backbone, spec.encoding, spec.bias, spec.seed), []
                ).append(spec)
    return found


def _differences(old: RunSpec, new: RunSpec) -> Iterator[str]:
    return (
        f"{name} {getattr(old, name)} → {value}"
        for name, value in new.model_dump().items()
        if value != getattr(old, name)
    )
