"""What a run notes of its states and its attention."""

import numpy as np
import pytest
import torch

import hype
from hype.encodings.adjacency import adjacency
from hype.kernels.pair_attention import pair_attention
from hype.training.attention import attention_weights
from hype.training.classes import class_distance
from tests.graphs.samples import dataset
from tests.training.learners import learner
from tests.training.runs import carry_out


def test_class_distance_on_a_right_triangle():
    states = np.array([[-1, 0], [1, 0], [3, 0], [0, 4], [99, 99]])
    assert class_distance(states, np.array([0, 0, 1, 2, -1])) == pytest.approx((3 + 4 + 5) / 3)


def test_the_weights_are_those_that_the_kernel_applies(monkeypatch):
    ours = learner(backbone="gps", bias="hdse")
    batch = ours.feed.batch(np.array([7]))
    seen = {}
    layer = ours.model.backbone.layers[-1]
    layer.qkv.register_forward_hook(lambda _, __, qkv: seen.update(values=qkv[:, 24:]))
    monkeypatch.setattr(
        "hype.models.gps.pair_attention",
        lambda *given: seen.update(attended=pair_attention(*given)) or seen["attended"],
    )
    weights = attention_weights(ours.model, batch)[-1]
    expected = torch.einsum("hij,jhd->ihd", weights, seen["values"].unflatten(1, (2, 6)))
    torch.testing.assert_close(seen["attended"], expected.flatten(1))


def test_a_record_keeps_the_attention_on_a_test_graph_beside_its_clusters(tmp_path):
    graphs, _ = data = dataset()
    sample = carry_out(tmp_path, data, backbone="gps", bias="hdse", coarsening="newman").measures["attention"]
    graph = sample["graph"]
    assert graphs.split[graph] == 2
    assert (
        sample["clusters"] == hype.coarsen(adjacency(graphs.structure(graph, graph + 1)), "newman").tolist()
    )
    assert sum(sample["weights"]) == pytest.approx(1)


def test_the_encoding_alone_reads_no_features():
    ours = learner(backbone="no-gnn", encoding="3")
    batch = ours.feed.batch(np.array([7]))
    positions = ours.model.positions.encode(batch.initial, batch.links)
    torch.testing.assert_close(ours.model.states(batch), 12**0.5 * positions)
