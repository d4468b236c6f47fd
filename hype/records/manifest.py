"""What a study asked for. With the records it is all that tables and figures read."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from hype.files import write_text
from hype.records.formats import MANIFEST_FORMAT, read_versioned
from hype.spec.dataset import Dataset
from hype.spec.run import RunSpec

# Also the folder of a study's records. Timings have the machine to themselves; sizes are not trained.
Kind = Literal["runs", "timings", "sizes"]


class DatasetEntry(BaseModel, frozen=True):
    dataset: Dataset
    digest: str
    facts: dict[str, Any]
    category: str  # the one that follow-up studies use


class RunEntry(BaseModel, frozen=True):
    spec: RunSpec
    folder: str  # relative to the results folder; there whether or not the run has finished


class Manifest(BaseModel, frozen=True):
    format: int
    plan: str = ""  # digest of what was asked for
    study: str
    kind: Kind
    scale: str
    overrides: list[str]  # the user's overrides that touch this study, as text
    reuse_old_runs: bool
    datasets: list[DatasetEntry]
    runs: list[RunEntry]

    def write(self, results: Path) -> None:
        write_text(manifest_path(results, self.study), self.model_dump_json(exclude_defaults=True))


def manifest_path(results: Path, study: str) -> Path:
    return results / "studies" / f"{study}.json"


def read_manifest(path: Path) -> Manifest:
    return Manifest(**read_versioned(path, MANIFEST_FORMAT))
