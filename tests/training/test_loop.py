from dataclasses import replace

import numpy as np
import pytest
import torch

from hype.errors import HypeError
from hype.parts.training import Cosine, InverseRoot, Training
from hype.training.checkpoint import Checkpoints
from hype.training.dataset import TEST, VALID
from hype.training.loop import Loop, Stopped, Supervision
from hype.training.optimiser import Optimiser, Stalls
from tests.graphs.samples import dataset, one_graph
from tests.kernels.compare import randn
from tests.training.learners import MODELS, learner

NOISY = MODELS["gps-gine"] | {
    "dropout": 0.2,
    "attention_dropout": 0.2,
    "epochs": 5,
    "patience": 0,
    "lr": 0.02,
}


def trained(folder, stop_after=None, data=None, **values):
    ours, supervision, steps = (
        learner(data, **NOISY | values),
        Supervision(checkpoint_seconds=0 if stop_after else 99),
        [],
    )

    def on_step(epochs):
        steps.append(epochs)
        if len(steps) == stop_after:
            supervision.stop.set()

    supervision.on_step = on_step
    progress = Loop(ours, Checkpoints(folder), supervision).run()
    history = [(row["lr"], row["train_loss"], row["valid"]) for row in progress.history]
    return ours, progress, (history, ours.optimiser.flat.tolist(), ours.evaluate(TEST)), len(steps)


def test_the_same_seed_gives_the_same_bits_and_another_does_not(tmp_path):
    assert trained(tmp_path)[2] == trained(tmp_path)[2] != trained(tmp_path, seed=1)[2]


@pytest.mark.parametrize("stop_after", [1, 3, 8])
@pytest.mark.parametrize("damaged", [0, 1, 2])
def test_a_stopped_run_ends_with_the_same_bits(tmp_path, stop_after, damaged):
    *_, expected, steps = trained(tmp_path)
    with pytest.raises(Stopped):
        trained(tmp_path, stop_after)
    for path in Checkpoints(tmp_path).paths[:damaged]:
        content = bytearray(path.read_bytes())
        content[content.index(b"adam/mean") + 500] ^= 1
        path.write_bytes(content if "before" not in path.name else content[:5000])
    *_, found, remaining = trained(tmp_path)
    assert found == expected
    assert remaining == [steps - stop_after, steps - stop_after + 1, steps][damaged]


def test_the_best_epoch_is_chosen_on_validation_and_test_labels_play_no_part(tmp_path):
    ours, progress, (history, weights, _), _ = trained(tmp_path, epochs=12, schedule="constant")
    scores = [valid for *_, valid in history]
    assert progress.best_epoch == 1 + np.argmin(scores) < 12
    assert ours.evaluate(VALID)[1] == min(scores)
    graphs, info = dataset()
    graphs.labels[graphs.split == TEST] = 99
    assert trained(tmp_path, data=(graphs, info), epochs=12, schedule="constant")[2][:2] == (history, weights)


def test_on_one_graph_only_training_labels_are_learned_from():
    whole, info = one_graph()
    other = replace(whole, labels=np.where(whole.split[:, None] == 0, whole.labels, 1 - whole.labels))
    first, second = (learner((data, info), backbone="gcn") for data in (whole, other))
    assert first.step(first.epoch(0)[0], 0.1) == second.step(second.epoch(0)[0], 0.1)
    assert first.evaluate(TEST)[1] == pytest.approx(1 - second.evaluate(TEST)[1])


def test_training_stops_when_the_rate_is_spent(tmp_path):
    _, progress, *_ = trained(tmp_path, epochs=200, min_lr=0.004)
    assert len(progress.history) < 200
    assert {row["lr"] for row in progress.history} == {0.02, 0.01, 0.005}


def test_a_non_finite_loss_fails_the_run_by_name(tmp_path):
    with pytest.raises(
        HypeError, match=r"sample-gps2-hype3-hdse-s0-\w+: the \w+ loss is (nan|inf) in epoch 1"
    ):
        trained(tmp_path, lr=1e30)


@pytest.mark.parametrize("kind", ["classes", "binary", "regression"])
@pytest.mark.parametrize("level", ["graph", "node"])
def test_every_task_is_learned(tmp_path, kind, level):
    values = {
        "dropout": 0,
        "attention_dropout": 0,
        "schedule": "cosine",
        "batch_size": 32,
        "epochs": 12,
        "bias": "none",
        "width": 32,
    }
    _, _, (_, _, (_, score)), _ = trained(
        tmp_path, data=dataset(200, level, kind), standardise=True, **values
    )
    assert (score < 0.1) if kind == "regression" else (score > 0.75), score


@pytest.mark.parametrize(("name", "theirs"), [("adam", torch.optim.Adam), ("adamw", torch.optim.AdamW)])
def test_optimiser_agrees_with_torch(name, theirs):
    models = [torch.nn.Sequential(torch.nn.Linear(3, 16), torch.nn.Linear(16, 1)) for _ in range(2)]
    models[1].load_state_dict(models[0].state_dict())
    ours = Optimiser(models[0], Training(optimizer=name, weight_decay=0.1, clip=0.5))
    reference = theirs(models[1].parameters(), lr=0.01, weight_decay=0.1)
    for _ in range(5):
        ours.begin(0.01)
        reference.zero_grad()
        for x in randn(4, 3), randn(6, 3):
            ours.add(models[0](x).square().sum())
            (models[1](x).square().sum() / 2).backward()
        torch.nn.utils.clip_grad_norm_(models[1].parameters(), 0.5)
        ours.step()
        reference.step()
    torch.testing.assert_close(models[0].state_dict(), models[1].state_dict())


def test_plateau_agrees_with_torch():
    optimiser = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    theirs, ours = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.5, patience=2), Stalls()
    for loss in np.random.default_rng(0).random(40) + np.linspace(2, 0, 40):
        theirs.step(loss)
        ours.observe(loss, 2)
        assert 0.5**ours.halvings == optimiser.param_groups[0]["lr"]
    assert ours.halvings > 1


def test_schedules():
    found = [Cosine(warmup=10).rate(1, epoch * 1000, 1000, 110) for epoch in (0, 5, 10, 60, 110)]
    assert found == pytest.approx([0, 0.5, 1, 0.5, 0], abs=1e-4)
    found = [InverseRoot(warmup=5000).rate(1, step, 10, 100) for step in (0, 2500, 5000, 20_000)]
    assert found == pytest.approx([1e-6, 0.5, 1, 0.5], abs=1e-6)


def test_learners_that_take_turns_have_the_bits_that_they_have_alone():
    def steps(*seeds):
        learners = [learner(**NOISY, seed=seed) for seed in seeds]
        for ids in learners[0].epoch(0):
            for one in learners:
                one.step(ids, 0.01)
                torch.rand(len(seeds))
        return learners[0].optimiser.flat

    assert torch.equal(steps(0), steps(0, 1, 2))


def test_a_learner_leaves_the_callers_generator_alone():
    before = torch.get_rng_state()
    ours = learner(**NOISY)
    ours.step(ours.epoch(0)[0], 0.01)
    assert torch.equal(torch.get_rng_state(), before)


def test_bfloat16_reads_the_new_weights_inside_a_callers_autocast():
    def losses():
        ours = learner(precision="bfloat16", dropout=0)
        return [float(ours.step(ours.epoch(0)[0], 0.01)) for _ in range(3)]

    expected = losses()
    with torch.autocast("cpu", enabled=False):
        assert losses() == expected
