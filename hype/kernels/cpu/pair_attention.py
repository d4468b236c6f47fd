"""Attention over all pairs within each graph, without padding and without storing the weights."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hype.jit import kernel, routine
from hype.kernels.cpu.arguments import draw_seed, empty_like, flat
from hype.kernels.cpu.function import Function, once_differentiable
from hype.kernels.cpu.matmul import (
    NO_FLOOR,
    NOTHING,
    Matrix,
    Rows,
    aligned,
    matrix,
    product,
    transpose,
    turned,
)
from hype.kernels.cpu.simd import (
    LANES,
    LINE,
    exp,
    kept,
    load,
    maximum,
    prefetch,
    splat,
    store,
    where_positive,
    whole,
)
from hype.kernels.cpu.threads import Turn, add_parts, claimed, parts_for, share
from hype.kernels.structure import Pairs

QUERIES = 32  # queries are handled together, one to a lane, so that a softmax never sums across lanes

Graphs = tuple[np.ndarray, np.ndarray, int]  # where each graph's nodes and pairs start, and the most nodes


def pair_attention(
    qkv: Tensor,
    heads: int,
    pairs: Pairs,
    mask: Tensor | None = None,
    table: Tensor | None = None,
    rows: Tensor | None = None,
    rate: float = 0.0,
) -> Tensor:
    return _Attention.apply(qkv, table, rows, mask, heads, pairs, rate)


class _Attention(Function):
    @staticmethod
    def forward(
        ctx: Any,
        qkv: Tensor,
        table: Tensor | None,
        rows: Tensor | None,
        mask: Tensor | None,
        heads: int,
        pairs: Pairs,
        rate: float,
    ) -> Tensor:
        d = qkv.shape[1] // 3
        out = qkv.new_empty(pairs.nodes, d)
        moments = qkv.new_empty(2 * heads * pairs.nodes)
        graphs = flat(pairs.node_starts), flat(pairs.pair_starts), pairs.largest
        ctx.parts = parts_for(pairs.size // 4)
        ctx.shared = graphs, d, heads, flat(mask), flat(rows, np.int64), float(rate), draw_seed(rate)
        share(_forward, ctx.parts, flat(qkv), flat(table), *ctx.shared, flat(moments), flat(out))
        ctx.save_for_backward(qkv, table, moments, out)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        qkv, table, moments, out = ctx.saved_tensors
        dqkv = empty_like(qkv)
        dtables = None if table is None else table.new_zeros(ctx.parts, *table.shape)
        arrays = map(flat, (moments, out, grad, dqkv, dtables))
        share(_backward, ctx.parts, flat(qkv), flat(table), *ctx.shared, *arrays)
        dtable = None if dtables is None else torch.from_numpy(add_parts(dtables.numpy())).view_as(table)
        return dqkv, dtable, None, None, None, None, None


@routine
def _multiply(a: Matrix, b: Matrix, start: Matrix, c: Matrix, rows: int, columns: int, depth: int) -> None:
    product(a, b, start, c, (rows, columns, depth), NO_FLOOR, (NOTHING, NOTHING), 0)


@routine
def _copy(x: Rows, out: Rows, rows: int, read: int, written: int, scale: float) -> None:
    for i in range(rows):
        for c in range(0, written, LANES):
            value = load(x[0], x[1] + i * x[2] + c, read - c)
            store(out[0], out[1] + i * out[2] + c, written - c, value * scale)


@routine
def _fetch(x: np.ndarray, columns: int, rows: tuple[int, int], head: int, heads: int) -> None:
    """A head's share of some rows. Heads use them in strips, which the processor cannot foresee."""
    first, count = rows
    size = count * columns // heads
    for at in range(first * columns + head * size, first * columns + (head + 1) * size, LINE):
        prefetch(x, at)


@routine
def _logits(
    keys: Matrix,
    queries: Matrix,
    shape: tuple[int, int, int],
    bias: tuple[np.ndarray, np.ndarray, np.ndarray],
    heads: int,
    head: int,
    pair: int,
    out: np.ndarray,
) -> None:
    """out[key, query], of shape (keys, queries, head width). The first of each make pair number `pair`."""
    mask, table, rows = bias
    n, count, width = shape
    start = matrix((mask, pair, n)) if len(mask) else NOTHING
    _multiply(keys, queries, start, matrix((out, 0, QUERIES)), n, count, width)
    if len(table):
        for j in range(n):
            for i in range(count):
                row = rows[np.uint64(pair + j * n + i)]
                out[np.uint64(j * QUERIES + i)] += table[np.uint64(row * heads + head)]


@routine
def _softmax(weights: np.ndarray, i: int, n: int, rate: float, seed: int, mask_at: int) -> tuple[Any, Any]:
    """Logits become weights, yet to be divided. Returns the largest logits and the divisors."""
    even = odd = splat(-1e30)
    for j in range(0, n, 2):
        even = maximum(even, load(weights, j * QUERIES + i, LANES))
        odd = maximum(odd, load(weights, min(j + 1, n - 1) * QUERIES + i, LANES))
    top = maximum(even, odd)
    sums = splat(0)
    for j in range(n):
        weight = exp(load(weights, j * QUERIES + i, LANES) - top)
        sums += weight
        store(weights, j * QUERIES + i, LANES, weight)
    for j in range(n if rate else 0):
        store(
            weights,
            j * QUERIES + i,
            LANES,
            load(weights, j * QUERIES + i, LANES) * kept(seed, mask_at + j * n, rate),
        )
    return top, sums


@routine
def _softmax_back(
    weights: np.ndarray,
    dlogits: np.ndarray,
    i: int,
    n: int,
    top: Any,
    inverse: Any,
    mean: Any,
    rate: float,
    seed: int,
    mask_at: int,
) -> None:
    """Logits become weights after dropout, and the weights' gradients become the logits'."""
    for j in range(n):
        store(weights, j * QUERIES + i, LANES, exp(load(weights, j * QUERIES + i, LANES) - top) * inverse)
    for j in range(n):
        weight = load(weights, j * QUERIES + i, LANES)
        dweight = load(dlogits, j * QUERIES + i, LANES)
        if rate:
            factor = kept(seed, mask_at + j * n, rate)
            dweight *= factor
            store(weights, j * QUERIES + i, LANES, weight * factor)
        store(dlogits, j * QUERIES + i, LANES, weight * (dweight - mean))


@kernel
def _forward(
    turn: Turn,
    qkv: np.ndarray,
    table: np.ndarray,
    graphs: Graphs,
    d: int,
    heads: int,
    mask: np.ndarray,
    rows: np.ndarray,
    rate: float,
    seed: int,
    moments: np.ndarray,
    out: np.ndarray,
) -> None:
    """`moments` keeps each softmax's largest logit, then the inverse of its sum, by head and node."""
    node_starts, pair_starts, largest = graphs
    width = d // heads
    nodes = len(out) // d
    lanes = aligned(width * QUERIES)
    weights = aligned(largest * QUERIES)
    in_lanes = matrix((lanes, 0, QUERIES))
    for _, start, end in claimed(turn, (len(node_starts) - 1) * heads):
        for number in range(start, end):
            graph, head = divmod(number, heads)
            first = node_starts[graph]
            pair = pair_starts[graph]
            n = node_starts[graph + 1] - first
            column = first * 3 * d + head * width
            keys = matrix((qkv, column + d, 3 * d))
            values = matrix((qkv, column + 2 * d, 3 * d))
            for block in range(0, n, QUERIES):
                count = min(QUERIES, n - block)
                at = head * nodes + first + block
                ahead = first + n + block, count
                _fetch(qkv, 3 * d, ahead, head, heads)
                transpose(matrix((qkv, column + block * 3 * d, 3 * d)), in_lanes, count, width, width**-0.5)
                _logits(
                    keys, in_lanes, (n, count, width), (mask, table, rows), heads, head, pair + block, weights
                )
                _fetch(out, d, ahead, head, heads)
                for i in range(0, count, LANES):
                    mask_at = pair * heads + head * n * n + block + i
                    top, sums = _softmax(weights, i, n, rate, seed, mask_at)
                    store(moments, at + i, count - i, top)
                    store(moments, heads * nodes + at + i, count - i, where_positive(sums, 1 / sums))
                _multiply(
                    turned(values), matrix((weights, 0, QUERIES)), NOTHING, in_lanes, width, whole(count), n
                )
                for i in range(0, count, LANES):
                    inverse = load(moments, heads * nodes + at + i, count - i)
                    for c in range(i, width * QUERIES, QUERIES):
                        store(lanes, c, LANES, load(lanes, c, LANES) * inverse)
                transpose(in_lanes, matrix((out, (first + block) * d + head * width, d)), width, count, 1.0)


@kernel
def _backward(
    turn: Turn,
    qkv: np.ndarray,
    table: np.ndarray,
    graphs: Graphs,
    d: int,
    heads: int,
    mask: np.ndarray,
    rows: np.ndarray,
    rate: float,
    seed: int,
    moments: np.ndarray,
    out: np.ndarray,
    grad: np.ndarray,
    dqkv: np.ndarray,
    dtables: np.ndarray,
) -> None:
    """A head's rows are padded to whole vectors while they are summed. Each part has its own of `dtables`."""
    node_starts, pair_starts, largest = graphs
    width = d // heads
    padded = whole(width)
    nodes = len(grad) // d
    scale = width**-0.5
    lanes = aligned(2 * width * QUERIES)
    weights = aligned(largest * QUERIES)
    dlogits = aligned(largest * QUERIES)
    spare = aligned(QUERIES * padded), 0, padded
    dk = aligned(largest * padded), 0, padded
    dv = aligned(largest * padded), 0, padded
    in_lanes = matrix((lanes, 0, QUERIES))
    for part, start, end in claimed(turn, (len(node_starts) - 1) * heads):
        for number in range(start, end):
            graph, head = divmod(number, heads)
            first = node_starts[graph]
            pair = pair_starts[graph]
            n = node_starts[graph + 1] - first
            column = first * 3 * d + head * width
            keys = matrix((qkv, column + d, 3 * d))
            values = matrix((qkv, column + 2 * d, 3 * d))
            for block in range(0, n, QUERIES):
                count = min(QUERIES, n - block)
                at = head * nodes + first + block
                q = qkv, column + block * 3 * d, 3 * d
                g = grad, (first + block) * d + head * width, d
                dby_key = matrix((dlogits, 0, QUERIES))
                ahead = first + n + block, count
                _fetch(qkv, 3 * d, ahead, head, heads)
                transpose(matrix(q), in_lanes, count, width, scale)
                _logits(
                    keys, in_lanes, (n, count, width), (mask, table, rows), heads, head, pair + block, weights
                )
                transpose(matrix(g), in_lanes, count, width, 1.0)
                transpose(
                    matrix((out, g[1], d)), matrix((lanes, width * QUERIES, QUERIES)), count, width, 1.0
                )
                _fetch(out, d, ahead, head, heads)
                _fetch(grad, d, ahead, head, heads)
                _multiply(values, in_lanes, NOTHING, dby_key, n, whole(count), width)
                for i in range(0, count, LANES):
                    top = load(moments, at + i, count - i)
                    inverse = load(moments, heads * nodes + at + i, count - i)
                    mean = splat(0)  # of the weights' gradients, by weight
                    for c in range(i, width * QUERIES, QUERIES):
                        mean += load(lanes, c, LANES) * load(lanes, width * QUERIES + c, LANES)
                    mask_at = pair * heads + head * n * n + block + i
                    _softmax_back(weights, dlogits, i, n, top, inverse, mean, rate, seed, mask_at)
                _fetch(dqkv, 3 * d, ahead, head, heads)
                _copy(g, spare, count, width, padded, 1.0)
                by_key = matrix((weights, 0, QUERIES))
                _multiply(
                    by_key, matrix(spare), matrix(dv) if block else NOTHING, matrix(dv), n, padded, count
                )
                _copy(q, spare, count, width, padded, scale)
                _multiply(
                    dby_key, matrix(spare), matrix(dk) if block else NOTHING, matrix(dk), n, padded, count
                )
                _multiply(turned(keys), dby_key, NOTHING, in_lanes, width, whole(count), n)
                transpose(in_lanes, matrix((dqkv, q[1], 3 * d)), width, count, scale)
                for j in range(n if len(table) else 0):
                    for i in range(count):
                        entry = part * len(table) + rows[np.uint64(pair + j * n + block + i)] * heads + head
                        dtables[np.uint64(entry)] += dlogits[np.uint64(j * QUERIES + i)]
            _copy(dk, (dqkv, column + d, 3 * d), n, padded, width, 1.0)
            _copy(dv, (dqkv, column + 2 * d, 3 * d), n, padded, width, 1.0)
