"""`hype.coarsen` beside other libraries. Each gets the graphs in its own form beforehand."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import igraph
import networkx as nx
import numpy as np
import pymetis
from community import community_louvain
from scipy import sparse
from sklearn.cluster import spectral_clustering

import hype
from benchmarks.measure import in_turns
from benchmarks.structure import CPU, molecules
from hype.encodings.coarsenings import DEFAULT_PARTS
from hype.spec.settings import Settings

TURNS = 3
NODES = {"newman": 40, "spectral": 200}  # of the smaller random graph
USUAL_NODES = 500


class Peer(NamedTuple):
    method: str
    name: str
    form: Callable[[Any], Any]  # of a SciPy matrix
    labels: Callable[[Any], Any]  # of that form
    same: bool  # whether it finds our very clusters. If not, ours must be about as good


def _as_igraph(matrix: Any) -> igraph.Graph:
    return igraph.Graph(matrix.shape[0], sorted(np.transpose(sparse.triu(matrix).nonzero()).tolist()))


def _girvan_newman(graph: igraph.Graph) -> list[int]:
    merges, modularity = igraph.GraphBase.community_edge_betweenness(graph, False)
    steps = int(np.argmax(np.array(modularity) >= max(modularity) - 1e-12))
    return igraph.community_to_membership(merges, graph.vcount(), steps)


def _python_louvain(graph: nx.Graph) -> list[int]:
    return list(community_louvain.best_partition(graph, random_state=0).values())


def _metis(graph: Any) -> Any:
    return pymetis.part_graph(DEFAULT_PARTS, graph, recursive=False, options=pymetis.Options(seed=0))[1]


def _loukas(matrix: Any) -> np.ndarray:
    """No library has it, so this is the method in SciPy's terms."""
    random = np.random.default_rng(0)
    n = matrix.shape[0]
    labels = np.arange(n)
    target = math.ceil(n / 10)
    for _ in range(20):
        inverse = 1 / np.maximum(matrix.sum(1), 1)[:, None]
        x = random.normal(0, n**-0.5, (n, 10))
        for _ in range(20):
            x = (x + inverse * (matrix @ x)) / 2
        i, j = matrix.nonzero()
        edges = np.stack([i, j], 1)[i < j]
        costs = np.maximum(((x[edges[:, 0]] - x[edges[:, 1]]) ** 2).max(1), 1e-6)
        parent = np.arange(n)
        taken: set[int] = set()
        most = min(n - target, math.ceil(0.99 * n))
        for u, v in edges[costs.argsort(kind="stable")].tolist():
            if len(taken) < 2 * most and u not in taken and v not in taken:
                taken |= {u, v}
                parent[v] = u
        if len(taken) <= 4:
            break
        parent = np.unique(parent, return_inverse=True)[1]
        labels = parent[labels]
        n -= len(taken) // 2
        if n <= target:
            break
        apart = parent[i] != parent[j]
        matrix = sparse.csr_array((matrix.data[apart], (parent[i][apart], parent[j][apart])), (n, n))
    return labels


PEERS = [
    Peer("louvain", "python-louvain", nx.from_scipy_sparse_array, _python_louvain, True),
    Peer("louvain", "igraph", _as_igraph, lambda graph: graph.community_multilevel().membership, False),
    Peer("newman", "igraph", _as_igraph, _girvan_newman, True),
    Peer("loukas", "SciPy", lambda matrix: matrix, _loukas, True),
    Peer("metis", "pymetis", lambda m: pymetis.CSRAdjacency(m.indptr, m.indices), _metis, True),
    Peer(
        "spectral",
        "scikit-learn",
        lambda matrix: matrix.toarray(),
        partial(spectral_clustering, n_clusters=DEFAULT_PARTS, n_init=1, random_state=0),
        False,
    ),
]


def as_matrix(graph: nx.Graph) -> Any:
    return nx.to_scipy_sparse_array(graph, dtype=float, weight=None).sorted_indices()


def clusters(labels: Any) -> set[frozenset[int]]:
    return {frozenset(np.flatnonzero(np.equal(labels, label)).tolist()) for label in set(labels)}


def lines(settings: Settings) -> Iterator[str]:
    _, small = molecules("molhiv", 300, settings)
    for peer in PEERS:
        n = NODES.get(peer.method, USUAL_NODES)
        yield _line(peer, f"{len(small)} molecules", small)
        for size in n, 10 * n:
            yield _line(peer, f"{size:,} nodes", [nx.connected_watts_strogatz_graph(size, 4, 0.1, seed=0)])


def _line(peer: Peer, what: str, graphs: list[nx.Graph]) -> str:
    matrices = list(map(as_matrix, graphs))
    forms = list(map(peer.form, matrices))

    def ours(_: int) -> list[Any]:
        return hype.coarsen(matrices, peer.method)

    def theirs(_: int) -> list[Any]:
        return list(map(peer.labels, forms))

    found = [list(map(clusters, work(0))) for work in (ours, theirs)]
    our_score, their_score = (np.mean(list(map(nx.community.modularity, graphs, one))) for one in found)
    assert found[0] == found[1] if peer.same else our_score > 0.9 * their_score
    ratio, time = in_turns(ours, theirs, range(TURNS + 1), CPU)
    return f"{peer.method}, {what}: {time * 1e3:.1f} ms; {peer.name} takes {ratio:.1f} times as long"
