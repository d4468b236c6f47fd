from dataclasses import replace

import networkx as nx
import pytest
import torch
from torch.nn import functional as F
from torch_geometric.nn import SimpleConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from hype.kernels import linear, mobius
from hype.kernels.batch_norm import batch_norm
from hype.kernels.dropout import dropout
from hype.kernels.layer_norm import norm_relu_dropout
from hype.kernels.propagate import propagate
from hype.kernels.rows import gather, segment_max, segment_softmax, segment_sum
from tests.kernels.compare import assert_routes_agree, assert_same, randn, structure

WIDTHS = [3, 16, 52, 80, 131]


@pytest.mark.parametrize(
    ("rows", "ins", "outs"), [(1, 1, 1), (7, 3, 5), (97, 80, 240), (203, 131, 17), (0, 4, 4)]
)
@pytest.mark.parametrize("relu", [False, True])
def test_linear(rows, ins, outs, relu):
    def theirs(x, weight, bias=None):
        return F.linear(x, weight, bias).relu() if relu else F.linear(x, weight, bias)

    inputs = randn(ins, rows).T, randn(outs, ins), randn(outs)
    assert_same(lambda *xs: linear._Linear.apply(*xs, relu), theirs, inputs)
    assert_same(lambda *xs: linear._Linear.apply(*xs, None, relu), theirs, inputs[:2])


def seeded(function):
    def call(*inputs):
        torch.manual_seed(0)
        return function(*inputs)

    return call


def test_dropout_has_the_rate_no_pattern_and_its_own_gradient():
    torch.manual_seed(0)
    x = torch.ones(2000, 101, requires_grad=True)
    first, second = dropout(x, 0.25, True), dropout(x, 0.25, True)
    assert first.unique().tolist() == pytest.approx([0, 4 / 3])
    assert ((first == 0).float().mean(0) - 0.25).abs().max() < 0.04
    for other in second, first.roll(1, 0), first.roll(1, 1):
        assert abs(torch.corrcoef(torch.stack([first.flatten(), other.flatten()]))[0, 1]) < 0.01
    assert torch.equal(torch.autograd.grad(first.sum(), x)[0], first)
    assert dropout(x, 0.25, False) is x


@pytest.mark.parametrize("d", WIDTHS)
@pytest.mark.parametrize("rate", [0.0, 0.3, None])
def test_batch_norm(d, rate):
    running, theirs = torch.stack([torch.zeros(d), torch.ones(d)]), torch.nn.BatchNorm1d(d)

    def ours(x, y, weight, bias):
        return batch_norm(x, None if rate is None else y, rate, weight, bias, running, True)

    def reference(x, y, weight, bias):
        x = x if rate is None else x + dropout(y, rate, True)
        return F.batch_norm(x, theirs.running_mean, theirs.running_var, weight, bias, True)

    assert_same(seeded(ours), seeded(reference), [randn(77, d) + 30, randn(d, 77).T, randn(d), randn(d) + 1])
    x = randn(5, d)
    torch.testing.assert_close(
        batch_norm(x, None, 0, theirs.weight, theirs.bias, running, False), theirs.eval()(x)
    )


@pytest.mark.parametrize("d", WIDTHS)
@pytest.mark.parametrize("rate", [0.0, 0.5])
def test_layer_norm(d, rate):
    assert_same(
        seeded(lambda *inputs: norm_relu_dropout(*inputs, rate)),
        seeded(lambda x, weight, bias: dropout(F.layer_norm(x, [d], weight, bias).relu(), rate, True)),
        [randn(33, d) + 2, randn(d), randn(d).flip(0)],
        1e-4,
    )


@pytest.mark.parametrize("d", WIDTHS)
def test_rows(d):
    index = torch.tensor([4, 0, 4, 2, 4, 0])
    ties = randn(6, d).round()
    assert_routes_agree(lambda x: gather(x, index), [ties])
    assert_routes_agree(lambda x: gather(x, index.view(2, 3)), [ties])
    for reduce in segment_sum, segment_max, segment_softmax:
        assert_routes_agree(lambda x, reduce=reduce: reduce(x, index, 6), [ties])
    assert torch.equal(segment_max(ties, index, 6)[:2], torch.stack([ties[[1, 5]].amax(0), torch.zeros(d)]))
    ties[0] = 0
    assert_routes_agree(mobius.unit, [ties])
    torch.testing.assert_close(mobius.unit(ties), F.normalize(ties))


@pytest.mark.parametrize("d", WIDTHS)
@pytest.mark.parametrize("directed", [False, True])
def test_propagation_agrees_with_pyg(d, directed):
    links, _ = structure([nx.empty_graph(2), nx.gnm_random_graph(40, 90, seed=0, directed=directed)])
    links = replace(links, symmetric=not directed)
    index, weight = gcn_norm(torch.stack([links.senders, links.receivers]), num_nodes=42)
    assert_same(lambda x: propagate(x, links), lambda x: SimpleConv()(x, index, weight), [randn(42, d)])
    assert_routes_agree(lambda x: propagate(x, links), [randn(42, d)])
