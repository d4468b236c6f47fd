"""The bodies of the jobs, other than training. Each imports what it needs, and no more."""

from pathlib import Path

from filelock import FileLock

from hype.pipeline.jobs import ConvertJob, DownloadJob, EncodeJob, ManifestJob, OutputJob, dataset_index
from hype.records.formats import MANIFEST_FORMAT
from hype.records.manifest import DatasetEntry, Manifest, RunEntry
from hype.spec.base import load
from hype.studies.outputs import OUTPUTS


def download(job: DownloadJob, results: Path, threads: int) -> None:
    load("hype.datasets.download:fetch")(job.download, job.target)


def convert(job: ConvertJob, results: Path, threads: int) -> None:
    with _lock(job.target.parent):
        if not job.target.exists():  # another workflow may share the data folder
            load("hype.datasets.convert:convert")(job.dataset, job.data_dir, job.target.parent, threads)
            job.target.touch()


def encode(job: EncodeJob, results: Path, threads: int) -> None:
    folder = job.target.parent
    with _lock(folder):
        # A source that was only touched or saved again has the same digest, and keeps its encodings.
        origin = folder / f"from-{dataset_index(folder.parent)['digest'][:16]}-{job.code}"
        if not origin.exists():
            load("hype.encodings.store:encode")(folder.parent / "graphs", job.request, folder, threads)
            origin.touch()
        job.target.touch()


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_name(f".{folder.name}.lock"))


def manifest(job: ManifestJob, results: Path, threads: int) -> None:
    indexes = {folder: dataset_index(folder) for _, folder, _ in job.datasets}
    datasets = [
        DatasetEntry(
            dataset=dataset,
            digest=indexes[folder]["digest"],
            facts=indexes[folder]["facts"],
            category=category,
        )
        for dataset, folder, category in job.datasets
    ]
    runs = [
        RunEntry(
            spec=run.spec,
            folder=run.folder(Path(), job.header["kind"], indexes[run.data]["digest"]).as_posix(),
        )
        for run in job.runs
    ]
    Manifest(format=MANIFEST_FORMAT, plan=job.version, datasets=datasets, runs=runs, **job.header).write(
        results
    )


def output(job: OutputJob, results: Path, threads: int) -> None:
    outputs = [output for output in OUTPUTS if (output.kind, output.name) in job.outputs]
    if job.target.suffix == ".html":
        load("hype.report.build:build_page")(results, job.studies, outputs)
    elif outputs:
        load("hype.report.build:build_output")(outputs[0], results, job.studies)
    else:
        load("hype.report.runs:write_runs")(results, job.studies)
