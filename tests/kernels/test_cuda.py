"""The CUDA backend, beyond the cases that all backends share."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional as F

import hype
from hype.kernels import mobius
from hype.kernels.batch_norm import batch_norm
from hype.kernels.cuda import language, segments
from hype.kernels.pair_attention import pair_attention
from hype.kernels.propagate import propagate
from hype.kernels.route import plain_routes, routes_of
from hype.kernels.rows import gather
from hype.kernels.structure import Links
from tests.kernels.backends import hide_triton, running_on
from tests.kernels.cases import CASES, LINKS, PAIRS
from tests.kernels.compare import assert_close, modules_behind, randn, values_and_gradients
from tests.kernels.test_operations import moved, run
from tests.training.learners import MODELS, learner, output_and_gradients

pytestmark = pytest.mark.gpu
ROOT = Path(hype.__file__).parents[1]
# Between them, these start every program.
COMPILED = [
    "edge_attention-8x10-types",
    "edge_attention-8x10-bias",
    "pair_attention-8x10-edges-table",
    "propagate-80-directed",
    "add-52-1-rows",
    "unit-80",
    "batch_norm-52-padded",
    "pair_states-8x10",
]
PROGRAMS = {
    "edge_attention": ["_forward", "_backward"],
    "pair_attention": ["_lay_out", "_collect"],
    "pair_states": ["_states"],
    "pull": ["_pull"],
    "batch_norm": ["_sum_parts", "_forward", "_backward"],
    "mobius": ["_add_rows", "_unit_rows"],
}


def compiled(names):
    pytest.importorskip("triton")
    environment = {name: value for name, value in os.environ.items() if name != "TRITON_INTERPRET"}
    command = [sys.executable, "-m", "tests.kernels.compile_programs", *names]
    printed = subprocess.run(command, cwd=ROOT, env=environment, check=True, stdout=subprocess.PIPE).stdout
    return {tuple(json.loads(line)) for line in printed.splitlines()}


@pytest.mark.parametrize(
    "names",
    [COMPILED, pytest.param([case.name for case in CASES], marks=pytest.mark.long)],
    ids=["some widths", "every case"],
)
def test_every_program_compiles_for_three_generations_of_cards(names):
    assert compiled(names) == {
        (f"hype.kernels.cuda.{module}", program, capability)
        for module, programs in PROGRAMS.items()
        for program in programs
        for capability in (80, 90, 100)
    }


@pytest.mark.parametrize("name", ["gt-G", "gt-U", "gps-gine", "grit", "gcn"])
def test_a_model_passes_its_trials_and_agrees_with_plain_torch(name, caplog):
    ids = np.array([7, 0, 1, 2])
    with running_on("cuda", trials=True) as device:
        ours = learner(device=device, **MODELS[name])
        found = output_and_gradients(ours, ids)
        assert "hype.kernels.cuda.rows" in modules_behind(ours.model(ours.feed.batch(ids)))
    assert not caplog.records
    with plain_routes():
        assert_close(found, output_and_gradients(ours, ids), 2e-3 if name == "grit" else 2e-4)


@pytest.mark.parametrize("size", [0, 1e-6, 0.05, 0.3, 3, 12, 40, 2000])
@pytest.mark.parametrize("other", ["zero", "same", "across", "opposite", "nearly opposite"])
def test_addition_holds_at_the_origin_and_far_out(size, other):
    a = size * F.normalize(randn(3, 5))
    across = size * F.normalize(randn(5, 3).T.flip(0))
    b = {"zero": 0 * a, "same": a, "across": across, "opposite": -a / 2, "nearly opposite": across / 1e3 - a}
    inputs = a, b[other], torch.tensor(1.0)
    with running_on("cuda") as device:
        found = values_and_gradients(mobius.add, [x.to(device) for x in inputs])
    expected = values_and_gradients(mobius.add, [x.double() for x in inputs])
    assert all(x.isfinite().all() for x in found)
    # Opposite and far out, the true gradient across the line is e^size, and rounding decides the rest.
    compared = 1 if other == "opposite" and size > 12 else None
    assert_close(found[:compared], expected[:compared], 1e-4)


def test_gradients_can_be_differentiated():
    def second_derivative(device):
        links = moved(LINKS, device, None)
        x = randn(links.nodes, 4).to(device).requires_grad_()
        y = gather(propagate(mobius.add(mobius.unit(x), x, 1.0), links), links.senders)
        (first,) = torch.autograd.grad(y.sin().sum(), x, create_graph=True)
        return torch.autograd.grad(first.square().sum(), x)

    with running_on("cuda") as device:
        found = second_derivative(device)
    with plain_routes():
        assert_close(found, second_derivative("cpu"), 1e-4)


def test_attention_weights_are_dropped():
    qkv = torch.ones(PAIRS.nodes, 6)
    with running_on("cuda") as device:
        kept = pair_attention(qkv.to(device), 1, moved(PAIRS, device, None), rate=0.5)
    assert kept.std() > 0.1
    assert float(kept.mean()) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("barred", [False, True])
def test_a_norm_among_padding_draws_the_dropout_of_its_definition(barred, monkeypatch):
    def normed(device):
        torch.manual_seed(0)
        x, y, ones = randn(9, 4).to(device), randn(4, 9).T.to(device), torch.ones(3, 4, device=device)
        return [batch_norm(x, y, 0.5, ones[0], ones[0], ones[1:], True, torch.arange(9, device=device) < 7)]

    if barred:
        monkeypatch.setattr("hype.kernels.cuda.batch_norm._fused", lambda *_: NotImplemented)
    with running_on("cuda") as device:
        found = normed(device)
    with plain_routes():
        assert_close(found, normed(device))


@pytest.mark.parametrize("rows", [0, 256, 257, 70_000])
def test_repeats_of_an_index_are_summed_in_short_pieces(rows, monkeypatch):
    walked = []
    times = segments.Segments.times
    monkeypatch.setattr(
        segments.Segments, "times", lambda self, x: walked.append(self.starts.diff().max()) or times(self, x)
    )
    index = torch.where(randn(rows) < 2, 3, torch.arange(rows) % 6)
    x = randn(rows, 2).round()
    with running_on("cuda") as device:
        found = segments.summed(x.to(device), index.to(device), 8)
    expected = torch.zeros(8, 2).index_add(0, index, x)
    assert torch.equal(found.cpu(), expected)
    hide_triton(monkeypatch)
    assert torch.equal(segments.summed(x, index, 8), expected)
    assert max(walked) <= segments.PIECE


def test_an_index_that_was_changed_is_sorted_again(monkeypatch):
    hide_triton(monkeypatch)
    index = torch.tensor([0, 0, 1])
    assert segments.summed(torch.ones(3, 1), index, 2).tolist() == [[2], [1]]
    index[0] = 1
    assert segments.summed(torch.ones(3, 1), index, 2).tolist() == [[1], [2]]


@pytest.mark.parametrize(
    ("name", "modules"),
    [
        ("propagate-80-directed", {"propagate"}),
        ("propagate-80-symmetric", {"propagate"}),
        ("edge_attention-8x10-types", {"rows"}),
        ("pair_attention-8x10-edges-table", {"rows"}),
        ("add-52-1-rows", set()),
        ("unit-80", set()),
        ("batch_norm-52-padded", set()),
    ],
)
def test_without_triton_torch_does_the_work(name, modules, monkeypatch):
    (case,) = (case for case in CASES if case.name == name)
    hide_triton(monkeypatch)
    monkeypatch.setattr(language, "start", lambda *_: pytest.fail("a program was started"))
    with routes_of("cuda"):
        found, used = run(case, "cuda" if torch.cuda.is_available() else "cpu", torch.float32)
    assert used == {f"hype.kernels.cuda.{module}" for module in modules}
    assert_close(found, run(case, "cpu", torch.float64)[0], case.tolerance)


def test_the_backend_and_its_benchmark_import_without_the_large_libraries():
    script = """
import importlib, pkgutil, sys
sys.modules.update(dict.fromkeys(["triton", "snakemake", "rdkit", "ogb", "dgl"]))
import hype.kernels.cuda, benchmarks.__main__
for found in pkgutil.iter_modules(hype.kernels.cuda.__path__):
    importlib.import_module(f"hype.kernels.cuda.{found.name}")
assert not hype.kernels.cuda.language.has_triton()
assert len(benchmarks.generated.learner("molhiv", "gt", "1", "none", benchmarks.counts.META).epoch(0)) == 1
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


@pytest.mark.parametrize("degree", [1, 14], ids=["sparse", "dense"])
def test_a_hub_hears_all_its_neighbours(degree, caplog):
    nodes = 150
    joined = (randn(nodes, nodes).argsort(1) < degree).index_fill(0, torch.tensor(7), True)
    receivers, senders = joined.nonzero().T.contiguous()
    matrix = joined + torch.eye(nodes, dtype=torch.float64)
    scale = matrix.sum(1, keepdim=True).rsqrt()
    x = randn(nodes, 70)
    with running_on("cuda") as device:
        found = propagate(x.to(device), Links(senders.to(device), receivers.to(device), nodes))
    assert not caplog.records
    assert_close([found], [scale * (matrix @ (scale * x))])
