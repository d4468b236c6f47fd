"""Functions of a normalised Laplacian that make its lowest eigenvalues the largest, and set them apart."""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import SuperLU, splu

Filter = Callable[[np.ndarray], np.ndarray]

MAX_DEGREE = 24
MAX_GAIN = 1e4  # of the polynomial at 0. More would drown the higher of the wanted pairs in rounding


def chebyshev(laplacian: sparse.csr_array, bound: float) -> Filter:
    """A polynomial that stays within ±1 from just above `bound` to 2, and grows steeply below."""
    cut = min(1.02 * bound, 1.9)
    identity = sparse.eye_array(laplacian.shape[0], format="csr")
    doubled = ((2 + cut) * identity - 2 * laplacian) * (2 / (2 - cut))
    # Rows of one length go together, which spares each a mispredicted branch. Entries keep their order.
    order = np.argsort(np.diff(doubled.indptr), kind="stable")
    places = np.argsort(order)
    doubled = doubled[order]
    indices, starts = (x.astype(np.int32) for x in (places[doubled.indices], doubled.indptr))
    doubled = sparse.csr_array((doubled.data, indices, starts), doubled.shape)
    degree = min(MAX_DEGREE, int(math.acosh(MAX_GAIN) / math.acosh((2 + cut) / (2 - cut))))

    def apply(x: np.ndarray) -> np.ndarray:
        before = x[order]
        x = doubled @ before / 2
        for _ in range(degree - 1):
            after = doubled @ x
            after -= before
            before, x = x, after
        return x[places]

    return apply


def factorises_cheaply(laplacian: sparse.csr_array) -> bool:
    """Whether, hubs aside, few nodes cut the graph apart: it is nearly a forest, or thin, or flat."""
    few = 4 * math.sqrt(laplacian.shape[0])
    ordinary = ~_hubs(laplacian)
    rest = abs(laplacian[ordinary][:, ordinary])
    nodes = rest.shape[0]
    if not nodes:
        return False
    components, labels = connected_components(rest, directed=False)
    cycles = (rest.nnz - nodes) // 2 - nodes + components
    if cycles <= few:
        return True
    hops = dijkstra(rest, indices=np.unique(labels, return_index=True)[1], unweighted=True, min_only=True)
    return np.unique(hops * components + labels, return_counts=True)[1].max() <= few


def _hubs(laplacian: sparse.csr_array) -> np.ndarray:
    return np.diff(laplacian.indptr) > 10 * math.sqrt(laplacian.shape[0])


def inverse(laplacian: sparse.csr_array, shift: float) -> Filter:
    return _factors(laplacian, shift).solve


def _factors(laplacian: sparse.csr_array, shift: float) -> SuperLU:
    """Pivots stay on the diagonal, so as many are negative as there are eigenvalues below `shift`."""
    shifted = (laplacian - shift * sparse.eye_array(laplacian.shape[0], format="csr")).tocsc()
    # Minimum degree gives sparser factors, but takes quadratic time around a hub.
    order = "COLAMD" if _hubs(laplacian).any() else "MMD_AT_PLUS_A"
    return splu(shifted, order, diag_pivot_thresh=0, options={"SymmetricMode": True})


def shift_past(laplacian: sparse.csr_array, known: np.ndarray, count: int, precision: float) -> float:
    """A shift just below the lowest eigenvalue that is not among the `known`, by bisection.

    It is near enough once it is nearer to that eigenvalue than the next `count` are spread.
    """
    low = 0.0
    high = beyond = 2.0 + 1 / math.pi  # so that no midpoint is a simple fraction, as eigenvalues often are
    while high - low > precision and (high - low > beyond - high or beyond > 2):
        middle = (low + high) / 2
        unknown = (_factors(laplacian, middle).U.diagonal() < 0).sum() - (known < middle).sum()
        if unknown <= 0:
            low = middle
        else:
            high = middle
        if unknown > count:
            beyond = middle
    return low - precision
