"""The number of threads changes no bit."""

import threading
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch

from hype.jit import kernel
from hype.kernels.batch_norm import batch_norm
from hype.kernels.cpu import threads as module
from hype.kernels.cpu.edge_attention import _cuts
from hype.kernels.cpu.threads import claimed, parts_for, share, threads
from hype.kernels.dropout import drop
from hype.kernels.edge_attention import edge_attention
from hype.kernels.layer_norm import norm_relu_dropout
from hype.kernels.linear import linear
from hype.kernels.pair_attention import edge_mask, pair_attention
from hype.kernels.propagate import propagate
from hype.kernels.sublayer import sublayer
from hype.library.process import borrowed
from hype.training.devices import repeatable
from tests.kernels.cases import Buffer, Case
from tests.kernels.compare import assert_close, randn, structure
from tests.kernels.test_operations import run

LINKS, PAIRS = structure([nx.gnm_random_graph(5 + 7 * k % 60, 6 * k, seed=k) for k in range(80)])
N, EDGES, D = LINKS.nodes, len(LINKS.senders), 40
X, QKV = randn(N, D).round(), randn(N, 3 * D)
NORM = randn(D), randn(D).flip(0), Buffer(torch.ones(2, D))
# Whole numbers, and a bias off their grid, keep clear of ReLU's kink.
MAPS = randn(2 * D, D).round(), randn(2 * D).round() + 0.5, randn(D, 2 * D), Buffer(randn(D))
TYPES, ROWS = torch.arange(EDGES) % 5, torch.arange(PAIRS.size) % 7


def cases(rate):
    return [
        Case(linear, "", X, *MAPS[:2], True),
        Case(drop, "", QKV, rate),
        Case(batch_norm, "", X + 30, X.flip(0), rate, *NORM, True),
        Case(norm_relu_dropout, "", X, *NORM[:2], rate),
        Case(sublayer, "", X, None, *MAPS, rate, rate, *NORM),
        Case(propagate, "", X, replace(LINKS, symmetric=True)),
        Case(edge_attention, "types", QKV, 4, LINKS, randn(5, D), TYPES),
        Case(edge_attention, "gates", QKV, 4, LINKS, randn(EDGES, D), None, True, randn(EDGES, 4)),
        Case(pair_attention, "", QKV, 4, PAIRS, Buffer(edge_mask(LINKS, PAIRS)), randn(7, 4), ROWS, rate),
    ]


@pytest.fixture(autouse=True)
def as_in_a_run(monkeypatch):
    monkeypatch.setattr(module.config, "NUMBA_NUM_THREADS", 8)
    with borrowed():
        repeatable("cpu")
        yield


@pytest.mark.parametrize("case", cases(0.0), ids=lambda case: case.name)
def test_many_parts_agree_with_the_definition(case):
    assert parts_for(N) >= 8
    found, modules = run(case, "cpu", torch.float32)
    assert modules
    assert_close(found, run(case, "cpu", torch.float64)[0], case.tolerance)


@pytest.mark.parametrize("case", cases(0.2), ids=lambda case: case.name)
def test_any_number_of_threads_gives_the_bits_of_one(case):
    alone, _ = run(case, "cpu", torch.float32)
    for count in 2, 3, 8:
        with threads(count):
            for _ in range(3):
                assert all(map(torch.equal, run(case, "cpu", torch.float32)[0], alone))


@kernel
def _meet(turn, arrived, tiny):
    """Neither of two parts ends before the other has begun, so one thread cannot take both."""
    for part, _, _ in claimed(turn, 2):
        module._add(arrived, 0, 1)
        for _ in range(20_000_000):
            if module._read(arrived, 0) == 2:
                tiny[part] *= np.float32(1e-10)
                break
            module._give_way()


def test_a_helper_takes_a_part_flushes_denormals_and_goes_home():
    before = threading.active_count()
    share(_meet, 1, np.ones(1, np.int64), np.ones(2, np.float32))  # compiles
    with threads(2):
        for _ in range(3):
            tiny = np.full(2, 1e-30, np.float32)
            threading.Event().wait(0.05)  # long enough to fall asleep
            share(_meet, 2, np.zeros(1, np.int64), tiny)
            assert tiny.view(np.int32).tolist() == [0, 0]
    assert threading.active_count() == before


@pytest.mark.parametrize("parts", [1, 4, 32])
def test_no_edge_joins_two_parts(parts):
    cuts = _cuts(LINKS.starts.numpy(), LINKS.senders.numpy(), parts)
    assert cuts[0] == 0 and cuts[-1] == N and np.diff(cuts).max() < N / parts + PAIRS.largest
    sending, receiving = (
        cuts.searchsorted(ends.numpy(), "right") for ends in (LINKS.senders, LINKS.receivers)
    )
    assert (sending == receiving).all()
