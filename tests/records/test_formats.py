"""What users have stored must always open. `format-1/` was written by the first release: never remake it."""

import csv
import json
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import torch
from click.testing import CliRunner

from hype.cli.main import main
from hype.encodings import format1
from hype.errors import HypeError
from hype.graphs.objects import from_object
from hype.graphs.store import read_graphs
from hype.parts.catalogue import Catalogue
from hype.records.record import read_record
from hype.report.build import build_output
from hype.report.folders import join_folders
from hype.report.packing import unpacked
from hype.studies.outputs import OUTPUTS
from hype.training.checkpoint import Checkpoints
from hype.training.dataset import VALID
from hype.training.learner import Learner, open_feed
from hype.training.loop import Loop, Supervision
from hype.training.predict import Predictor

STORED = Path(__file__).parent / "format-1"
(RUN,) = STORED.glob("stored/runs/*/*")
BENCHMARKS = [output for output in OUTPUTS if output.name == "benchmarks"]


def learner():
    spec = Catalogue().spec(read_record(RUN).settings)
    encodings = {"initial": STORED / "dataset/rw-3"}
    return Learner(spec, open_feed(spec, STORED / "dataset/graphs", encodings, torch.device("cpu")))


def test_dataset_and_weights_give_the_recorded_score():
    stored, record = read_graphs(STORED / "dataset/graphs"), read_record(RUN)
    ours = learner()
    assert (len(stored.graphs), stored.digest, ours.spec.id) == (30, record.data, RUN.parent.name)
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
    build_output(tmp_path, ["benchmarks"], BENCHMARKS)
    rows = csv.DictReader((tmp_path / "tables/benchmarks.csv").read_text().splitlines())
    assert {row["method"]: float(row["mean"]) for row in rows}["HyPE"] == pytest.approx(read_record(RUN).test)


@pytest.mark.parametrize("run", sorted(STORED.glob("trained/*")), ids=lambda run: run.name)
def test_trained_runs_give_their_predictions(run):
    source = STORED / "inputs" / ("molecules.csv" if run.name.startswith("logp") else "shapes")
    result = CliRunner().invoke(main, ["predict", str(run), str(source)], catch_exceptions=False)
    found, expected = (
        list(csv.reader(text.splitlines())) for text in (result.stdout, (run / "predictions.csv").read_text())
    )
    assert found[0] == expected[0]
    for row, known in zip(found[1:], expected[1:], strict=True):
        labels = 1 if run.name.startswith("logp") else 2
        assert row[:labels] == known[:labels]
        assert list(map(float, row[labels:])) == pytest.approx(list(map(float, known[labels:])), abs=1e-4)


def test_an_edited_plugin_is_refused_for_these_runs_too(tmp_path):
    (run,) = STORED.glob("trained/*walk-counts*")
    shutil.copytree(run, tmp_path / "run")
    (tmp_path / "plugin.py").write_text((STORED / "plugin.py").read_text().replace("log1p", "sqrt"))
    with pytest.raises(HypeError, match=r"plugin\.py, or a module that it imports, has changed"):
        Predictor(tmp_path / "run")


def test_every_published_record_opens_with_its_scores_and_its_id(tmp_path):
    catalogue, trained = Catalogue(), 0
    with tarfile.open(STORED / "published/records.tar.xz") as archive:
        for member in archive:
            if member.name.endswith("record.json"):
                content = archive.extractfile(member).read()
                (tmp_path / "record.json").write_bytes(content)
                stored, record = json.loads(content), read_record(tmp_path)
                spec = catalogue.spec(record.settings)
                assert (record.valid, record.test) == (stored["valid"], stored["test"])
                assert spec.id == stored["run"] and spec.settings().items() >= record.settings.items()
                trained += member.name.startswith("runs/")
    assert trained == 1086


def test_the_published_archive_gives_all_its_runs_to_a_report(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    results = join_folders([unpacked(STORED / "published")]).complete()
    assert sum(run.folder.startswith("runs/") for run in results.runs) == 1086


def test_a_record_needs_neither_its_backbone_nor_its_modules(tmp_path):
    shutil.copytree(STORED / "stored", tmp_path, dirs_exist_ok=True)
    for path in tmp_path.rglob("*.json"):
        text = path.read_text().replace('"dataset":"shapes"', '"dataset":"shapes","backbone":"gone"')
        path.write_text(
            text.replace('"backbone": "gt"', '"backbone": "gone"').replace("hype.models", "moved")
        )
    assert CliRunner().invoke(main, ["report", str(tmp_path)], catch_exceptions=False).exit_code == 0
    (row,) = csv.DictReader((tmp_path / "runs.csv").read_text().splitlines())
    assert (row["backbone"], float(row["test"])) == ("gone", read_record(RUN).test)


def test_a_later_format_is_refused_by_name(tmp_path):
    (tmp_path / "record.json").write_text('{"format": 99}')
    with pytest.raises(HypeError, match=r"has format 99.*Upgrade hype"):
        read_record(tmp_path)


def test_on_a_large_graph_these_runs_get_eigenvectors_from_the_solver_that_they_knew(monkeypatch):
    """The grid's lowest eigenvalue is double. Which basis a solver finds also depends on the processor."""
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(40, 40))
    found = []
    solver = format1._iterate
    monkeypatch.setattr(format1, "_iterate", lambda *given: found.append(solver(*given)) or found[-1])
    predictor = Predictor(*STORED.glob("trained/colours-gcn1-*"))
    graphs = from_object(grid)
    nodes = np.ones((1600, predictor.layout.node_values), np.float32)
    graphs = replace(graphs, node_values=nodes, edge_values=np.ones((len(graphs.edges), 1), np.float32))
    next(predictor.outputs(graphs))
    ((values, _),) = found
    np.testing.assert_allclose(values, nx.normalized_laplacian_spectrum(grid)[: len(values)], atol=1e-9)
