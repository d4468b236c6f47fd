"""Louvain at resolution 1, its last level."""

import networkx as nx
import numpy as np
from community import community_louvain
from scipy import sparse


def partition(matrix: sparse.csr_array, seed: int, parts: int | None) -> np.ndarray:
    labels = community_louvain.best_partition(nx.from_scipy_sparse_array(matrix), random_state=seed)
    return np.array([labels[node] for node in range(matrix.shape[0])])
