"""Attention over all pairs within each graph, without padding and without storing the weights."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn import functional as F

from hype.jit import inline, kernel
from hype.kernels.linear import NO_FLOOR, aligned, product
from hype.kernels.route import draw_seed, flat, fused
from hype.kernels.simd import LANES, exp, kept, load, maximum, splat, store, total, where_positive
from hype.kernels.structure import Links, Pairs

QUERIES = 32  # handled together, one to a lane, so that a softmax never sums across lanes


def pair_attention(
    qkv: Tensor, heads: int, pairs: Pairs, mask: Tensor | None = None, table: Tensor | None = None,
    rows: Tensor | None = None, rate: float = 0.0,
) -> Tensor:  # fmt: skip
    """`qkv` holds queries, keys and values side by side; `rate` is the dropout of the weights.

    A pair's logits are raised by its entry of `mask`, a constant, and by `table[rows[pair]]`, a value a
    head. A node whose pairs are all masked by -inf gets zero.
    """
    if fused(qkv):
        return _Attention.apply(qkv, table, rows, mask, heads, pairs, rate)
    graphs, n, d = len(pairs.counts), pairs.largest, qkv.shape[1] // 3
    padded = qkv.new_zeros(graphs * n, 3 * d).index_copy(0, pairs.slots, qkv)
    q, k, v = padded.view(graphs, n, 3, heads, d // heads).permute(2, 0, 3, 1, 4)
    logits = F.pad(qkv.new_zeros(pairs.size) if mask is None else mask, (0, 1), value=-torch.inf)[
        pairs.padded
    ]
    alone = logits.isneginf().all(2, keepdim=True)
    logits = logits.masked_fill(alone, 0)[:, None]
    if table is not None and rows is not None:
        index = F.pad(rows, (0, 1))[pairs.padded].flatten()
        logits = logits + table.index_select(0, index).view(graphs, n, n, heads).permute(0, 3, 1, 2)
    out = F.scaled_dot_product_attention(q, k, v, logits.to(q.dtype).contiguous(), rate)
    return out.masked_fill(alone[:, None], 0).transpose(1, 2).reshape(-1, d).index_select(0, pairs.slots)


def edge_mask(links: Links, pairs: Pairs) -> Tensor:
    """The logarithm of each pair's number of edges: -inf without one, and a repeated edge counts as often."""
    counts = torch.zeros(pairs.size, device=links.senders.device)
    counts.scatter_add_(
        0, pairs.find(links.senders, links.receivers), counts.new_ones(()).expand(len(links.senders))
    )
    return torch.where(counts == 0, -torch.inf, counts.clamp_min(1).log())  # log(0) itself is slow


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, qkv: Tensor, table: Tensor | None, rows: Tensor | None, mask: Tensor | None, heads: int,
        pairs: Pairs, rate: float,
    ) -> Tensor:  # fmt: skip
        d = qkv.shape[1] // 3
        out, moments = qkv.new_empty(pairs.nodes, d), qkv.new_empty(2 * heads * pairs.nodes)
        ctx.shared = flat(pairs.counts), d, heads, flat(mask), flat(rows, np.int64), rate, draw_seed(rate)
        _forward(flat(qkv), flat(table), *ctx.shared, flat(moments), flat(out))
        ctx.save_for_backward(qkv, table, moments, out)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        qkv, table, moments, out = ctx.saved_tensors
        dqkv, dtable = qkv.new_zeros(qkv.shape), None if table is None else table.new_zeros(table.shape)
        _backward(
            flat(qkv),
            flat(table),
            *ctx.shared,
            flat(moments),
            flat(out),
            flat(grad),
            flat(dqkv),
            flat(dtable),
        )
        return dqkv, dtable, None, None, None, None, None


@inline
def _to_lanes(
    x: np.ndarray, at: int, step: int, count: int, width: int, scale: float, out: np.ndarray
) -> None:
    for i in range(count):
        for c in range(width):
            out[np.uint64(c * QUERIES + i)] = x[np.uint64(at + i * step + c)] * np.float32(scale)


@inline
def _from_lanes(x: np.ndarray, count: int, width: int, out: np.ndarray, at: int, step: int) -> None:
    for i in range(count):
        for c in range(width):
            out[np.uint64(at + i * step + c)] = x[np.uint64(c * QUERIES + i)]


@kernel
def _logits(
    qkv: np.ndarray, keys: int, d: int, heads: int, head: int, n: int, count: int, queries: np.ndarray,
    mask: np.ndarray, table: np.ndarray, rows: np.ndarray, pair: int, zeros: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    """out[key, query] for `count` queries. The first key and the first query make pair number `pair`."""
    zero = np.int64(0)
    start = (mask, pair, n) if len(mask) else (zeros, zero, zero)
    a, b, c = (qkv, keys, 3 * d), (queries, zero, zero + QUERIES), (out, zero, zero + QUERIES)
    product(a, zero + 1, b, start, c, n, count, d // heads, NO_FLOOR)
    if len(table):
        for j in range(n):
            for i in range(count):
                out[np.uint64(j * QUERIES + i)] += table[
                    np.uint64(rows[np.uint64(pair + j * n + i)] * heads + head)
                ]


@kernel
def _forward(
    qkv: np.ndarray, table: np.ndarray, counts: np.ndarray, d: int, heads: int, mask: np.ndarray,
    rows: np.ndarray, rate: float, seed: int, moments: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    """`moments` keeps each softmax's largest logit, then the inverse of its sum, by head and node."""
    width, nodes, zero = d // heads, len(out) // d, np.int64(0)
    zeros, lanes, weights = aligned(QUERIES), aligned(width * QUERIES), aligned(counts.max() * QUERIES)
    first = pair = zero
    for n in counts:
        for head in range(heads):
            column = first * 3 * d + head * width
            for block in range(0, n, QUERIES):
                count, at = min(QUERIES, n - block), head * nodes + first + block
                _to_lanes(qkv, column + block * 3 * d, 3 * d, count, width, width**-0.5, lanes)
                _logits(
                    qkv,
                    column + d,
                    d,
                    heads,
                    head,
                    n,
                    count,
                    lanes,
                    mask,
                    table,
                    rows,
                    pair + block,
                    zeros,
                    weights,
                )
                for i in range(0, count, LANES):
                    top, sums = splat(-1e30), splat(0)
                    for j in range(n):
                        top = maximum(top, load(weights, j * QUERIES + i, LANES))
                    for j in range(n):
                        weight = exp(load(weights, j * QUERIES + i, LANES) - top)
                        sums += weight
                        if rate:
                            weight *= kept(seed, pair * heads + (head * n + j) * n + block + i, rate)
                        store(weights, j * QUERIES + i, LANES, weight)
                    store(moments, at + i, count - i, top)
                    store(moments, heads * nodes + at + i, count - i, where_positive(sums, 1 / sums))
                values, into = (qkv, column + 2 * d, zero + 1), (lanes, zero, zero + QUERIES)
                product(
                    values,
                    3 * d,
                    (weights, zero, zero + QUERIES),
                    (zeros, zero, zero),
                    into,
                    width,
                    count,
                    n,
                    NO_FLOOR,
                )
                for i in range(0, count, LANES):
                    inverse = load(moments, heads * nodes + at + i, count - i)
                    for c in range(i, width * QUERIES, QUERIES):
                        store(lanes, c, LANES, load(lanes, c, LANES) * inverse)
                _from_lanes(lanes, count, width, out, (first + block) * d + head * width, d)
        first, pair = first + n, pair + n * n


@kernel
def _backward(
    qkv: np.ndarray, table: np.ndarray, counts: np.ndarray, d: int, heads: int, mask: np.ndarray,
    rows: np.ndarray, rate: float, seed: int, moments: np.ndarray, out: np.ndarray, grad: np.ndarray,
    dqkv: np.ndarray, dtable: np.ndarray,
) -> None:  # fmt: skip
    width, nodes, zero = d // heads, len(grad) // d, np.int64(0)
    zeros, lanes, scale = aligned(QUERIES), aligned(width * QUERIES), width**-0.5
    weights, dlogits = aligned(counts.max() * QUERIES), aligned(counts.max() * QUERIES)
    means, step, one = aligned(QUERIES), zero + QUERIES, zero + 1
    nothing, in_lanes, by_key, dby_key = (
        (zeros, zero, zero),
        (lanes, zero, step),
        (weights, zero, step),
        (dlogits, zero, step),
    )
    first = pair = zero
    for n in counts:
        for head in range(heads):
            column = first * 3 * d + head * width
            dk, dv = (dqkv, column + d, 3 * d), (dqkv, column + 2 * d, 3 * d)
            for block in range(0, n, QUERIES):
                count, at = min(QUERIES, n - block), head * nodes + first + block
                q, g = column + block * 3 * d, (first + block) * d + head * width
                _to_lanes(qkv, q, 3 * d, count, width, scale, lanes)
                _logits(
                    qkv,
                    column + d,
                    d,
                    heads,
                    head,
                    n,
                    count,
                    lanes,
                    mask,
                    table,
                    rows,
                    pair + block,
                    zeros,
                    weights,
                )
                _to_lanes(grad, g, d, count, width, 1.0, lanes)
                product(
                    (qkv, column + 2 * d, 3 * d), one, in_lanes, nothing, dby_key, n, count, width, NO_FLOOR
                )
                for i in range(count):  # the weighted mean of the weights' gradients
                    mean = splat(0)
                    for c in range(g + i * d, g + i * d + width, LANES):
                        mean += load(grad, c, g + i * d + width - c) * load(out, c, g + i * d + width - c)
                    means[i] = total(mean)
                for i in range(0, count, LANES):
                    top, inverse = (
                        load(moments, at + i, count - i),
                        load(moments, heads * nodes + at + i, count - i),
                    )
                    mean, offset = load(means, i, count - i), pair * heads + head * n * n + block + i
                    for j in range(n):
                        weight = exp(load(weights, j * QUERIES + i, LANES) - top) * inverse
                        dropped = weight * kept(seed, offset + j * n, rate) if rate else weight
                        change = dropped * load(dlogits, j * QUERIES + i, LANES) - weight * mean
                        store(weights, j * QUERIES + i, LANES, dropped)
                        store(dlogits, j * QUERIES + i, LANES, change * scale)
                product(by_key, one, (grad, g, d), dv, dv, n, width, count, NO_FLOOR)
                product(dby_key, one, (qkv, q, 3 * d), dk, dk, n, width, count, NO_FLOOR)
                product((qkv, column + d, one), 3 * d, dby_key, nothing, in_lanes, width, count, n, NO_FLOOR)
                _from_lanes(lanes, count, width, dqkv, q, 3 * d)
                for j in range(n if len(table) else 0):
                    for i in range(count):
                        row = rows[np.uint64(pair + j * n + block + i)]
                        dtable[np.uint64(row * heads + head)] += dlogits[np.uint64(j * QUERIES + i)]
        first, pair = first + n, pair + n * n
    dtable /= np.float32(scale)
