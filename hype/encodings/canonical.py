"""An order of a graph's nodes that does not depend on how they were numbered.

Two numberings of one graph, put in this order, are the same graph with the same features. Nodes that a
symmetry exchanges cannot be told apart, so they may trade places.
"""

import math
import signal
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from igraph import Graph

from hype.errors import HypeError
from hype.graphs.graphset import GraphSet

SECONDS = 20.0  # of processor time, for one graph
Edge = tuple[int, int, int]  # sender, receiver, colour


def canonical_order(graphs: GraphSet) -> np.ndarray:
    """The nodes of all the graphs, each graph's in its order. Features, directions and repeats all count."""
    node_colours = _colours(graphs.node_offsets[-1], graphs.node_codes, graphs.node_values)
    edge_colours = _colours(len(graphs.edges), graphs.edge_codes, graphs.edge_values)
    edges = np.column_stack([graphs.edges, edge_colours])
    found = []
    for index, (start, stop) in enumerate(zip(graphs.node_offsets, graphs.node_offsets[1:], strict=False)):
        own = edges[graphs.edge_offsets[index] : graphs.edge_offsets[index + 1]]
        found.append(start + _order(node_colours[start:stop], own))
    return np.concatenate(found)


def _colours(rows: int, *features: np.ndarray | None) -> np.ndarray:
    """The rank of each row. Only the order of ranks is used, so other graphs in the set leave no trace."""
    present = [array for array in features if array is not None and array.size]
    if not present:
        return np.zeros(rows, np.int64)
    table = np.hstack(present)
    if table.dtype.kind == "i" and table.min() >= 0:
        sizes = [most + 1 for most in table.max(0).tolist()]
        if len(sizes) < 32 and math.prod(sizes) < 2**62:  # numbers sort many times as fast as rows
            return np.unique(np.ravel_multi_index(tuple(table.T), sizes), return_inverse=True)[1]
    return np.unique(table, axis=0, return_inverse=True)[1].ravel()


def _order(colours: np.ndarray, edges: np.ndarray) -> np.ndarray:
    if len(np.unique(colours)) == len(colours):
        return np.argsort(colours)
    links: list[Edge] = sorted(map(tuple, edges.tolist()))
    groups = _twins(colours.tolist(), links)
    place = {group[0]: index for index, group in enumerate(groups)}
    between = [(place[u], place[v], colour) for u, v, colour in links if u in place and v in place]
    kinds = [(int(colours[group[0]]), len(group)) for group in groups]
    return np.array([node for index in _search(kinds, between) for node in groups[index]])


def _twins(colours: list[int], links: list[Edge]) -> list[list[int]]:
    """Nodes alike in colour and edges. The search would take minutes over the leaves of one large star."""
    ends: list[list[tuple[bool, int, int]]] = [[] for _ in colours]
    for sender, receiver, colour in links:
        ends[sender].append((True, receiver, colour))
        ends[receiver].append((False, sender, colour))
    groups = defaultdict(list)
    for node, colour in enumerate(colours):
        groups[colour, *sorted(ends[node])].append(node)
    return list(groups.values())


def _search(kinds: list[tuple[int, int]], links: list[Edge]) -> list[int]:
    """BLISS colours only vertices, so edges that differ in anything become vertices too."""
    n = len(kinds)
    pairs = [(u, v) for u, v, _ in links if u < v]
    is_plain = sorted(links) == sorted({(*ends, links[0][2]) for u, v in pairs for ends in ((u, v), (v, u))})
    if is_plain:
        graph = Graph(n, pairs)
    else:
        halves = [half for at, (u, v, _) in enumerate(links, n) for half in ((u, at), (at, v))]
        graph = Graph(n + len(links), halves, directed=True)
        kinds = kinds + [(colour, 0) for *_, colour in links]
    ranks = {kind: rank for rank, kind in enumerate(sorted(set(kinds)))}
    with _time_limit():
        permutation = graph.canonical_permutation(sh="fsm", color=[ranks[kind] for kind in kinds])
    graph.vs["was"] = list(range(len(kinds)))  # whichever way round this igraph writes permutations
    return [vertex for vertex in graph.permute_vertices(permutation).vs["was"] if vertex < n]


@contextmanager
def _time_limit() -> Iterator[None]:
    """igraph stops for a signal, which only the main thread can get."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    rung = []

    def ring(*_: object) -> None:
        rung.append(True)
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, ring)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        yield
    except Exception:  # igraph wraps the handler's error in one of its own
        if not rung:
            raise
        raise HypeError(
            f"A graph is so symmetric that its canonical order takes over {SECONDS:g} s. Set `canonical` to "
            "false: its clusters then depend on how its nodes are numbered."
        ) from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
