"""A trained run, for use in Python."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hype.errors import HypeError, unknown
from hype.kernels.cpu.threads import threads
from hype.library.inputs import read_inputs
from hype.library.process import borrowed
from hype.training.predict import Predictor

DEVICES = ("cpu", "cuda")


@dataclass(frozen=True)
class Predictions:
    """What `hype predict` writes, by column. Each graph, or each node, has a row, in the input's order."""

    ids: list[str]
    columns: dict[str, np.ndarray]  # in a row that could not be read, numbers are NaN and texts None
    problems: dict[int, str]  # by row, why it could not be read
    notes: list[str]  # the readers' remarks

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, column: str) -> np.ndarray:
        if column not in self.columns:
            raise unknown("column", column, self.columns)
        return self.columns[column]


class TrainedRun:
    def __init__(self, folder: Path, device: str) -> None:
        with borrowed():
            self._predictor = Predictor(folder)
        self.device = device
        self.settings = self._predictor.record.settings

    def __repr__(self) -> str:
        return f"<trained run {self._predictor.record.run}>"

    def predict(self, inputs: Any, **options: str) -> Predictions:
        """Score SMILES or graphs: one, a list or a batch. A `Path` is read with the command's `options`."""
        with borrowed(), threads(torch.get_num_threads()):
            new = read_inputs(inputs, self._predictor.layout.info, options)
            header, rows = self._predictor.table(new.graphs, new.ids, self.device)
        ids = dict(zip(new.places, new.ids, strict=True))
        ids |= {place: name for place, (name, _) in new.unread.items()}
        columns = {
            name: _spread(cells, new.places, len(ids))
            for name, *cells in list(zip(header, *rows, strict=True))[1:]
        }
        problems = {place: reason for place, (_, reason) in sorted(new.unread.items())}
        return Predictions([ids[place] for place in sorted(ids)], columns, problems, new.notes)


def _spread(cells: list[Any], places: list[int], rows: int) -> np.ndarray:
    column = np.full(rows, None) if isinstance(cells[0], str) else np.full(rows, np.nan, np.float32)
    column[places] = cells
    return column


def load(run: str | os.PathLike[str], device: str = "cpu") -> TrainedRun:
    """The trained run in the folder `run`, as `hype train` prints it."""
    folder = Path(run).expanduser()
    if not folder.is_dir():
        raise HypeError(f"{folder} is not the folder of a run.")
    if device not in DEVICES:
        raise unknown("device", device, DEVICES)
    return TrainedRun(folder, device)
