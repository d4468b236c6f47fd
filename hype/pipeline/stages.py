"""Carrying out jobs, for Snakemake or without it. Each imports what it needs, and no more."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from hype.errors import DamagedError, HypeError
from hype.files import update_text
from hype.pipeline.choices import choice_text, runs_of
from hype.pipeline.code import ENCODE, Code
from hype.pipeline.freshness import Freshness
from hype.pipeline.jobs import (
    DONE,
    ChooseJob,
    ConvertJob,
    DownloadJob,
    EncodeJob,
    Job,
    ManifestJob,
    OutputJob,
    TrainJob,
)
from hype.pipeline.sources import CONVERT, source_version
from hype.pipeline.targets import BUILDERS
from hype.pipeline.train import train
from hype.records.stores import INDEX, checked_index, read_index, stored_digest
from hype.spec.base import load
from hype.studies.outputs import OUTPUTS


@dataclass(frozen=True)
class Stages:
    results: Path
    jobs: Mapping[Path, Job]
    threads: int = 1

    def run(self, job: Job) -> list[Path]:
        """Returns the folders of its runs, if it has any."""
        match job:
            case DownloadJob():
                self._download(job)
            case ConvertJob():
                self._convert(job)
            case EncodeJob():
                self._encode(job)
            case TrainJob():
                self.prepare(job)
                return train(job.model_copy(update={"runs": runs_of(job)}), self.results, self.threads)
            case ChooseJob():
                update_text(job.target, choice_text(job, self.results))
            case ManifestJob() | OutputJob():
                self._build(job)
        return []

    def prepare(self, job: Job) -> None:
        """Check the downloads and stores that `job` reads, and make whichever is missing or damaged."""
        for path in job.inputs:
            self.run(self.jobs[path])

    def _download(self, job: DownloadJob) -> None:
        with _making(job, job.target):
            load("hype.datasets.download:fetch")(job.download, job.file)

    def _convert(self, job: ConvertJob) -> None:
        def check_source() -> None:
            if source_version(job.dataset, job.data_dir, self.results, Code()) != job.version:
                (job.folder / INDEX).unlink(missing_ok=True)  # what was read may be a mixture
                raise HypeError(
                    f"The files or the reader of {job.dataset.name} changed after the workflow started. "
                    "Start it again."
                )

        with _making(job, job.folder):
            if not _is_whole(job.folder):
                self.prepare(job)
                check_source()
                load(CONVERT)(job.dataset, job.data_dir, job.folder, min(self.threads, job.threads))
                check_source()

    def _encode(self, job: EncodeJob) -> None:
        graphs = job.inputs[0].parent
        with _making(job, job.folder):
            self.prepare(job)
            if not _is_whole(job.folder) or read_index(job.folder)["graphs"] != stored_digest(graphs):
                if Code().of_request(job.request) != job.version:
                    raise HypeError("The code changed after the workflow started. Start it again.")
                load(ENCODE)(graphs, job.request, job.folder, min(self.threads, job.threads))

    def _build(self, job: ManifestJob | OutputJob) -> None:
        build = load(BUILDERS[job.rule])
        if isinstance(job, ManifestJob):
            for _, store, _ in job.datasets:
                if not stored_digest(store):
                    self.run(self.jobs[store / DONE])
            build(job, self.jobs, self.results)
        else:
            build(self.results, job.studies, [one for one in OUTPUTS if (one.kind, one.name) in job.shown])
        freshness = Freshness(self.results, self.jobs)
        freshness.ledger.stamp(job.outputs, freshness.stamp(job))


@contextmanager
def _making(job: Job, path: Path) -> Iterator[None]:
    """One process at a time, since projects may share the data folder. Ends by marking the job as done."""
    with FileLock(path.with_name(f".{path.name}.lock")):
        yield
        if not job.target.exists():  # a newer mark would make Snakemake run every later job again
            job.target.touch()


def _is_whole(store: Path) -> bool:
    try:
        checked_index(store)
    except DamagedError as error:
        if (store / INDEX).exists():
            print(f"{error} It is built again.", file=sys.stderr)
        return False
    return True
