"""Crashes and failures. Field report: a restart must not delete the checkpoint."""

import random
import subprocess
import time

import psutil
import pytest

from tests.workflow.project import TABLE, Project, kill_tree

PLUGIN = """
import torch
import hype

@hype.encoder("rw")
class Broken(torch.nn.Module):
    def __init__(self, k, width):
        super().__init__()

    def forward(self, h, initial, edge_index):
        return h * torch.nan
"""


def twins(tmp_path, epochs, **config):
    config |= {
        "datasets": ["cluster-gen"],
        "checkpoint_seconds": 0.2,
        "overrides": [{"epochs": epochs, "dropout": 0.1}],
    }
    calm, troubled = (Project(tmp_path / name, **config) for name in ("calm", "troubled"))
    calm.run(TABLE)
    return calm, troubled


def checkpoints(project):
    return list(project.folder.glob("results/quick/runs/*/*/checkpoint*.npz"))


def wait_for_training(project, process):
    def written():
        return sum(path.stat().st_size for path in project.folder.glob("results/quick/runs/*/*/train.log"))

    before = written()
    while written() == before or not checkpoints(project):
        assert process.poll() is None
        time.sleep(0.05)


def test_killed_workflows_resume_and_a_second_one_is_refused(tmp_path):
    calm, project = twins(tmp_path, epochs=12)
    moments = random.Random(0)
    for attempt in range(3):
        process = project.start(TABLE, stdout=subprocess.DEVNULL)
        try:
            wait_for_training(project, process)
            time.sleep(moments.uniform(0, 0.3))
            if attempt == 0:
                members = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
                for member in members:
                    member.suspend()
                assert "Another workflow is running" in project.run(TABLE, fails=True)
                assert project.run("status", program="hype").splitlines()[2].split()[:5] == [
                    "all",
                    "0",
                    "1",
                    "0",
                    "1",
                ]
        finally:
            kill_tree(process)
        assert checkpoints(project) or project.records()
    project.run(TABLE)
    assert project.scores() == calm.scores()
    assert len(calm.scores()) == 2
    assert not checkpoints(project)
    logs = [path.read_text() for path in project.folder.glob("results/quick/runs/*/*/train.log")]
    assert sum(log.count("epoch 1/") for log in logs) <= 4  # no run started afresh each time


@pytest.mark.long
def test_twenty_kills_at_random_moments(tmp_path):
    calm, project = twins(tmp_path, epochs=50, encodings=["none", "lap", 1, 7], seeds=2)
    moments, in_training = random.Random(0), 0
    for _ in range(20):
        process = project.start(TABLE, stdout=subprocess.DEVNULL)
        time.sleep(moments.uniform(1, 12))
        assert process.poll() is None
        kill_tree(process)
        in_training += bool(checkpoints(project))
    project.run(TABLE)
    assert in_training >= 10
    assert project.scores() == calm.scores()
    assert len(calm.scores()) == 8


def test_a_failed_run_stops_no_other_and_leaves_no_table(tmp_path):
    project = Project(tmp_path, plugins="broken.py", encodings=["Broken", "none"])
    (tmp_path / "broken.py").write_text(PLUGIN)
    end = project.run(TABLE, fails=True).splitlines()[-8:]
    (line,) = (line for line in end if line.startswith("Run shapes-gt2-broken-s0-"))
    assert "the training loss is nan in epoch 1" in line
    assert "Traceback" in (tmp_path / line.partition("Log: ")[2]).read_text()
    assert len(project.records()) == 1
    assert not (tmp_path / TABLE).exists()

    status = project.run("status", program="hype")
    assert status.splitlines()[1].split()[:5] == ["benchmarks", "1", "0", "1", "0"]
    assert "Failed: shapes-gt2-broken-s0" in status
    assert "shapes-gt2-broken-s0" in project.run("report", "results/quick", program="hype", fails=True)
    project.run("report", "results/quick", "--partial", program="hype")
    assert "missing" in (tmp_path / "results/quick/partial/tables/benchmarks.md").read_text()

    project.edit("broken.py", "h * torch.nan", "h")
    assert project.trains()[0] == ["shapes-gt2-broken-s0"]
