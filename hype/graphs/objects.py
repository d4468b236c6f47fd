"""Graphs of other libraries, recognised without importing those libraries."""

from typing import Any

import numpy as np
from scipy import sparse

from hype.errors import HypeError
from hype.graphs.graphset import GraphSet


def from_object(graph: Any) -> GraphSet:
    """The structure of a networkx, DGL or PyG graph, or of a SciPy adjacency matrix, in its node order."""
    if sparse.issparse(graph):
        if graph.ndim != 2 or graph.shape[0] != graph.shape[1]:
            raise HypeError(f"An adjacency matrix is square, but this one has shape {graph.shape}.")
        nodes, edges = graph.shape[0], np.stack(graph.nonzero(), 1)
    elif hasattr(graph, "adj") and hasattr(graph, "is_multigraph") and not hasattr(graph, "ndata"):
        number = {node: i for i, node in enumerate(graph)}
        nodes, edges = len(number), np.array([(number[u], number[v]) for u, v in graph.edges()], np.int64)
    elif hasattr(graph, "ndata"):
        nodes, edges = graph.num_nodes(), np.stack([end.cpu().numpy() for end in graph.edges()], 1)
    elif hasattr(graph, "edge_index") and graph.edge_index is not None:
        nodes, edges = graph.num_nodes, graph.edge_index.cpu().numpy().T
    else:
        raise HypeError(
            "Expected a networkx graph, a DGL graph, a PyG Data with an edge_index or a SciPy sparse matrix, "
            f"not {type(graph).__name__}."
        )
    return GraphSet(np.array([nodes]), np.array([len(edges)]), edges).canonical()
