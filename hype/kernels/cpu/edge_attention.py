"""Attention over each node's in-neighbours.

Rows are taken in whole vectors, whatever the heads' width. Every pass is one loop over the edges, since the
processor cannot foresee where a node's few edges end.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hype.jit import inline, kernel, routine
from hype.kernels.cpu.arguments import empty_like, flat, zeros_like
from hype.kernels.cpu.function import Function, once_differentiable
from hype.kernels.cpu.matmul import aligned
from hype.kernels.cpu.simd import (
    LANES,
    add_to,
    exp,
    load,
    maximum,
    pick,
    prefetch,
    splat,
    store,
    total,
    whole,
)
from hype.kernels.cpu.threads import Turn, add_parts, claimed, parts_for, share
from hype.kernels.structure import Links

CHUNK = 32  # edges whose rows are written before any is summed

Part = tuple[int, int, int, int]  # where its nodes start and end, and its edges


def edge_attention(
    qkv: Tensor,
    heads: int,
    links: Links,
    gates: Tensor | None = None,
    types: Tensor | None = None,
    keep_products: bool = False,
    bias: Tensor | None = None,
) -> tuple[Tensor, Tensor | None]:
    return _Attention.apply(qkv, gates, bias, types, heads, links, keep_products)


class _Attention(Function):
    @staticmethod
    def forward(
        ctx: Any,
        qkv: Tensor,
        gates: Tensor | None,
        bias: Tensor | None,
        types: Tensor | None,
        heads: int,
        links: Links,
        keep: bool,
    ) -> tuple[Tensor, Tensor | None]:
        d = qkv.shape[1] // 3
        edges = len(links.senders)
        ends = flat(links.senders), flat(links.receivers)
        ctx.graph = flat(links.starts), *ends, flat(types, np.int64), d, heads
        ctx.by_type = types is not None
        out = qkv.new_empty(links.nodes, d)
        logits = qkv.new_zeros(edges, heads) if bias is None else bias.contiguous().clone()
        weights = empty_like(logits)
        products = qkv.new_empty(edges, d) if keep else None
        arrays = map(flat, (qkv, gates, logits, weights, products, out))
        share(_forward, parts_for(edges), *ctx.graph, *arrays)
        ctx.save_for_backward(qkv, gates, weights)
        return out, products

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor, grad_products: Tensor | None) -> tuple[Tensor | None, ...]:
        qkv, gates, weights = ctx.saved_tensors
        parts = parts_for(len(weights))
        dqkv = empty_like(qkv)
        dgates = None
        dweights = zeros_like(weights)
        dlogits = empty_like(weights)
        if gates is not None:
            # Each part sums the gradients of gates by type. That of an edge's own gate is written once.
            dgates = gates.new_zeros(parts, *gates.shape) if ctx.by_type else empty_like(gates)
        arrays = map(flat, (qkv, gates, weights, grad, grad_products, dqkv, dgates, dweights, dlogits))
        share(_backward, parts, _cuts(*ctx.graph[:2], parts), *ctx.graph, *arrays)
        if dgates is not None and ctx.by_type:
            dgates = torch.from_numpy(add_parts(dgates.numpy())).view_as(gates)
        return dqkv, dgates, dlogits if ctx.needs_input_grad[2] else None, None, None, None, None


@kernel
def _cuts(starts: np.ndarray, senders: np.ndarray, parts: int) -> np.ndarray:
    """The first node of each part. No edge joins two parts, so a sender's gradient has one writer."""
    nodes = len(starts) - 1
    opened = np.zeros(nodes + 2, np.int64)
    for i in range(nodes):
        low = high = i
        for edge in range(starts[i], starts[i + 1]):
            low = min(low, senders[np.uint64(edge)])
            high = max(high, senders[np.uint64(edge)])
        opened[low + 1] += 1
        opened[high + 1] -= 1
    cuts = np.zeros(parts + 1, np.int64)
    part = 1
    crossing = 0
    for i in range(nodes + 1):
        crossing += opened[i]
        while not crossing and part <= parts and i * parts >= part * nodes:
            cuts[part] = i
            part += 1
    return cuts


@kernel
def _columns(d: int, heads: int) -> np.ndarray:
    """For `_by_column`: each column's head, counted from the first of its vector, and then that first."""
    width = d // heads
    out = np.zeros(2 * whole(d), np.int32)
    for c in range(d):
        first = c // LANES * LANES // width
        out[c] = c // width - first
        out[whole(d) + c] = first
    return out


@inline
def _by_column(by_head: np.ndarray, at: int, columns: np.ndarray, c: int) -> Any:
    """For the vector of columns from `c` on, each one's entry of the row of heads at `at`."""
    first = at + columns[np.uint64(len(columns) // 2 + c)]
    return pick(load(by_head, first, min(len(by_head) - first, LANES)), columns, c)


@routine
def _fill(x: np.ndarray, first: int, last: int, value: float) -> None:
    for at in range(first, last, LANES):
        store(x, at, min(last - at, LANES), splat(value))


@routine
def _softmax(
    logits: np.ndarray, weights: np.ndarray, heads: int, receivers: np.ndarray, room: np.ndarray, part: Part
) -> None:
    """`room` holds two vectors for each of the part's nodes: its largest logits, and its sums."""
    start, end, first, last = part
    sums = (end - start) * LANES
    for head in range(0, heads, LANES):
        left = heads - head
        _fill(room, 0, sums, -np.inf)
        _fill(room, sums, 2 * sums, 0.0)
        for edge in range(first, last):
            own = (receivers[np.uint64(edge)] - start) * LANES
            store(room, own, LANES, maximum(load(room, own, LANES), load(logits, edge * heads + head, left)))
        for edge in range(first, last):
            own = (receivers[np.uint64(edge)] - start) * LANES
            add_to(
                room, sums + own, LANES, exp(load(logits, edge * heads + head, left) - load(room, own, LANES))
            )
        for edge in range(first, last):
            own = (receivers[np.uint64(edge)] - start) * LANES
            weight = exp(load(logits, edge * heads + head, left) - load(room, own, LANES))
            store(weights, edge * heads + head, left, weight / load(room, sums + own, LANES))


@routine
def _softmax_back(
    weights: np.ndarray,
    dweights: np.ndarray,
    dlogits: np.ndarray,
    heads: int,
    receivers: np.ndarray,
    room: np.ndarray,
    part: Part,
) -> None:
    start, end, first, last = part
    for head in range(0, heads, LANES):
        left = heads - head
        _fill(room, 0, (end - start) * LANES, 0.0)
        for edge in range(first, last):
            at = edge * heads + head
            own = (receivers[np.uint64(edge)] - start) * LANES
            add_to(room, own, LANES, load(weights, at, left) * load(dweights, at, left))
        for edge in range(first, last):
            at = edge * heads + head
            mean = load(room, (receivers[np.uint64(edge)] - start) * LANES, LANES)
            store(dlogits, at, left, load(weights, at, left) * (load(dweights, at, left) - mean))


@routine
def _add_by_head(x: np.ndarray, first: int, rows: int, d: int, heads: int, out: np.ndarray, at: int) -> None:
    width = d // heads
    for k in range(rows * heads):
        start = first + k * width
        value = load(x, start, width)
        for c in range(LANES, width, LANES):
            value += load(x, start + c, width - c)
        out[np.uint64(at + k)] += total(value)


@kernel
def _forward(
    turn: Turn,
    starts: np.ndarray,
    senders: np.ndarray,
    receivers: np.ndarray,
    types: np.ndarray,
    d: int,
    heads: int,
    qkv: np.ndarray,
    gates: np.ndarray,
    logits: np.ndarray,
    weights: np.ndarray,
    products: np.ndarray,
    out: np.ndarray,
) -> None:
    scale = splat((d // heads) ** -0.5)
    columns = _columns(d, heads)
    room = aligned(2 * LANES * (len(starts) - 1))
    keep = len(products) > 0
    terms = products if keep else np.empty(CHUNK * d, np.float32)
    for _, start, end in claimed(turn, len(starts) - 1):
        for first in range(starts[start], starts[end], CHUNK):
            last = min(first + CHUNK, starts[end])
            origin = 0 if keep else first
            for edge in range(first, last):
                i = receivers[np.uint64(edge)]
                key = senders[np.uint64(edge)] * 3 * d + d
                gate = (types[np.uint64(edge)] if len(types) else edge) * d
                for c in range(0, d, LANES):
                    value = load(qkv, i * 3 * d + c, d - c) * load(qkv, key + c, d - c) * scale
                    if len(gates):
                        value *= load(gates, gate + c, d - c)
                    store(terms, (edge - origin) * d + c, d - c, value)
            _add_by_head(terms, (first - origin) * d, last - first, d, heads, logits, first * heads)
        _softmax(logits, weights, heads, receivers, room, (start, end, starts[start], starts[end]))
        _fill(out, start * d, end * d, 0.0)
        for edge in range(starts[start], starts[end]):
            into = receivers[np.uint64(edge)] * d
            sent = senders[np.uint64(edge)] * 3 * d + 2 * d
            for c in range(0, d, LANES):
                weight = _by_column(weights, edge * heads, columns, c)
                add_to(out, into + c, d - c, load(qkv, sent + c, d - c) * weight)


@kernel
def _backward(
    turn: Turn,
    cuts: np.ndarray,
    starts: np.ndarray,
    senders: np.ndarray,
    receivers: np.ndarray,
    types: np.ndarray,
    d: int,
    heads: int,
    qkv: np.ndarray,
    gates: np.ndarray,
    weights: np.ndarray,
    grad: np.ndarray,
    grad_products: np.ndarray,
    dqkv: np.ndarray,
    dgates: np.ndarray,
    dweights: np.ndarray,
    dlogits: np.ndarray,
) -> None:
    scale = splat((d // heads) ** -0.5)
    columns = _columns(d, heads)
    terms = np.empty(CHUNK * d, np.float32)
    room = aligned(LANES * (len(starts) - 1))
    for part, _, _ in claimed(turn, len(cuts)):
        start = cuts[part]
        end = cuts[part + 1]
        for at in range(start * 3 * d, end * 3 * d, LANES):
            prefetch(qkv, at)
            store(dqkv, at, min(end * 3 * d - at, LANES), splat(0))
        for first in range(starts[start], starts[end], CHUNK):
            last = min(first + CHUNK, starts[end])
            for edge in range(first, last):
                i = receivers[np.uint64(edge)]
                value = senders[np.uint64(edge)] * 3 * d + 2 * d
                for c in range(0, d, LANES):
                    g = load(grad, i * d + c, d - c)
                    store(terms, (edge - first) * d + c, d - c, g * load(qkv, value + c, d - c))
                    add_to(dqkv, value + c, d - c, g * _by_column(weights, edge * heads, columns, c))
            _add_by_head(terms, 0, last - first, d, heads, dweights, first * heads)
        _softmax_back(
            weights, dweights, dlogits, heads, receivers, room, (start, end, starts[start], starts[end])
        )
        for edge in range(starts[start], starts[end]):
            i = receivers[np.uint64(edge)]
            key = senders[np.uint64(edge)] * 3 * d + d
            gate = (types[np.uint64(edge)] if len(types) else edge) * d
            for c in range(0, d, LANES):
                q = load(qkv, i * 3 * d + c, d - c)
                k = load(qkv, key + c, d - c)
                g = _by_column(dlogits, edge * heads, columns, c)
                if len(grad_products):
                    g += load(grad_products, edge * d + c, d - c)
                g *= scale
                if len(types):
                    add_to(dgates, part * len(gates) + gate + c, d - c, g * q * k)
                elif len(gates):
                    store(dgates, gate + c, d - c, g * q * k)
                if len(gates):
                    g *= load(gates, gate + c, d - c)
                add_to(dqkv, i * 3 * d + c, d - c, g * k)
                add_to(dqkv, key + c, d - c, g * q)
