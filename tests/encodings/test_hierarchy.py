from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import hype
from tests.graphs.samples import AWKWARD, random_graphs

METHODS = ["metis", "spectral", "loukas", "newman", "louvain"]


def shuffled(graph, seed, nodes=True):
    random = np.random.default_rng(seed)
    result = nx.empty_graph(len(graph))
    name = random.permutation(len(graph)) if nodes else np.arange(len(graph))
    result.add_edges_from(random.permuted(name[random.permutation(list(graph.edges))], axis=1).tolist())
    return result


def networkx_distances(graph, method, levels):
    image, found = np.arange(len(graph)), []
    for _ in range(levels + 1):
        hops = dict(nx.all_pairs_shortest_path_length(graph))
        found.append([[hops[u].get(v, -1) for v in image] for u in image])
        labels = hype.coarsen(graph, method)
        clusters = [set(np.flatnonzero(labels == c).tolist()) for c in range(labels.max() + 1)]
        quotient = nx.quotient_graph(graph, clusters, relabel=True)
        graph, image = nx.empty_graph(len(clusters)), labels[image]
        graph.add_edges_from(quotient.edges)
    return np.stack(found, -1)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=10)
@given(graph=random_graphs(45), levels=st.integers(1, 3))
def test_distances_equal_networkx_and_are_a_pseudometric(method, graph, levels):
    found = hype.hierarchy_distances(graph, method, levels)
    assert np.array_equal(found, networkx_distances(graph, method, levels))
    d, labels = np.where(found < 0, np.inf, found), hype.coarsen(graph, method)
    assert np.array_equal(d, d.transpose(1, 0, 2))
    assert (d[:, None] <= d[:, :, None] + d[None]).all()
    assert (d[..., 1:] <= d[..., :-1]).all()
    assert np.array_equal(d[..., 1] == 0, labels[:, None] == labels)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_graphs(method, name):
    graph = AWKWARD[name]
    labels = hype.coarsen(graph, method)
    assert labels.shape == (len(graph),)
    assert set(labels) == set(range(labels.max() + 1))
    assert np.array_equal(
        hype.hierarchy_distances(graph, method, 2), networkx_distances(nx.Graph(graph), method, 2)
    )


@pytest.mark.parametrize("method", METHODS)
def test_order_of_edges_is_irrelevant(method):
    graph = nx.connected_watts_strogatz_graph(40, 4, 0.3, seed=0)
    expected = hype.coarsen(graph, method, seed=3)
    assert 1 < expected.max() < 20
    for seed in range(3):
        assert np.array_equal(hype.coarsen(shuffled(graph, seed, nodes=False), method, seed=3), expected)


@pytest.mark.parametrize("method", ["metis", "spectral", "loukas", "louvain"])
def test_seed_reaches_the_method(method):
    graph = nx.gnm_random_graph(400, 1200, seed=0)
    assert len({tuple(hype.coarsen(graph, method, seed=seed)) for seed in range(4)}) > 1


@pytest.mark.parametrize("method", ["metis", "spectral", "loukas"])
def test_partitions_follow_planted_communities(method):
    graph = nx.planted_partition_graph(5, 20, 0.7, 0.01, seed=0)
    labels = hype.coarsen(graph, method)
    assert nx.community.modularity(graph, [np.flatnonzero(labels == c) for c in set(labels)]) > 0.3
    assert labels.max() < (20 if method == "loukas" else 5)


@pytest.mark.parametrize("method", ["newman", "louvain"])
@pytest.mark.parametrize(
    ("graph", "modularity", "pairs"),
    [(nx.barbell_graph(4, 0), 0.42308, [32, 32]), (nx.ring_of_cliques(6, 4), 0.69048, [96, 192, 192, 96])],
)
def test_cliques(method, graph, modularity, pairs):
    for seed in range(5):
        copy = shuffled(graph, seed)
        labels = hype.coarsen(copy, method)
        clusters = [np.flatnonzero(labels == c) for c in set(labels)]
        assert nx.community.modularity(copy, clusters) == pytest.approx(modularity, abs=1e-5)
        assert np.bincount(hype.hierarchy_distances(copy, method)[..., 1].ravel()).tolist() == pairs


def test_singletons_repeat_the_distances_and_one_cluster_has_none():
    graph = nx.path_graph(7)
    singletons = hype.hierarchy_distances(graph, "metis", parts=7)
    assert np.array_equal(singletons[..., 0], singletons[..., 1])
    assert not hype.hierarchy_distances(graph, "newman", parts=1)[..., 1].any()


def test_renumbering_nodes_with_their_partition_permutes_the_distances():
    matrix, order = (
        nx.to_scipy_sparse_array(nx.ring_of_cliques(6, 4)),
        np.random.default_rng(0).permutation(24),
    )
    expected = hype.hierarchy_distances(matrix, "newman")[order][:, order]
    assert np.array_equal(hype.hierarchy_distances(matrix[order][:, order], "newman"), expected)


def colours(graph, levels):
    distances = hype.hierarchy_distances(graph, "newman", levels, parts=2).tolist()
    colour = [0] * len(graph)
    for _ in range(4):
        colour = [
            hash((own, *sorted(zip(map(tuple, row), colour, strict=True))))
            for own, row in zip(colour, distances, strict=True)
        ]
    return Counter(colour)


def test_colour_refinement_separates_dodecahedron_from_desargues_only_with_the_hierarchy():
    dodecahedron, desargues = nx.dodecahedral_graph(), nx.desargues_graph()
    assert colours(dodecahedron, 0) == colours(desargues, 0)
    assert colours(dodecahedron, 1) != colours(desargues, 1)
    for graph in dodecahedron, desargues:
        for seed in range(10):
            assert colours(shuffled(graph, seed), 1) == colours(graph, 1)


def test_limits():
    assert hype.hierarchy_distances(sparse.eye_array(2000, k=1), "metis")[0, -1].tolist() == [1999, 4]
    with pytest.raises(hype.HypeError, match="limited to 4,096 nodes"):
        hype.hierarchy_distances(sparse.eye_array(100_000, k=1), "louvain")
    with pytest.raises(hype.HypeError, match="use the coarsening louvain"):
        hype.coarsen(sparse.eye_array(100_000, k=1), "newman")
    with pytest.raises(hype.HypeError, match="Did you mean 'louvain'"):
        hype.coarsen(nx.path_graph(3), "luvain")
