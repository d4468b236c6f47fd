"""The seeds of one setting, side by side in one process."""

import itertools
import os
import signal
import threading
from functools import partial
from pathlib import Path

import pytest
import torch
from filelock import FileLock

from hype.errors import HypeError
from hype.library.process import borrowed
from hype.pipeline.jobs import TrainJob
from hype.pipeline.plan import Plan
from hype.pipeline.stages import Stages
from hype.pipeline.train import LOCK, train
from hype.records.record import RECORD, WEIGHTS, read_record
from hype.records.stores import read_index
from hype.spec.settings import Settings
from hype.studies.catalogue import dataset_named
from hype.studies.grid import Grid, StudyPlan
from hype.training import checkpoint
from hype.training.learner import Learner
from tests.training.graphs import needs_card

pytestmark = pytest.mark.gpu
SHAPES = {"path": str(Path(__file__).parents[2] / "examples/data/shapes"), "task": "classification"}


def plan_in(folder, device, backbone="gt", **values):
    settings = Settings(
        sources={"shapes": SHAPES}, data_dir=folder, results_dir=folder, device=device, runs_per_gpu=3
    )
    data = dataset_named("shapes", settings)
    values = {"epochs": 3, "batch_size": 4, "layers": 1, "width": 8, "dropout": 0.1} | values
    runs = list(Grid(settings, "benchmarks", [data]).runs(data, backbone, "1", "none", range(3), **values))
    plan = Plan(settings, {"benchmarks": StudyPlan("runs", runs, 1)})
    (job,) = (job for job in plan.jobs.values() if isinstance(job, TrainJob))
    return plan, job


def job_in(folder, device, workers=3):
    plan, job = plan_in(folder, device)
    Stages(folder, plan.jobs).prepare(job)
    return job.model_copy(update={"workers": workers, "together": True})


def outcome(folder):
    record, weights = read_record(folder), checkpoint.load(folder / WEIGHTS)[0]["model"]
    return record.valid, record.test, [x.tolist() for x in weights.values()]


def trained(job, folder):
    with borrowed():
        return [outcome(run) for run in train(job, folder)]


def folders(job, results):
    return [run.folder(results, "runs", read_index(run.graphs)["digest"], job.device) for run in job.runs]


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=needs_card)])
def device(request):
    return request.param


@pytest.fixture(scope="module")
def alone(tmp_path_factory, device):
    folder = tmp_path_factory.mktemp("alone")
    return trained(job_in(folder, device, workers=1), folder)


def before_each_step(monkeypatch, action):
    step = Learner.step
    monkeypatch.setattr(Learner, "step", lambda self, *given: (action(self), step(self, *given))[1])


@pytest.mark.parametrize("workers", [2, 3])
def test_runs_take_turns_and_have_the_bits_that_they_have_alone(
    tmp_path, monkeypatch, caplog, device, alone, workers
):
    seeds, streams = [], set()

    def note(learner):
        seeds.append(learner.spec.seed)
        streams.add(torch.cuda.current_stream() if device == "cuda" else threading.get_ident())

    before_each_step(monkeypatch, note)
    assert trained(job_in(tmp_path, device, workers), tmp_path) == alone
    assert alone[0] != alone[1]
    assert len(streams) == workers
    assert len(list(itertools.groupby(seeds))) > 9  # unbroken stretches of one run
    assert not caplog.records


def test_others_take_a_turn_while_a_run_waits_for_its_validation(tmp_path, monkeypatch, device):
    events = []
    predict = Learner.predict

    def noted(learner, *given):
        events.append("waits")
        found = predict(learner, *given)
        events.append("has it")
        return found

    monkeypatch.setattr(Learner, "predict", noted)
    trained(job_in(tmp_path, device), tmp_path)
    assert ("waits", "waits") in itertools.pairwise(events)


@pytest.mark.parametrize("cause", ["ZeroDivisionError", "loss is nan"])
def test_one_that_fails_or_diverges_does_not_stop_the_others(tmp_path, monkeypatch, device, alone, cause):
    def spoil(learner):
        if learner.spec.seed == 1:
            learner.optimiser.flat.fill_(torch.nan if "nan" in cause else 1 / 0)

    job = job_in(tmp_path, device)
    before_each_step(monkeypatch, spoil)
    with pytest.raises(HypeError, match=rf"^Run \S+-s1-\w+ failed: [^\n]*{cause}[^\n]*$"):
        trained(job, tmp_path)
    assert list(map(outcome, folders(job, tmp_path)[::2])) == alone[::2]


def test_a_signal_leaves_a_checkpoint_of_each(tmp_path, monkeypatch, device, alone):
    job, steps, started = job_in(tmp_path, device), itertools.count(), set()

    def interrupt(learner):
        started.add(learner.spec.seed)
        if len(started) == 3 and next(steps) == 4:
            os.kill(os.getpid(), signal.SIGUSR1)

    with (
        monkeypatch.context() as patch,
        pytest.raises(HypeError, match=r"^[^\n]*was stopped.* So do 2 more\.$"),
    ):
        before_each_step(patch, interrupt)
        trained(job, tmp_path)
    assert len(list(tmp_path.rglob("checkpoint.npz"))) == 3
    assert trained(job, tmp_path) == alone


def test_a_run_that_another_process_holds_delays_no_other(tmp_path, monkeypatch, device, alone):
    job = job_in(tmp_path, device)
    first, *others = folders(job, tmp_path)
    first.mkdir(parents=True)
    lock = FileLock(first / LOCK, thread_local=False)
    lock.acquire()
    remove = checkpoint.Checkpoints.remove

    def release_after_the_others(checkpoints):
        remove(checkpoints)
        if all((folder / RECORD).exists() for folder in others):
            lock.release()

    monkeypatch.setattr(checkpoint.Checkpoints, "remove", release_after_the_others)
    monkeypatch.setattr(
        "hype.pipeline.train.FileLock", partial(FileLock, timeout=120)
    )  # or a fault would hang
    assert trained(job, tmp_path) == alone


@pytest.mark.parametrize(
    ("backbone", "together", "cores"), [("gt", True, 1), ("gps", True, 1), ("sat", False, 3)]
)
def test_only_runs_whose_steps_are_captured_share_a_process(tmp_path, backbone, together, cores):
    _, job = plan_in(tmp_path, "cuda", backbone, **({"structure_width": 4} if backbone == "gps" else {}))
    assert (job.workers, job.together, job.threads) == (3, together, cores)
