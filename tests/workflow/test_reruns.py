"""Each change trains just what it must. The tests share one project, and each undoes its change."""

import os
import shutil

import pytest

from tests.workflow.project import SHAPES, TABLE, TINY, Project

FIGURE = "results/quick/figures/categories.png"
SHAPES_RUNS = ["shapes-gt2-hype1-s0", "shapes-gt2-none-s0"]
OTHER_RUNS = ["other-gt2-hype1-s0", "other-gt2-none-s0"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    sources = {"shapes": SHAPES, "other": SHAPES | {"path": "other", "seed": 1}}
    project = Project(
        tmp_path_factory.mktemp("reruns") / "my project", True, sources=sources, datasets=list(sources)
    )
    shutil.copytree(project.folder / "shapes", project.folder / "other")
    trained, log = project.trains(TABLE, FIGURE)
    assert trained == OTHER_RUNS + SHAPES_RUNS
    assert "HyPE-GT" in log.partition("steps (100%) done")[2]
    assert "results/quick/runs.csv" in log.rpartition("Results:")[2]
    return project


@pytest.fixture
def project(built):
    config = dict(built.config)
    yield built
    built.config = config


def encodings(project):
    return {path: path.stat().st_mtime_ns for path in project.folder.glob("data/*/lap-8/values.bin")}


def test_a_second_call_and_a_comment_do_nothing(project):
    project.edit(
        "hype/kernels/edge_attention.py", '"""Attention over', '# A remark.\n"""Reworded: attention over'
    )
    assert "Nothing to be done" in project.run(TABLE, FIGURE)


def test_an_edit_to_a_plot_redraws_only_it(project):
    project.edit("hype/report/figures/categories.py", "\ndef build(", "\nSOMETHING = 1\n\n\ndef build(")
    log = project.run(TABLE, FIGURE)
    assert "rule figure:" in log
    assert "1 of 1 steps" in log


def test_deleted_outputs_come_back_without_training(project):
    for name in "figures", "tables":
        shutil.rmtree(project.folder / "results/quick" / name)
    assert "2 of 2 steps" in project.run(TABLE, FIGURE)


def test_a_new_backbone_encoding_or_field_trains_nothing(project):
    (project.folder / "hype/models/novel.py").write_text("class Novel: ...\n")
    project.edit(
        "hype/spec/backbones.py",
        "BACKBONES = {",
        'BACKBONES = {"novel": Backbone("N", "hype.models.novel:Novel", ()),',
    )
    project.edit("hype/spec/arms.py", "ARMS = {", 'ARMS = {"novel": Arm(initial="rw", encoder=LINEAR),')
    project.edit("hype/spec/run.py", "    layers: ", "    novelty: int = 0\n    layers: ")
    assert "Nothing to be done" in project.run(TABLE)
    project.config["encodings"] = ["none", 1, "novel"]
    assert project.trains()[0] == ["other-gt2-novel-s0", "shapes-gt2-novel-s0"]


def test_one_more_seed(project):
    project.config["seeds"] = 2
    assert project.trains()[0] == [name.replace("-s0", "-s1") for name in OTHER_RUNS + SHAPES_RUNS]


def test_one_datasets_hyperparameter_then_two_values_swapped(project):
    before = encodings(project)
    project.config["overrides"] = [*TINY["overrides"], {"dataset": "other", "layers": 1, "heads": 4}]
    assert project.trains()[0] == ["other-gt1-hype1-s0", "other-gt1-none-s0"]
    project.config["overrides"] = [*TINY["overrides"], {"dataset": "other", "layers": 4, "heads": 1}]
    trained, log = project.trains()
    assert trained == ["other-gt4-hype1-s0", "other-gt4-none-s0"]
    assert "2: settings changed (layers 1 → 4, heads 4 → 1)" in log
    assert "heads = 1, layers = 4 for dataset other" in (project.folder / TABLE).read_text()
    assert encodings(project) == before != {}


def test_a_touched_file_trains_and_encodes_nothing(project):
    before = encodings(project)
    os.utime(project.folder / "shapes/nodes.csv")
    assert project.trains()[0] == []
    assert encodings(project) == before


def test_a_changed_data_file_is_noticed_whatever_its_date(project):
    project.edit("other/graphs.csv", "ring", "star")
    os.utime(project.folder / "other/graphs.csv", (1e9, 1e9))
    trained, log = project.trains()
    assert trained == OTHER_RUNS
    assert "2: if the data of other changed" in log


def test_a_deleted_run_is_trained_again(project):
    (folder,) = project.folder.glob("results/quick/runs/shapes-gt2-none-s0-*")
    shutil.rmtree(folder)
    assert project.trains()[0] == ["shapes-gt2-none-s0"]


def test_an_edit_to_attention_retrains_unless_old_runs_are_accepted_and_undoing_it_finds_them(project):
    project.config["datasets"] = ["shapes"]
    project.run(TABLE)
    table, edit = (
        (project.folder / TABLE).read_text(),
        ("fuse(self.nodes(batch))", "fuse(2 * self.nodes(batch))"),
    )
    project.edit("hype/models/gt.py", *edit)
    project.config["reuse_old_runs"] = True
    assert project.trains()[0] == []
    assert "older code" in (project.folder / TABLE).read_text()

    project.config["reuse_old_runs"] = False
    trained, log = project.trains()
    assert trained == SHAPES_RUNS
    assert log.index("2: code changed (hype/models/gt.py)") < log.index("rule train")
    project.edit("hype/models/gt.py", *reversed(edit))
    assert project.trains()[0] == []
    assert (project.folder / TABLE).read_text() == table
