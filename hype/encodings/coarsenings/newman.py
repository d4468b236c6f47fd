"""Girvan–Newman: remove the edge of greatest betweenness, again and again. Ties fall as they do in igraph."""

import numpy as np
from scipy import sparse

from hype.encodings.adjacency import Compressed
from hype.encodings.coarsenings.exact import as_written
from hype.errors import HypeError
from hype.jit import inline, kernel

MAX_WORK = 2e11  # nodes × edges²

# Where each node's entries start, where those that are left end, and each entry's neighbour and edge.
Remaining = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def partition(matrix: sparse.csr_array, seed: int, parts: int | None) -> np.ndarray:
    """The split of highest modularity, the finer of two equals; or the first one with `parts` clusters."""
    n = matrix.shape[0]
    edges = matrix.nnz // 2
    if n * edges**2 > MAX_WORK:
        raise HypeError(
            f"Girvan–Newman takes time in proportion to nodes × edges², which is limited to {MAX_WORK:.0e}. "
            f"A graph has {n:,} nodes and {edges:,} edges: use the coarsening louvain or metis."
        )
    _, neighbours, starts = Compressed.of(matrix)
    return _split(starts, neighbours, parts or 0)


@kernel
def _split(starts: np.ndarray, neighbours: np.ndarray, parts: int) -> np.ndarray:
    """A removal changes betweenness only in its own component."""
    n = len(starts) - 1
    ends, numbers = _edges(starts, neighbours)
    graph = starts, starts[1:].copy(), neighbours.copy(), numbers
    room = np.empty(n, np.int64), np.full(n, -1), np.empty(n), np.empty(n)
    between = np.zeros(len(ends))
    labels = np.full(n, -1)
    count = 0
    for i in range(n):
        if labels[i] < 0:
            _survey(graph, i, count, labels, room, between)
            count += 1
    best = labels.copy()
    lead = 0  # of the modularity over the best so far, times 2 edges²
    for _ in range(len(ends)):
        if 0 < parts <= count:
            break
        edge = between.argmax()
        between[edge] = -1
        u, v = ends[edge, 0], ends[edge, 1]
        _remove(graph, u, edge)
        _remove(graph, v, edge)
        old = labels[u]
        _survey(graph, u, count, labels, room, between)
        parted = labels[v] == old
        if parted:
            _survey(graph, v, old, labels, room, between)
            lead += _gain(starts, neighbours, labels, count, old)
            count += 1
            if parts or lead >= 0:
                best = labels.copy()
                lead = 0
        else:
            for i in range(n):
                labels[i] = old if labels[i] == count else labels[i]
    return best


@inline
def _edges(starts: np.ndarray, neighbours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each edge, and the edge of each entry."""
    ends = np.empty((len(neighbours) // 2, 2), np.int64)
    numbers = np.empty(len(neighbours), np.int64)
    filled = starts.copy()
    edge = 0
    for i in range(len(starts) - 1):
        for entry in range(filled[i], starts[i + 1]):
            j = neighbours[entry]
            ends[edge, 0], ends[edge, 1] = i, j
            numbers[entry] = numbers[filled[j]] = edge
            filled[j] += 1
            edge += 1
    return ends, numbers


@inline
def _remove(graph: Remaining, i: int, edge: int) -> None:
    starts, stops, neighbours, numbers = graph
    stops[i] -= 1
    for entry in range(starts[i], stops[i]):
        if numbers[entry] == edge:
            neighbours[entry], numbers[entry] = neighbours[stops[i]], numbers[stops[i]]


@inline
def _gain(starts: np.ndarray, neighbours: np.ndarray, labels: np.ndarray, a: int, b: int) -> int:
    """Of modularity, times 2 edges², from parting two clusters."""
    first = second = cut = 0
    for i in range(len(labels)):
        if labels[i] == a:
            first += starts[i + 1] - starts[i]
            for entry in range(starts[i], starts[i + 1]):
                cut += labels[neighbours[entry]] == b
        elif labels[i] == b:
            second += starts[i + 1] - starts[i]
    return first * second - cut * len(neighbours)


@as_written
def _survey(
    graph: Remaining,
    root: int,
    label: int,
    labels: np.ndarray,
    room: tuple[np.ndarray, ...],
    between: np.ndarray,
) -> None:
    """Label the component of `root`, and give its edges their betweenness by Brandes's method."""
    starts, stops, neighbours, numbers = graph
    queue, hops, paths, beyond = room
    size = _search(graph, root, room)
    entries = 0
    for i in queue[:size]:
        labels[i] = label
        hops[i] = -1
        entries += stops[i] - starts[i]
        for entry in range(starts[i], stops[i]):
            between[numbers[entry]] = 0
    is_tree = entries == 2 * (size - 1)  # one search then gives the sizes of the two sides of each edge
    for source in range(root, root + 1) if is_tree else range(len(labels)):
        if labels[source] == label:
            _search(graph, source, room)
            for place in range(size - 1, -1, -1):
                i = np.uint64(queue[place])
                for entry in range(np.uint64(starts[i]), np.uint64(stops[i] if place else 0)):
                    j = np.uint64(neighbours[entry])
                    if hops[j] == hops[i] - 1:
                        share = (beyond[i] + 1) * paths[j] / paths[i]
                        beyond[j] += share
                        between[np.uint64(numbers[entry])] += 2 * share * (size - share) if is_tree else share
                hops[i] = -1


@as_written
def _search(graph: Remaining, source: int, room: tuple[np.ndarray, ...]) -> int:
    """Breadth first, counting shortest paths. `hops` must be -1. Returns the length of the queue."""
    starts, stops, neighbours, _ = graph
    queue, hops, paths, beyond = room
    queue[0], hops[source], paths[source] = source, 0, 1
    head = 0
    tail = 1
    while head < tail:
        i = np.uint64(queue[head])
        head += 1
        beyond[i] = 0
        for entry in range(np.uint64(starts[i]), np.uint64(stops[i])):
            j = np.uint64(neighbours[entry])
            if hops[j] < 0:
                queue[tail], hops[j], paths[j] = j, hops[i] + 1, paths[i]
                tail += 1
            elif hops[j] == hops[i] + 1:
                paths[j] += paths[i]
    return tail
