"""The record of a finished run. A run is finished exactly when its folder holds one."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hype.files import write_text
from hype.records.formats import RECORD_FORMAT, read_versioned
from hype.spec.arms import Arm
from hype.spec.run import RunSpec

RECORD = "record.json"
HISTORY = "history.csv"  # a row an epoch: epoch, lr, train_loss, valid_loss, valid, seconds
WEIGHTS = "weights.npz"
EMBEDDINGS = "embeddings.npz"  # a sample of nodes: hidden, labels and, with an encoding, positions
FAILURE = "failure.txt"
LOG = "train.log"


class Record(BaseModel, frozen=True):
    format: int = RECORD_FORMAT
    run: str
    spec: RunSpec
    arm: Arm
    data: str  # digest of the dataset
    code: dict[str, str]  # digest of each source file that the run used
    parameters: int
    # A study that only counts parameters leaves the rest empty.
    metric: str | None = None
    valid: float | None = None
    test: float | None = None
    best_epoch: int | None = None
    epochs: int | None = None
    seconds: float | None = None
    device: str | None = None
    # constant: test score of the best constant prediction. curvatures: by encoder layer, then the fusion's.
    # dirichlet_energy: of the last hidden states. Timings add epoch_seconds, inference_seconds, peak_bytes.
    measures: dict[str, Any] = {}
    provenance: dict[str, Any] = {}  # commit, versions, hardware, finished

    def write(self, folder: Path) -> None:
        write_text(folder / RECORD, json.dumps(self.model_dump(mode="json"), indent=1))


def read_record(folder: Path) -> Record:
    return Record(**read_versioned(folder / RECORD, RECORD_FORMAT))


def finished_versions(folder: Path) -> list[Path]:
    """The finished folders of the same run as `folder`, whatever their data and code, oldest first."""
    records = sorted(folder.parent.glob(f"*/{RECORD}"), key=lambda path: path.stat().st_mtime)
    return [path.parent for path in records]


def find_finished(folder: Path, reuse_old: bool = False) -> Path | None:
    """`folder`, named `<data>-<code>`, if it is finished; else, if allowed, the newest on the same data."""
    if (folder / RECORD).exists():
        return folder
    data = folder.name.partition("-")[0]
    older = [path for path in finished_versions(folder) if path.name.startswith(data)] if reuse_old else []
    return older[-1] if older else None
