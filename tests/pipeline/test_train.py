"""The training job under trouble."""

import errno
import os
import signal
import subprocess
import sys

import pytest
import torch

from hype.errors import HypeError
from hype.kernels.cpu import threads
from hype.pipeline.direct import plan_run
from hype.pipeline.jobs import TrainJob
from hype.pipeline.stages import Stages
from hype.pipeline.train import train
from hype.records.record import read_record
from hype.spec.settings import Settings
from hype.training.checkpoint import load
from hype.training.learner import Learner
from tests.workflow.project import ROOT, Project


def job_in(folder, **changes):
    source = {"path": str(ROOT / "examples/data/molecules.csv"), "task": "regression", "targets": "logp"}
    settings = Settings(
        sources={"logp": source}, data_dir=folder, results_dir=folder, checkpoint_seconds=0, device="cpu"
    )
    plan = plan_run(settings, "logp", encoding="5", values={"epochs": 4, "dropout": 0.1, "lr": [0.01, 0.02]})
    (job,) = (job for job in plan.jobs.values() if isinstance(job, TrainJob))
    Stages(folder, plan.jobs).prepare(job)
    return job.model_copy(update=changes)


def scores(folders):
    return [(record.valid, record.test) for record in map(read_record, folders)]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    return scores(train(job_in(folder), folder))


def test_a_jobs_threads_reach_the_kernels_and_change_no_weight(tmp_path, monkeypatch):
    shared = []
    run = threads._Team.run
    monkeypatch.setattr(threads._Team, "run", lambda *given: shared.append(1) or run(*given))
    monkeypatch.setattr(threads.config, "NUMBA_NUM_THREADS", 3)
    weights = []
    for count in 1, 3:
        folder = tmp_path / str(count)
        job = job_in(folder)
        assert not shared
        weights.append([load(run / "weights.npz")[0] for run in train(job, folder, count)])
    assert shared
    torch.testing.assert_close(*weights, rtol=0, atol=0)


@pytest.mark.parametrize("writes", [2, 5, 9])
def test_a_full_disk_loses_nothing(tmp_path, monkeypatch, expected, writes):
    job, room = job_in(tmp_path), iter(range(writes))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(HypeError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        train(job, tmp_path)
    assert not job.target.exists()
    assert not list(tmp_path.rglob("*.part"))
    assert scores(train(job, tmp_path)) == expected


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGINT])
def test_a_signal_leaves_a_checkpoint(tmp_path, monkeypatch, expected, number):
    job, step = job_in(tmp_path, checkpoint_seconds=999), Learner.step
    with monkeypatch.context() as patch, pytest.raises(HypeError, match="was stopped"):
        patch.setattr(Learner, "step", lambda *given: signal.raise_signal(number) or step(*given))
        train(job, tmp_path)
    assert len(list(tmp_path.rglob("checkpoint.npz"))) == 1
    assert scores(train(job, tmp_path)) == expected


def test_runs_in_processes_of_their_own_give_the_same_bits(tmp_path, expected):
    assert scores(train(job_in(tmp_path, workers=2), tmp_path)) == expected


def test_code_that_changed_since_the_plan_is_refused(tmp_path):
    job = job_in(tmp_path)
    job.runs[0].codes["cpu"] = "0" * 10
    with pytest.raises(HypeError, match="code changed after the workflow started"):
        train(job, tmp_path)


def test_two_processes_train_a_run_once(tmp_path):
    project = Project(tmp_path, overrides=[{"epochs": 200}])
    both = [project.start("train", "--dataset", "shapes", program="hype") for _ in range(2)]
    logs = [process.communicate()[0] for process in both]
    assert [process.returncode for process in both] == [0, 0], logs
    assert logs[0].splitlines()[-2:] == logs[1].splitlines()[-2:]
    assert "".join(logs).count(" epoch 7/200 ") == 1


def test_jobs_that_start_together_claim_different_gpus(tmp_path):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\nprintf '0\\n1\\n2\\n3\\n'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    env = os.environ | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "TMPDIR": str(tmp_path),
        "CUDA_VISIBLE_DEVICES": "3,1",
    }
    script = "import os\nfrom hype.pipeline.gpus import claim\n"
    script += "with claim():\n print(os.environ['CUDA_VISIBLE_DEVICES'], flush=True)\n input()"

    def job():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, env=env, text=True, **pipes)

    jobs = [job(), job()]
    claimed = [process.stdout.readline() for process in jobs]
    jobs.append(job())
    jobs[1].kill()
    claimed.append(jobs[2].stdout.readline())
    for process in jobs:
        process.kill()
        process.communicate()
    assert sorted(claimed[:2]) == ["1\n", "3\n"]
    assert claimed[2] == claimed[1]
