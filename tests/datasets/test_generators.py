"""The offline and synthetic sets, against their recipes."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from scipy.spatial import KDTree
from sklearn.datasets import load_digits

from hype.datasets import catalogue, hierarchy
from hype.datasets.generators.digits import nearest
from hype.datasets.generators.nci import penalised_logp
from tests.datasets.stores import offline, one_graph, stored


def density(graphs, first, second):
    """The share of the ordered pairs of nodes with these two labels that are edges."""
    labels = graphs.labels[:, 0]
    a, b = (np.add.reduceat(labels == label, graphs.node_offsets[:-1]) for label in (first, second))
    edges = (labels[graphs.global_edges()] == (first, second)).all(axis=1).sum()
    return edges / (a * (b - (first == second))).sum()


def test_cluster_follows_its_recipe(tmp_path):
    ours = offline("cluster-gen", tmp_path, graphs=200)
    graphs = ours.graphs
    assert (density(graphs, 2, 2), density(graphs, 1, 4)) == pytest.approx((0.55, 0.25), abs=0.01)
    marked = graphs.node_codes[:, 0] > 0
    assert marked.sum() == 6 * 200 and (graphs.node_codes[marked] - 1 == graphs.labels[marked]).all()
    sizes = [np.bincount(labels) for labels in np.split(graphs.labels[:, 0], graphs.node_offsets[1:-1])]
    assert (np.min(sizes), np.max(sizes)) == (5, 34)
    assert np.bincount(graphs.split).tolist() == [140, 30, 30] and ours.facts["symmetric"]
    assert (
        stored(catalogue.resolve("cluster-gen", {}, tmp_path, {"graphs": 200}), tmp_path, 3).digest
        == ours.digest
    )


def test_pattern_follows_its_recipe(tmp_path):
    graphs = offline("pattern-gen", tmp_path, graphs=400).graphs
    assert (density(graphs, 1, 1), density(graphs, 0, 1)) == pytest.approx((0.5, 0.5), abs=0.015)
    assert graphs.edge_counts.mean() == pytest.approx(5870, abs=350)

    def planted(index):
        nodes, edges = one_graph(graphs, index)
        inside = np.flatnonzero(graphs.labels[graphs.node_offsets[index] : graphs.node_offsets[index + 1]])
        graph = nx.Graph(edges.tolist()).subgraph(inside)
        return sorted((nodes[node, 0], degree) for node, degree in graph.degree)

    assert planted(0) == planted(100) == planted(280) == planted(340) != planted(1)


def test_neighbours_include_the_nearest():
    points = np.random.default_rng(0).random((75, 2))
    edges, lengths = nearest(points, 8)
    distances, indices = KDTree(points).query(points, 9)
    np.testing.assert_array_equal(edges[:, 1].reshape(75, 8), indices[:, 1:])
    np.testing.assert_allclose(lengths, distances[:, 1:])


def test_pixel_graphs_hold_their_images(tmp_path):
    graphs = offline("digits", tmp_path, graphs=60, neighbours=4).graphs
    label_of = {tuple(image): label for image, label in zip(*load_digits(return_X_y=True), strict=True)}
    for index in range(60):
        nodes, edges = one_graph(graphs, index)
        image, points, ends = np.zeros((8, 8)), nodes[:, 1:] * 8, edges[:, :2].astype(int)
        image[tuple(points.astype(int).T)] = nodes[:, 0] * 16
        assert label_of[tuple(image.ravel())] == graphs.labels[index, 0]
        assert set(np.bincount(ends[:, 0])) == {4}
        scale = KDTree(points).query(points, 5)[0][:, 1:].mean(axis=1)
        squares = ((points[ends[:, 0]] - points[ends[:, 1]]) ** 2).sum(axis=1)
        np.testing.assert_allclose(
            edges[:, 2], sum(np.exp(-squares / scale[end] ** 2) for end in ends.T) / 2, 1e-5
        )


def test_the_digits_network(tmp_path):
    ours = offline("digits-knn", tmp_path)
    labels = ours.graphs.labels[:, 0]
    assert np.bincount(labels[ours.graphs.split == 0]).tolist() == [20] * 10 and ours.facts["symmetric"]
    assert np.equal(*labels[ours.graphs.edges.T]).mean() > 0.9


def test_nci_options(tmp_path):
    facts = offline("nci", tmp_path, graphs=100, max_atoms=12).facts
    assert [facts[key] for key in ("max_nodes", "train", "valid", "test")] == [12, 70, 15, 15]


def test_penalised_logp_is_the_target_of_zinc(real_data):
    table = pd.read_csv(real_data / "zinc12k" / "mapping" / "mol.csv.gz").tail(200)  # published test targets
    errors = np.abs(table.smiles.map(Chem.MolFromSmiles).map(penalised_logp) - table.y)
    assert (
        errors < 1e-4
    ).mean() > 0.95  # ZINC takes ring sizes from a cycle basis, which need not be the smallest


def test_hierarchy_measures_against_their_definitions():
    graph = nx.cycle_graph(7)
    graph.add_edges_from([(0, 7), (7, 8), (2, 8)])
    arrows = np.array(graph.edges)
    found = hierarchy.measures(9, arrows)
    hops = dict(nx.shortest_path_length(graph))
    sums = np.sort(
        [
            (hops[a][b] + hops[c][d], hops[a][c] + hops[b][d], hops[a][d] + hops[b][c])
            for a, b, c, d in itertools.product(graph, repeat=4)
        ]
    )
    assert found["tree"] == pytest.approx(
        1 - (sums[:, 2] - sums[:, 1]).mean() / nx.average_shortest_path_length(graph), abs=0.005
    )
    assert found["spectral"] == pytest.approx(len(list(nx.SpanningTreeIterator(graph))) ** (-1 / 9), abs=1e-6)
    residual = np.linalg.lstsq(np.eye(9)[arrows[:, 1]] - np.eye(9)[arrows[:, 0]], np.ones(10))[0]
    gaps = residual[arrows[:, 1]] - residual[arrows[:, 0]] - 1
    assert found["topological"] == pytest.approx(1 - np.mean(gaps**2), abs=1e-6)


def test_extra_edges_weaken_the_hierarchy_and_change_nothing_else(tmp_path):
    sets = [stored(catalogue.tree(5, 3, rho, False), tmp_path) for rho in (0, 0.1, 1)]
    assert [one.facts["edges"] for one in sets] == [2 * 363, 2 * 399, 4 * 363]
    for name in "tree", "spectral", "topological":
        clean, some, many = (one.facts["hierarchy"][name] for one in sets)
        assert 1 == clean > some > many
    for name in "labels", "split", "node_values":
        np.testing.assert_array_equal(getattr(sets[0].graphs, name), getattr(sets[2].graphs, name))
    below = nx.Graph(sets[0].graphs.edges.tolist()).subgraph(range(4, 364))  # without the two top levels
    classes = [set(sets[0].graphs.labels[list(part), 0]) for part in nx.connected_components(below)]
    assert sorted(map(list, classes)) == [[label] for label in range(9)]


@pytest.mark.parametrize("depth, branching", list(itertools.product(range(3, 8), range(2, 6))))
def test_every_tree_of_the_study_can_be_trained_on(depth, branching, tmp_path):
    ours = stored(catalogue.tree(depth, branching, 0, True), tmp_path)
    assert nx.is_tree(nx.Graph(ours.graphs.edges.tolist())) and ours.facts["nodes"] <= 1000
    assert np.bincount(ours.graphs.labels[ours.graphs.split == 0, 0]).tolist() == [2] * ours.info.outputs


@pytest.mark.parametrize("density", [{"p": 0.025}, {"degree": 10}])
def test_random_graphs_are_labelled_by_degree_quartile(density, tmp_path):
    graphs = stored(catalogue.erdos_renyi(400, **density), tmp_path).graphs
    degrees = pd.Series(np.bincount(graphs.edges[:, 0], minlength=400)).groupby(graphs.labels[:, 0])
    assert len(graphs.edges) / 400 == pytest.approx(10, abs=0.7) and degrees.size().tolist() == [100] * 4
    assert (degrees.max().values[:-1] <= degrees.min().values[1:]).all()
    assert np.bincount(graphs.split).tolist() == [240, 80, 80]
