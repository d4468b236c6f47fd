"""What users have stored must always open. `format-1/` was written by the first release: never remake it."""

import shutil
from pathlib import Path

import pytest
import torch

from hype.graphs.store import read_graphs
from hype.records.record import read_record
from hype.report.build import build_output
from hype.studies.outputs import OUTPUTS
from hype.training.checkpoint import Checkpoints
from hype.training.learner import VALID, Learner, open_feed
from hype.training.loop import Loop, Supervision
from hype.training.predict import Predictor

STORED = Path(__file__).parent / "format-1"
(RUN,) = STORED.glob("stored/runs/*/*")


def learner():
    record = read_record(RUN)
    return Learner(
        record.spec, record.arm, open_feed(record.spec, record.arm, STORED / "dataset", torch.device("cpu"))
    )


def test_dataset_and_weights_give_the_recorded_score():
    stored, record = read_graphs(STORED / "dataset/graphs"), read_record(RUN)
    assert (len(stored.graphs), stored.digest, record.spec.id) == (30, record.data, RUN.parent.name)
    ours = learner()
    ours.model.load_state_dict(Predictor(RUN).model.state_dict())
    row = (RUN / "history.csv").read_text().splitlines()[record.best_epoch].split(",")
    assert ours.evaluate(VALID) == pytest.approx((float(row[3]), record.valid), abs=1e-5)


def test_checkpoint_resumes_to_the_recorded_loss(tmp_path):
    shutil.copy(RUN / "checkpoint.npz", tmp_path)
    loop = Loop(learner(), Checkpoints(tmp_path), Supervision())
    assert len(loop.progress.history) == 2
    last = (RUN / "history.csv").read_text().splitlines()[-1].split(",")
    assert loop.run().history[-1]["valid_loss"] == pytest.approx(float(last[3]), abs=1e-4)


def test_manifest_and_record_make_a_table(tmp_path):
    shutil.copytree(STORED / "stored", tmp_path, dirs_exist_ok=True)
    build_output(next(output for output in OUTPUTS if output.name == "benchmarks"), tmp_path, ["benchmarks"])
    assert f"{100 * read_record(RUN).test:.2f}" in (tmp_path / "tables/benchmarks.md").read_text()
