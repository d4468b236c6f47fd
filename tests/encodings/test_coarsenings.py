"""The very clusters that other libraries find, ties and all: trained runs rely on them."""

import networkx as nx
import pytest

import hype
from benchmarks.coarsenings import PEERS, as_matrix, clusters

GRAPHS = [
    *(nx.gnm_random_graph(n, m, seed=m) for n in (5, 14, 50) for m in range(1, 100, 7)),
    *(nx.grid_2d_graph(rows, columns) for rows in range(1, 7) for columns in range(2, 7)),
    *(nx.random_regular_graph(3, 24, seed=seed) for seed in range(20)),
    *(nx.random_labeled_tree(30, seed=seed) for seed in range(10)),
    nx.barabasi_albert_graph(120, 2, seed=0),
]


@pytest.mark.parametrize("peer", [peer for peer in PEERS if peer.same], ids=lambda peer: peer.method)
def test_the_clusters_are_those_of_the_peer(peer):
    matrices = [as_matrix(graph) for graph in GRAPHS if peer.method != "metis" or len(graph) > 5]
    for matrix, labels in zip(matrices, hype.coarsen(matrices, peer.method), strict=True):
        assert clusters(labels) == clusters(peer.labels(peer.form(matrix)))


@pytest.mark.parametrize("parts", [1, 2, 5, 60])
def test_newman_stops_at_the_first_split_with_enough_clusters(parts):
    (peer,) = (peer for peer in PEERS if peer.method == "newman")
    for graph in GRAPHS:
        count = min(max(parts, nx.number_connected_components(graph)), len(graph))
        expected = peer.form(as_matrix(graph)).community_edge_betweenness().as_clustering(count).membership
        assert clusters(hype.coarsen(as_matrix(graph), "newman", parts=parts)) == clusters(expected)
