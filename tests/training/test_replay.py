"""Captured steps: on a card if there is one, and always with a stand-in on the CPU."""

import itertools
import weakref
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import torch

from hype.training import replay
from hype.training.checkpoint import Checkpoints
from hype.training.dataset import TEST, VALID
from hype.training.loop import Loop, Stopped, Supervision
from tests.graphs.samples import dataset, one_graph
from tests.kernels.backends import running_on
from tests.kernels.compare import assert_close
from tests.training.graphs import capturing_on, graphs_on_the_cpu, needs_card
from tests.training.learners import MODELS, learner

pytestmark = pytest.mark.gpu
NOISY = dict.fromkeys(("dropout", "attention_dropout", "pe_dropout", "bias_dropout"), 0.1) | {"clip": 1}
PADDED = [name for name, values in MODELS.items() if values.get("backbone", "gt") in ("gt", "gps")]
DATA = dataset(40)
IDS = np.array([7, 0, 1, 2, 12])


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_card)])
def device(request, monkeypatch):
    with capturing_on(request.param, monkeypatch):
        yield request.param


def course(ours, ids=IDS, steps=4):
    """The same graphs in another order have the same shape. Returns all that steps and scoring leave."""
    found = []
    for number in range(steps):
        order = ours.epoch(0)[0] if ours.feed.info.single_graph else np.roll(ids, number)
        found += [ours.step(order, 0.01 / (1 + number)), torch.tensor(ours.predict(VALID)[1])]
    ours.model.load_state_dict(ours.model.state_dict())
    found += [torch.tensor(ours.predict(split)[1]) for split in (VALID, TEST)]
    return [*found, ours.optimiser.flat, *ours.model.buffers(), *ours.random.states.values()]


def assert_as_if_eager(ours, twin, *given):
    found = course(ours, *given)
    with replay.eagerly():
        torch.testing.assert_close(found, course(twin, *given), rtol=0, atol=0)
    assert not twin.replayer.graphs


def assert_replayed(caplog, data, device, ids=IDS, **values):
    ours, twin = (learner(data, device, **NOISY | values) for _ in range(2))
    assert_as_if_eager(ours, twin, ids)
    assert not caplog.records
    assert {shape[0] for shape in ours.replayer.graphs} == {"_descend", "_output"}
    return ours


@pytest.mark.parametrize("name", PADDED)
def test_replays_give_the_bits_of_eager_steps(name, device, caplog):
    assert_replayed(caplog, DATA, device, **MODELS[name])


@pytest.mark.parametrize("name", MODELS)
def test_on_one_graph_every_model_is_replayed(name, device, caplog):
    assert len(assert_replayed(caplog, one_graph(), device, **MODELS[name]).replayer.graphs) == 2


def test_dense_graphs_with_weighted_classes_are_replayed(device, caplog):
    graphs, info = dataset(24, "node", "classes", edges=None, degree=9, smallest=26)
    info = info.model_copy(update={"task": info.task.model_copy(update={"metric": "balanced_accuracy"})})
    assert assert_replayed(caplog, (graphs, info), device, encoding="1").model.backbone.masked


@pytest.mark.parametrize("values", [{"accumulate": 2}, {"precision": "bfloat16"}, {"standardise": True}])
def test_so_are_other_kinds_of_step(values, device, caplog):
    assert_replayed(caplog, DATA, device, np.tile(IDS, values.get("accumulate", 1)), encoding="lap", **values)


@pytest.mark.skipif(torch.cuda.is_available(), reason="the other tests run them on the card")
@pytest.mark.parametrize("values", [{"encoding": "3"}, {"attention": "all", "bias": "spd"}])
def test_triton_programs_are_replayed_on_padded_batches(values, caplog):
    with running_on("cuda", trials=True), graphs_on_the_cpu():
        ours, twin = (learner(DATA, layers=1, **values) for _ in range(2))
        twin.replayer = None
        for number in range(3):
            ours.step(np.roll(IDS, number), 0.0)
            twin.step(np.roll(IDS, number), 0.0)
    assert len(ours.replayer.graphs) == 1
    assert not caplog.records
    assert_close([ours.optimiser.state["mean"]], [twin.optimiser.state["mean"]], 1e-4)


@pytest.mark.parametrize("name", PADDED)
@pytest.mark.parametrize("ids", [IDS, np.arange(3, 40), np.array([0])], ids=["some", "many", "one node"])
def test_padding_changes_no_result(name, ids, device):
    found = []
    for padded in True, False:
        ours = learner(DATA, device, **MODELS[name], batch_size=40)
        ours.replayer = ours.replayer if padded else None
        loss = ours.step(ids, 0.0)
        found.append(
            [loss, ours.optimiser.gradient, *ours.model.buffers(), torch.tensor(ours.predict(TEST)[1])]
        )
    assert_close(*found, 2e-4)


def test_padding_that_is_unlike_all_real_nodes_does_not_overflow(device):
    graphs, info = dataset(8, degree=30, edges=None)
    same = replace(graphs, node_codes=np.ones_like(graphs.node_codes))
    assert learner((same, info), device, layers=12).step(np.full(5, 3), 0.01).isfinite()


def test_a_stopped_run_ends_with_the_same_bits(tmp_path, device, caplog):
    def trained(stop_at=None):
        ours = learner(DATA, device, **NOISY, encoding="1", bias="spd", layers=1, epochs=3, schedule="cosine")
        supervision = Supervision(on_step=lambda epochs: epochs == stop_at and supervision.stop.set())
        history = Loop(ours, Checkpoints(tmp_path), supervision).run().history
        assert ours.replayer.graphs
        return [row["train_loss"] for row in history], ours.optimiser.flat.tolist(), ours.evaluate(VALID)

    expected = trained()
    with pytest.raises(Stopped):
        trained(1.25)
    assert trained() == expected
    assert not caplog.records


@pytest.mark.parametrize(
    ("fault", "spoil"),
    [("fails", lambda x: x * float(x.detach().sum())), ("differs", lambda x: x * 1.001)],
    ids=["the host reads a value", "a replay differs"],
)
def test_after_a_bad_capture_the_run_goes_on_eagerly_and_says_so_once(fault, spoil, device, caplog):
    def spoil_the_capture(module, _, output):
        """In the second of its two batches, after those of two eager steps."""
        return spoil(output) if module.training and next(batches) == 5 else output

    for _ in range(2):
        batches = itertools.count()
        ours, twin = (learner(DATA, device, **NOISY, accumulate=2) for _ in range(2))
        ours.model.head.register_forward_hook(spoil_the_capture)
        assert_as_if_eager(ours, twin, np.tile(IDS, 2))
        assert not ours.replayer.graphs
    (record,) = caplog.records
    assert f"CUDA graph {fault}" in record.message


def test_a_run_that_diverges_does_not_blame_the_graph(device, caplog):
    ours = learner(DATA, device)
    ours.optimiser.flat.fill_(torch.nan)
    assert all(ours.step(IDS, 0.01).isnan() for _ in range(3))
    assert ours.replayer.graphs and not caplog.records


@pytest.mark.parametrize(("limit", "graphs"), [("number", 1), ("memory", 0), ("switch", 0)])
def test_graphs_are_bounded(limit, graphs, device, monkeypatch, caplog):
    if limit == "switch":
        monkeypatch.setenv(replay.SWITCH, "0")
    ours, twin = (learner(DATA, device, **NOISY, layers=1) for _ in range(2))
    if limit == "number":
        monkeypatch.setattr(replay, "MOST_GRAPHS", 1)
    # Undone before the stand-in for graphs is, which patches it too.
    with patch.object(torch.cuda, "mem_get_info", lambda: (4 if limit == "memory" else 9, 10)):
        assert_as_if_eager(ours, twin)
    assert len(ours.replayer.graphs) == graphs
    assert not caplog.records


def test_graphs_go_with_their_learner(device):
    """Left to the garbage collector, they would hold their memory through later runs."""
    ours = learner(DATA, device, layers=1)
    course(ours, steps=2)
    replayer = weakref.ref(ours.replayer)
    del ours
    assert replayer() is None


@pytest.mark.parametrize("values", [{"backbone": "SAGE"}, {"encoding": "Gated"}])
def test_plugins_step_eagerly(values, device):
    plugins = [str(Path(__file__).parents[2] / "examples" / name) for name in ("plugin.py", "backbone.py")]
    assert learner(one_graph(), device, plugins, **values).replayer is None


def test_so_does_a_model_that_would_see_the_padding(device):
    assert learner(DATA, device, **MODELS["gcn-edges"]).replayer is None
