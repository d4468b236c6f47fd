import geoopt
import networkx as nx
import numpy as np
import pytest
import torch
from torch.nn import functional as F

import hype
from hype.kernels.structure import Links
from hype.parts.categories import CATEGORIES, FLAT
from tests.graphs.samples import dataset
from tests.kernels.compare import randn
from tests.training.learners import learner


def test_categories_are_numbered_as_in_the_paper():
    described = {name: (arm.initial, arm.manifold, arm.network) for name, arm in CATEGORIES.items()}
    assert described["1"] == ("lap", "hyperboloid", "hgcn")
    assert described["4"] == ("lap", "poincare", "hnn")
    assert described["6"] == ("rw", "hyperboloid", "hnn")
    assert described["7"] == ("rw", "poincare", "hgcn")


@pytest.mark.parametrize("encoding", ["lap", "rw", *FLAT, *CATEGORIES])
@pytest.mark.parametrize("layers", [1, 3])
def test_every_encoder_parameter_gets_a_gradient_and_changes(encoding, layers):
    ours = learner(encoding=encoding, pe_layers=layers, learn_curvature=True, width=32)
    positions, ids = ours.model.positions, np.arange(3, 8)
    before = [parameter.clone() for parameter in positions.parameters()]
    for _ in range(3):
        ours.step(ids, 0.01)
    gradients = torch.autograd.grad(ours.model(ours.feed.batch(ids)).sum(), list(positions.parameters()))
    for old, new, gradient in zip(before, positions.parameters(), gradients, strict=True):
        assert (old != new).float().mean() > 0.25  # ReLUs that are off account for the rest
        assert (gradient != 0).float().mean() > 0.25
    if encoding not in ("lap", "rw"):
        count = 5 * 32 + layers * (32 * 32 + 32) + (layers + 1) * (encoding in CATEGORIES)
        assert sum(parameter.numel() for parameter in positions.parameters()) == count


@pytest.mark.parametrize("unit", [True, False])
@pytest.mark.parametrize("category", [3, 4])
def test_matches_the_method_written_out_on_the_ball(category, unit):
    graph, ball = nx.gnm_random_graph(9, 14, seed=0), geoopt.PoincareBall(torch.tensor(0.6, dtype=float))
    module, h, initial = (
        hype.HyPE(3, 7, category, layers=2, curvature=0.6, gain=0.5, unit_positions=unit),
        randn(9, 7),
        randn(9, 3),
    )
    module.biases.data = 0.3 * randn(2, 7)
    found = module(h, initial, torch.tensor(list(graph.to_directed().edges)).T)

    module, joined = module.double(), torch.tensor(nx.to_numpy_array(graph) + np.eye(9))
    mixing = joined / (joined.sum(0) * joined.sum(1, True)).sqrt()
    point = ball.expmap0(F.normalize(module.lift(initial.double())))
    for i, layer in enumerate(module.layers):
        point = ball.expmap0(ball.logmap0(point).relu()) if i else point
        point = ball.mobius_add(ball.mobius_matvec(layer.weight, point), ball.expmap0(module.biases[i]))
        point = ball.expmap0(mixing @ ball.logmap0(point)) if category == 3 else point
    positions = F.normalize(ball.logmap0(point)) if unit else ball.logmap0(point)
    ends = ball.expmap0(F.normalize(h.double())), ball.expmap0(0.5 * positions)
    torch.testing.assert_close(found, 7**0.5 * ball.logmap0(ball.mobius_add(*ends)).float())


@pytest.mark.parametrize("encoding", ["1", "flat-lap-hgcn"])
@pytest.mark.parametrize("unit", [True, False])
def test_only_positions_that_keep_their_length_tell_degrees_apart(encoding, unit):
    ours = learner(encoding=encoding, pe_layers=1, unit_positions=unit)
    module = ours.model.positions
    leaves = 7
    senders, receivers = torch.tensor(list(nx.star_graph(leaves).to_directed().edges)).T.flip(0)
    lengths = module.encode(torch.ones(leaves + 1, 4), Links(senders, receivers, leaves + 1)).norm(dim=1)
    link = (2 * (leaves + 1)) ** -0.5
    hub, leaf = 1 / (leaves + 1) + leaves * link, 1 / 2 + link  # the rows of Â, summed
    assert (lengths[0] / lengths[1]).item() == pytest.approx(1 if unit else hub / leaf, rel=1e-5)


def test_learned_curvature_keeps_its_bounds():
    module = hype.HyPE(3, 4, layers=2, curvature=0.3, learnable=True)
    module.curvature_shifts.data = torch.tensor([-100.0, 0, 100])
    assert module.curvatures().tolist() == pytest.approx([1e-5, 0.3, 5], rel=1e-5)


def test_bad_arguments():
    module = hype.HyPE(3, 4)
    for arguments, message in [
        ((randn(5, 4), randn(5, 2)), "must have shapes"),
        ((randn(5, 4), randn(5, 3)), "needs edge_index"),
        ((randn(5, 4), randn(5, 3), torch.tensor([[0], [5]])), "under 5"),
    ]:
        with pytest.raises(hype.HypeError, match=message):
            module(*arguments)


def test_eigenvectors_are_scaled_and_flip_by_graph_only_in_training():
    feed, ids = learner(dataset(), encoding="lap").feed, np.arange(3, 20)
    batch, flipped = feed.batch(ids), feed.batch(ids, training=True)
    assert torch.equal(feed.batch(ids).initial, batch.initial)
    sizes = batch.pairs.counts.tolist()
    signs = torch.stack(
        [
            (a * b).mean(0)
            for a, b in zip(batch.initial.split(sizes), flipped.initial.split(sizes), strict=True)
        ]
    )
    torch.testing.assert_close(signs[:, :2].abs(), torch.ones(len(ids), 2))
    assert set(signs[:, 0].round().tolist()) == {-1, 1}


def test_distance_bias_equals_the_mlp_on_every_pair():
    graph = nx.disjoint_union(nx.path_graph(9), nx.cycle_graph(4))
    distances = torch.tensor(hype.hierarchy_distances(graph, "newman"))
    module = hype.DistanceBias(heads=3, layers=2, width=5, max_distance=4, max_coarse_distance=1)
    first, second = module.embeddings.weight.split([6, 3])
    joined = torch.cat(
        [first[distances[..., 0].clamp_max(4) + 1], second[distances[..., 1].clamp_max(1) + 1]], -1
    )
    expected = module.out(module.hidden(joined))[..., 3:].permute(2, 0, 1)
    torch.testing.assert_close(module(distances, layer=1), expected)
    assert module(distances.expand(2, 13, 13, 2)).shape == (2, 3, 13, 13)
    assert not torch.equal(expected[:, 0, 8], expected[:, 0, 9])  # far is not unreachable
