"""The simple undirected graph on which every encoding is defined."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from hype.graphs.graphset import GraphSet


def simple_graph(senders: np.ndarray, receivers: np.ndarray, nodes: int) -> sparse.csr_array:
    """Directions joined, repeats merged, loops dropped. Sorted, so the order of the edges leaves no trace."""
    keep = senders != receivers
    one_way = sparse.csr_array((np.ones(keep.sum(), bool), (receivers[keep], senders[keep])), (nodes, nodes))
    both = one_way + one_way.T
    both.sort_indices()
    return sparse.csr_array((np.ones(both.nnz), both.indices, both.indptr), both.shape)


def adjacency(graphs: GraphSet) -> sparse.csr_array:
    """One block-diagonal matrix for all the graphs."""
    edges = graphs.global_edges()
    return simple_graph(edges[:, 0], edges[:, 1], int(graphs.node_offsets[-1]))


def blocks(matrix: sparse.csr_array, offsets: np.ndarray) -> Iterator[sparse.csr_array]:
    """The diagonal blocks of a block-diagonal matrix."""
    for start, stop in zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True):
        first, last = matrix.indptr[start], matrix.indptr[stop]
        parts = (
            matrix.data[first:last],
            matrix.indices[first:last] - start,
            matrix.indptr[start : stop + 1] - first,
        )
        yield sparse.csr_array(parts, (stop - start, stop - start))


def rows(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def normalised(matrix: sparse.csr_array) -> sparse.csr_array:
    """D^-½ A D^-½ of a 0/1 matrix."""
    scale = np.maximum(np.diff(matrix.indptr), 1) ** -0.5
    return sparse.csr_array(
        (scale[rows(matrix)] * scale[matrix.indices], matrix.indices, matrix.indptr), matrix.shape
    )
