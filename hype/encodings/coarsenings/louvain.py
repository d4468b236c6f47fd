"""Louvain at resolution 1, its last level. For a seed, the clusters are those of python-louvain."""

import numpy as np
from scipy import sparse

from hype.encodings.adjacency import Compressed
from hype.encodings.coarsenings.exact import as_written
from hype.jit import inline, kernel

MIN_GAIN = 1e-7  # of modularity, for one more pass or level

Graph = tuple[np.ndarray, np.ndarray, np.ndarray]  # as `Compressed`. A loop is listed once


def partition(matrix: sparse.csr_array, seed: int, parts: int | None) -> np.ndarray:
    return _levels(tuple(Compressed.of(matrix)), seed) if matrix.nnz else np.arange(matrix.shape[0])


@kernel
def _levels(graph: Graph, seed: int) -> np.ndarray:
    np.random.seed(seed)  # numba's generator for this thread, which draws as NumPy's RandomState does
    labels = np.arange(len(graph[2]) - 1)
    reached = -np.inf
    while True:
        cluster, modularity = _move_nodes(graph)
        if modularity - reached < MIN_GAIN:
            return labels
        reached = modularity
        count = _renumber(cluster)
        for i in range(len(labels)):
            labels[i] = cluster[labels[i]]
        graph = _contract(graph, cluster, count)


@as_written
def _move_nodes(graph: Graph) -> tuple[np.ndarray, float]:
    """From singletons, move each node in a random order to its best neighbouring cluster, pass by pass."""
    weights, neighbours, starts = graph
    n = len(starts) - 1
    degree = np.zeros(n)
    inside = 0.0
    for i in range(n):
        for entry in range(starts[i], starts[i + 1]):
            loop = weights[entry] if neighbours[entry] == i else 0
            degree[i] += weights[entry] + loop
            inside += 2 * loop
    total = degree.sum()
    cluster = np.arange(n)
    volume = degree.copy()
    links = np.zeros(n)  # from the node in hand to each cluster
    near = np.empty(n, np.int64)
    modularity = _modularity(inside, volume, total)
    while True:
        order = np.arange(n)
        _shuffle(order, n)
        for place in range(n):
            i = order[place]
            count = 0
            for entry in range(starts[i], starts[i + 1]):
                if neighbours[entry] != i:
                    other = cluster[neighbours[entry]]
                    near[count] = other
                    count += links[other] == 0
                    links[other] += weights[entry]
            _shuffle(near, count)
            own = cluster[i]
            share = degree[i] / total
            volume[own] -= degree[i]
            leaving = volume[own] * share - links[own]
            best = 0.0
            for k in range(count):
                gain = leaving + links[near[k]] - volume[near[k]] * share
                if gain > best:
                    best = gain
                    cluster[i] = near[k]
            volume[cluster[i]] += degree[i]
            inside += 2 * (links[cluster[i]] - links[own])
            for k in range(count):
                links[near[k]] = 0
        before = modularity
        modularity = _modularity(inside, volume, total)
        if modularity - before < MIN_GAIN:
            return cluster, modularity


@inline
def _modularity(inside: float, volume: np.ndarray, total: float) -> float:
    squares = 0.0
    for one in volume:
        squares += one * one
    return (inside - squares / total) / total


@inline
def _shuffle(items: np.ndarray, count: int) -> None:
    for i in range(count - 1, 0, -1):
        j = np.random.randint(0, i + 1)
        items[i], items[j] = items[j], items[i]


@inline
def _renumber(cluster: np.ndarray) -> int:
    """In the order of their first appearance. Returns how many there are."""
    number = np.full(len(cluster), -1)
    count = 0
    for i in range(len(cluster)):
        if number[cluster[i]] < 0:
            number[cluster[i]] = count
            count += 1
        cluster[i] = number[cluster[i]]
    return count


@inline
def _contract(graph: Graph, cluster: np.ndarray, count: int) -> Graph:
    """The graph of the clusters. Each lists its neighbours in the order of their first edges."""
    weights, neighbours, starts = graph
    ends = np.zeros(count + 1, np.int64)
    for i in range(len(cluster)):
        ends[cluster[i] + 1] += starts[i + 1] - starts[i]
    bounds = np.cumsum(ends)
    ends = bounds.copy()
    sums = np.empty(len(weights))
    others = np.empty(len(weights), np.int64)
    for i in range(len(cluster)):
        for entry in range(starts[i], starts[i + 1]):
            a, b = cluster[i], cluster[neighbours[entry]]
            for _ in range(0 if neighbours[entry] < i else 1 if a == b else 2):
                sums[ends[a]], others[ends[a]] = weights[entry], b
                ends[a] += 1
                a, b = b, a
    place = np.full(count, -1)
    kept = np.zeros(count + 1, np.int64)
    for a in range(count):
        last = kept[a]
        for entry in range(bounds[a], ends[a]):
            b = others[entry]
            if place[b] < kept[a]:
                sums[last], others[last], place[b] = sums[entry], b, last
                last += 1
            else:
                sums[place[b]] += sums[entry]
        kept[a + 1] = last
    return sums[: kept[-1]], others[: kept[-1]], kept
