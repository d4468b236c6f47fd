"""What a step costs on the CUDA route, counted without a card."""

from collections import Counter

import pytest
import torch

from benchmarks import generated, kernels
from benchmarks.counts import META, Count, count_step
from hype.kernels.cuda import language
from hype.training.learner import Learner
from tests.graphs.samples import dataset
from tests.kernels.backends import hide_triton
from tests.training.graphs import capturing_on
from tests.training.learners import MODELS, learner

pytestmark = pytest.mark.gpu
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
needs_triton = pytest.mark.skipif(not language.has_triton(), reason="Triton is not installed")


def test_the_count_follows_launches_and_memory():
    with Count(100) as count:
        x = torch.empty(1000, device=META)
        for _ in range(3):
            x = x.view(-1).exp()
        x.index_add_(0, torch.empty(0, dtype=torch.long, device=META), x[:0])
    assert (count.launches, count.walks, count.peak, count.held) == (4, 1, 8100, 4100)


@needs_triton
def test_hype_adds_under_15_percent_to_the_launches_on_molhiv():
    linear, hyperbolic = (
        count_step(generated.learner("molhiv", "gt", encoding, "none", META)) for encoding in ("lap", "1")
    )
    assert hyperbolic.calls["hype.kernels.cuda.mobius._add_rows"]
    assert linear.launches < hyperbolic.launches < 1.15 * linear.launches


@needs_triton
@pytest.mark.parametrize("name", MODELS)
def test_no_step_walks_the_repeats_of_an_index(name):
    assert not count_step(learner(device="meta", **MODELS[name])).walks


@needs_triton
@pytest.mark.parametrize("static_shapes", [False, True])
def test_nor_does_a_step_on_dense_graphs_with_weighted_classes(static_shapes):
    ours = generated.learner("cluster", "gt", "1", "none", META, layers=1, static_shapes=static_shapes)
    assert not count_step(ours).walks


def test_plain_torch_does_walk_them():
    assert count_step(learner(dataset(), "meta"), plain=True).walks


@pytest.mark.parametrize(("backbone", "triton"), [("gcn", False), ("jknet", True), ("gcnii", True)])
def test_128_layers_on_physics_need_under_8_gb(backbone, triton, monkeypatch):
    if not triton:
        hide_triton(monkeypatch)
    count = count_step(generated.learner("physics", backbone, "2", "none", META, layers=128))
    one_state_a_layer = 128 * generated.SHAPES["physics"].nodes * 64 * 4
    assert one_state_a_layer < count.peak < 8e9


@needs_triton
def test_grit_keeps_half_as_much_for_its_pairs():
    ours = generated.learner("cluster", "grit", "none", "none", META, layers=6)
    assert count_step(ours).peak < 0.55 * count_step(ours, plain=True).peak


def test_the_benchmark_times_the_kernels_beside_plain_torch_and_replays_beside_eager_steps(
    monkeypatch, capsys
):
    monkeypatch.setattr(kernels, "TURNS", 1)
    monkeypatch.setattr(kernels, "CASES", {"small": ("molhiv", "gt", "1", "none", {"layers": 1})})
    with capturing_on(DEVICE.type, monkeypatch):
        rows = list(kernels.compare(DEVICE))
    assert [(row.case, row.baseline) for row in rows] == [
        ("small", "plain-torch"),
        ("small-captured", "eager"),
    ]
    assert all(row.ratio > 0 and row.memory_ratio > 0 for row in rows)
    assert "nothing was captured" not in capsys.readouterr().out


def test_the_sweep_trains_every_seed_beside_pyg(monkeypatch):
    sweep = pytest.importorskip("benchmarks.sweep", reason="PyG is not installed")
    for name, value in {"SEEDS": 3, "BATCHES": 2, "EPOCHS": 1}.items():
        monkeypatch.setattr(sweep, name, value)
    seeds, step = [], Learner.step
    monkeypatch.setattr(
        Learner, "step", lambda self, ids, lr: (seeds.append(self.spec.seed), step(self, ids, lr))
    )
    row = sweep.compare(DEVICE, layers=1, batch_size=8)
    assert row.ratio > 0
    assert Counter(seeds) == {0: 5, 1: 4, 2: 4}  # the first takes one more, for its memory
