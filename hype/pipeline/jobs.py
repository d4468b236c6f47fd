"""The jobs of a workflow, each known by its first output. `<results>/plan.json` freezes them at its start."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from hype.errors import DamagedError, HypeError
from hype.parts.needs import Request
from hype.records.ledger import Ledger
from hype.records.manifest import Kind
from hype.spec.dataset import Dataset, Download

PLAN = "plan.json"
DONE = "done"  # a store's output for Snakemake, which may delete outputs and so must not own the store


class Job(BaseModel):
    rule: str
    outputs: list[Path]
    inputs: list[Path] = []
    threads: int = 1
    mem_mb: int = 2000
    minutes: int = 30
    version: str = ""  # a digest of all that decides its result

    @property
    def target(self) -> Path:
        return self.outputs[0]


class DownloadJob(Job):
    download: Download
    file: Path


class StoreJob(Job):
    @property
    def folder(self) -> Path:
        return self.target.parent


class ConvertJob(StoreJob):
    dataset: Dataset
    data_dir: Path


class EncodeJob(StoreJob):
    request: Request


class PlannedRun(BaseModel):
    id: str
    settings: dict[str, Any]
    plugins: list[str] = []
    graphs: Path
    encodings: dict[str, Path] = {}  # by role
    codes: dict[str, str]  # by backend; a record under any of them is current

    def folder(self, results: Path, kind: Kind, data: str, backend: str) -> Path:
        return results / kind / self.id / f"{data[:10]}-{self.codes[backend]}"

    def folders(self, results: Path, kind: Kind, data: str) -> list[Path]:
        return list(dict.fromkeys(self.folder(results, kind, data, backend) for backend in self.codes))


class TrainJob(Job):
    kind: Kind
    runs: list[PlannedRun]
    studies: list[str]
    device: Literal["cpu", "cuda"]
    workers: int
    together: bool = False  # the workers take turns in one process
    checkpoint_seconds: float
    reuse_old_runs: bool
    forced: bool = False  # runs that finished before the workflow started train again


class TuneJob(TrainJob):
    """Its `runs` are as on split 0. `hype.pipeline.choices.runs_of` gives those that it trains."""

    number: int  # among the trial's splits
    published: int | None = None  # how many splits the data comes with, where that is known in advance


class ChooseJob(Job):
    pass


class ConfirmJob(TuneJob):
    method: str
    candidates: list[PlannedRun]
    tuned: list[str]  # the keys in which they may differ
    choice: Path


class ManifestJob(Job):
    header: dict[str, Any]  # the fields of the manifest that need no data
    datasets: list[tuple[Dataset, Path, str]]  # with its store and its category
    runs: list[PlannedRun]
    confirming: list[Path] = []  # the jobs of a trial, which give its runs


class OutputJob(Job):
    studies: list[str]
    shown: list[tuple[str, str]] = []  # the kind and name of each table or figure


_CLASSES: dict[str, type[Job]] = {
    cls.__name__: cls
    for cls in (
        DownloadJob,
        ConvertJob,
        EncodeJob,
        TrainJob,
        TuneJob,
        ChooseJob,
        ConfirmJob,
        ManifestJob,
        OutputJob,
    )
}


def write_plan(results: Path, jobs: Mapping[Path, Job]) -> None:
    """A line for each job, so that a job need parse only its own."""
    lines = (
        json.dumps([str(target), type(job).__name__, job.model_dump(mode="json", exclude_defaults=True)])
        for target, job in jobs.items()
    )
    Ledger(results).write(results / PLAN, "[\n" + ",\n".join(lines) + "\n]\n")


class FrozenPlan(Mapping[Path, Job]):
    """The jobs of the latest workflow in a results folder."""

    def __init__(self, results: Path) -> None:
        self.path = results / PLAN
        if not self.path.exists():
            raise HypeError(f"No workflow has run in {results}: it has no {PLAN}.")
        decode = json.JSONDecoder().raw_decode
        with self._reading():
            lines = self.path.read_text().splitlines()
            if lines[-1:] != ["]"]:
                raise ValueError("its end is missing")
            self._lines = {decode(line, 1)[0]: line for line in lines[1:-1]}

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise DamagedError(f"{self.path} is damaged: {error}. Start the workflow again.") from None

    def __getitem__(self, target: Path) -> Job:
        with self._reading():
            _, name, fields = json.loads(self._lines[str(target)].rstrip(","))
        if "rule" not in fields:
            raise HypeError(f"{self.path} is from an earlier release. Start the workflow again.")
        return _CLASSES[name](**fields)

    def __iter__(self) -> Iterator[Path]:
        return map(Path, self._lines)

    def __len__(self) -> int:
        return len(self._lines)
