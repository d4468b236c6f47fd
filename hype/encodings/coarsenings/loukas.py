"""Loukas's multilevel contraction with algebraic distances, down to a tenth of the nodes."""

import math

import numpy as np
from scipy import sparse

from hype.encodings.adjacency import Compressed
from hype.encodings.coarsenings.exact import as_written
from hype.jit import kernel

ROUNDS = 20
TEST_VECTORS = 10
SMOOTHING_STEPS = 20
LEAST_COST = 1e-6


def partition(matrix: sparse.csr_array, seed: int, parts: int | None) -> np.ndarray:
    random = np.random.default_rng(seed)
    graph = tuple(Compressed.of(matrix))
    n = matrix.shape[0]
    labels = np.arange(n)
    target = -(-n // 10)
    for _ in range(ROUNDS):
        ends, costs = _costs(*graph, random.normal(0, n**-0.5, (n, TEST_VECTORS)))
        parent, pairs = _match(ends, costs.argsort(kind="stable"), n, min(n - target, math.ceil(0.99 * n)))
        if pairs <= 2:
            break
        n -= pairs
        labels = parent[labels]
        if n <= target:
            break
        graph = _contract(*graph, parent, n)
    return labels


@kernel
def _costs(
    weights: np.ndarray, neighbours: np.ndarray, starts: np.ndarray, x: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each edge, and their squared distance in the smoothed vector that parts them most."""
    x = _smoothed(weights, neighbours, starts, x)
    ends = np.empty((len(neighbours) // 2, 2), np.int64)
    costs = np.full(len(ends), LEAST_COST)
    edge = 0
    for i in range(len(x)):
        for j in neighbours[starts[i] : starts[i + 1]]:
            if i < j:
                ends[edge, 0], ends[edge, 1] = i, j
                for c in range(TEST_VECTORS):
                    costs[edge] = max(costs[edge], (x[i, c] - x[j, c]) ** 2)
                edge += 1
    return ends, costs


@as_written
def _smoothed(weights: np.ndarray, neighbours: np.ndarray, starts: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Each step goes half way to the mean of the neighbours."""
    new = np.empty_like(x)
    total = np.empty(TEST_VECTORS)
    for _ in range(SMOOTHING_STEPS):
        for i in range(len(x)):
            degree = 0.0
            total[:] = 0
            for entry in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
                degree += weights[entry]
                for c in range(TEST_VECTORS):
                    total[c] += weights[entry] * x[np.uint64(neighbours[entry]), c]
            inverse = 1 / max(degree, 1)
            for c in range(TEST_VECTORS):
                new[i, c] = (x[i, c] + inverse * total[c]) / 2
        x, new = new, x
    return x


@kernel
def _match(ends: np.ndarray, order: np.ndarray, n: int, most: int) -> tuple[np.ndarray, int]:
    """Pair the ends of edges in this order. Returns each node's cluster, and the number of pairs."""
    mate = np.arange(n)
    pairs = 0
    for edge in order:
        i, j = ends[edge, 0], ends[edge, 1]
        if pairs < most and mate[i] == i and mate[j] == j:
            mate[i], mate[j] = j, i
            pairs += 1
    parent = np.empty(n, np.int64)
    count = 0
    for i in range(n):
        parent[i] = count if i <= mate[i] else parent[mate[i]]
        count += i <= mate[i]
    return parent, pairs


@kernel
def _contract(
    weights: np.ndarray, neighbours: np.ndarray, starts: np.ndarray, parent: np.ndarray, n: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The graph of the clusters, without loops. Each in turn joins its neighbours' rows, which sorts them."""
    members = np.full((n, 2), -1)
    room = np.zeros(n + 1, np.int64)
    for i in range(len(parent)):
        members[parent[i], int(members[parent[i], 0] >= 0)] = i
        room[parent[i] + 1] += starts[i + 1] - starts[i]
    room = np.cumsum(room)
    ends = room.copy()
    sums = np.zeros(len(weights))
    others = np.empty(len(weights), np.int64)
    for a in range(n):
        for i in members[a]:
            for entry in range(starts[i], starts[i + 1] if i >= 0 else 0):
                b = parent[neighbours[entry]]
                if b != a:
                    ends[b] += ends[b] == room[b] or others[ends[b] - 1] != a
                    others[ends[b] - 1] = a
                    sums[ends[b] - 1] += weights[entry]
    kept = np.zeros(n + 1, np.int64)
    for a in range(n):
        kept[a + 1] = kept[a]
        for entry in range(room[a], ends[a]):
            sums[kept[a + 1]], others[kept[a + 1]] = sums[entry], others[entry]
            kept[a + 1] += 1
    return sums[: kept[-1]], others[: kept[-1]], kept
