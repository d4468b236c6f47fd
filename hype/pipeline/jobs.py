"""The jobs of a workflow, each known by its first output. They are kept in `<results>/plan.json`."""

import json
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from hype.errors import HypeError
from hype.files import write_text
from hype.records.formats import STORE_FORMAT, read_versioned
from hype.records.manifest import Kind
from hype.spec.arms import Arm
from hype.spec.dataset import Dataset, Download
from hype.spec.requests import Request
from hype.spec.run import RunSpec

PLAN = "plan.json"
FAILURES = "failures"  # a line for each failure of the latest workflow


class Job(BaseModel):
    target: Path
    inputs: list[Path] = []
    threads: int = 1
    mem_mb: int = 2000
    minutes: int = 30
    version: str = ""  # changes whenever the job should run again although its paths are the same


class DownloadJob(Job):
    download: Download


class ConvertJob(Job):
    dataset: Dataset
    data_dir: Path


class EncodeJob(Job):
    request: Request
    code: str


class PlannedRun(BaseModel):
    spec: RunSpec
    arm: Arm
    data: Path  # the dataset's folder
    code: str  # digest of its source files and of what its settings stand for

    def folder(self, results: Path, kind: Kind, data_digest: str) -> Path:
        return results / kind / self.spec.id / f"{data_digest[:10]}-{self.code}"


class TrainJob(Job):
    kind: Kind
    runs: list[PlannedRun]
    studies: list[str]
    device: Literal["cpu", "cuda"]
    workers: int
    checkpoint_seconds: float
    reuse_old_runs: bool


class ManifestJob(Job):
    header: dict[str, Any]  # the fields of the manifest that need no data
    datasets: list[tuple[Dataset, Path, str]]  # with its folder and its category
    runs: list[PlannedRun]


class OutputJob(Job):
    studies: list[str]
    outputs: list[tuple[str, str]] = []  # kind and name


SomeJob = TypeVar("SomeJob", bound=Job)


def write_plan(results: Path, jobs: dict[Path, Job]) -> None:
    """A line for each job, so that a job need parse only its own."""
    lines = (json.dumps([str(target), type(job).__name__, _dump(job)]) for target, job in jobs.items())
    write_text(results / PLAN, "[\n" + ",\n".join(lines) + "\n]\n")


def _dump(job: Job) -> dict[str, Any]:
    return job.model_dump(mode="json", exclude={"inputs"}, exclude_defaults=True)


def read_job(results: Path, target: Path, kind: type[SomeJob]) -> SomeJob:
    start = f"[{json.dumps(str(target))},"
    for line in _lines(results):
        if line.startswith(start):
            return kind(**json.loads(line.rstrip(","))[2])
    raise HypeError(f"{results / PLAN} has no job for {target}. Start the workflow again.")


def read_jobs(results: Path, kind: type[SomeJob]) -> list[SomeJob]:
    entries = (json.loads(line.rstrip(",")) for line in _lines(results)[1:-1])
    return [kind(**job) for _, name, job in entries if name == kind.__name__]


def _lines(results: Path) -> list[str]:
    if not (results / PLAN).exists():
        raise HypeError(f"No workflow has run in {results}: it has no {PLAN}.")
    return (results / PLAN).read_text().splitlines()


def dataset_index(data: Path) -> dict[str, Any]:
    """The digest and facts of a converted dataset, without importing NumPy."""
    return read_versioned(data / "graphs" / "index.json", STORE_FORMAT)
