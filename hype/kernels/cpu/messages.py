"""Messages that are made and joined in registers, receiver by receiver. Backward passes make them again."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hype.jit import inline, kernel
from hype.kernels.cpu.arguments import empty_like, flat, zeros_like
from hype.kernels.cpu.function import Function, once_differentiable
from hype.kernels.cpu.simd import (
    LANES,
    add_to,
    exp,
    load,
    maximum,
    prefetch,
    splat,
    store,
    total,
    where_positive,
)
from hype.kernels.messages import EPSILON
from hype.kernels.structure import Links

AHEAD = 4  # how many edges before its turn a sender's row is fetched

Edges = tuple[np.ndarray, np.ndarray, np.ndarray, int]  # senders, receivers, types if any, and the width
Graph = tuple[np.ndarray, np.ndarray, int]  # where each receiver's edges start, their senders, and the width


def rectified_sum(x: Tensor, edges: Tensor, links: Links, types: Tensor | None = None) -> Tensor:
    return _Rectified.apply(
        x, edges, (flat(links.senders), flat(links.receivers), flat(types, np.int64), x.shape[1])
    )


def gated_mean(
    nodes: Tensor, edges: Tensor | None, factors: Tensor | None, links: Links
) -> tuple[Tensor, Tensor | None]:
    return _Gated.apply(nodes, edges, factors, _graph(links, nodes.shape[1] // 4))


def aggregates(x: Tensor, ends: Tensor, edges: Tensor | None, types: Tensor | None, links: Links) -> Tensor:
    if edges is None:
        edges, types = x.new_zeros(1, x.shape[1]), torch.zeros_like(links.senders)
    elif types is None:
        types = torch.arange(len(edges))
    return _Aggregates.apply(x, ends, edges, flat(types), _graph(links, x.shape[1]))


def _graph(links: Links, width: int) -> Graph:
    return flat(links.starts), flat(links.senders), width


class _Rectified(Function):
    """In one loop over the edges, since the processor cannot foresee where a node's few edges end."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, edges: Tensor, graph: Edges) -> Tensor:
        out = x.clone(memory_format=torch.contiguous_format)
        _rectified(flat(x), flat(edges), *graph, flat(out))
        ctx.graph = graph
        ctx.save_for_backward(x, edges)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, edges = ctx.saved_tensors
        dx = grad.clone(memory_format=torch.contiguous_format)
        dedges = zeros_like(edges)
        _rectified_backward(flat(x), flat(edges), *ctx.graph, flat(grad), flat(dx), flat(dedges))
        return dx, dedges, None


@kernel
def _rectified(
    x: np.ndarray,
    edges: np.ndarray,
    senders: np.ndarray,
    receivers: np.ndarray,
    types: np.ndarray,
    d: int,
    out: np.ndarray,
) -> None:
    for e in range(len(senders)):
        sender, receiver, edge = senders[e] * d, receivers[e] * d, (types[e] if len(types) else e) * d
        for c in range(0, d, LANES):
            message = load(x, sender + c, d - c) + load(edges, edge + c, d - c)
            add_to(out, receiver + c, d - c, maximum(message, 0))


@kernel
def _rectified_backward(
    x: np.ndarray,
    edges: np.ndarray,
    senders: np.ndarray,
    receivers: np.ndarray,
    types: np.ndarray,
    d: int,
    grad: np.ndarray,
    dx: np.ndarray,
    dedges: np.ndarray,
) -> None:
    for e in range(len(senders)):
        sender, receiver, edge = senders[e] * d, receivers[e] * d, (types[e] if len(types) else e) * d
        for c in range(0, d, LANES):
            message = load(x, sender + c, d - c) + load(edges, edge + c, d - c)
            g = where_positive(message, load(grad, receiver + c, d - c))
            add_to(dedges, edge + c, d - c, g)
            add_to(dx, sender + c, d - c, g)


class _Gated(Function):
    @staticmethod
    def forward(
        ctx: Any, nodes: Tensor, edges: Tensor | None, factors: Tensor | None, graph: Graph
    ) -> tuple[Tensor, Tensor | None]:
        out = nodes.new_empty(nodes.shape[0], graph[2])
        means = nodes.new_empty(nodes.shape[0], 2 * graph[2])
        logits = None if edges is None else empty_like(edges)
        _gated(flat(nodes), flat(edges), flat(factors), *graph, flat(out), flat(means), flat(logits))
        ctx.graph = graph
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(nodes, logits, factors, means)
        return out, logits

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor | None, dlogits: Tensor | None) -> tuple[Tensor | None, ...]:
        nodes, logits, factors, _ = ctx.saved_tensors
        grad = nodes.new_zeros(nodes.shape[0], ctx.graph[2]) if grad is None else grad
        dedges = None if logits is None else empty_like(logits)
        results = zeros_like(nodes), dedges, None if factors is None else empty_like(factors)
        _gated_backward(
            *map(flat, ctx.saved_tensors), *ctx.graph, flat(grad), flat(dlogits), *map(flat, results)
        )
        return *results, None


@inline
def _sigmoid(x: Any) -> Any:
    small = exp(0 - maximum(x, 0 - x))
    return (small + where_positive(x, 1 - small)) / (1 + small)


@kernel
def _gated(
    nodes: np.ndarray,
    edges: np.ndarray,
    factors: np.ndarray,
    starts: np.ndarray,
    senders: np.ndarray,
    d: int,
    out: np.ndarray,
    means: np.ndarray,
    logits: np.ndarray,
) -> None:
    """`means` gets each mean beside the inverse of its denominator."""
    for i in range(len(starts) - 1):
        for c in range(0, 2 * d, LANES):
            store(means, 2 * i * d + c, 2 * d - c, 0)
        for e in range(starts[i], starts[i + 1]):
            j = senders[np.uint64(e)]
            soon = 4 * senders[np.uint64(min(e + AHEAD, len(senders) - 1))] * d
            factor = factors[np.uint64(e)] if len(factors) else np.float32(1)
            for c in range(0, d, LANES):
                prefetch(nodes, soon + d + c)
                prefetch(nodes, soon + 3 * d + c)
                logit = load(nodes, (4 * i + 2) * d + c, d - c) + load(nodes, (4 * j + 3) * d + c, d - c)
                if len(edges):
                    logit += load(edges, e * d + c, d - c)
                    store(logits, e * d + c, d - c, logit)
                gate = _sigmoid(logit) * factor
                add_to(means, 2 * i * d + c, d - c, gate * load(nodes, (4 * j + 1) * d + c, d - c))
                add_to(means, (2 * i + 1) * d + c, d - c, gate)
        for c in range(0, d, LANES):
            inverse = 1 / (load(means, (2 * i + 1) * d + c, d - c) + EPSILON)
            mean = load(means, 2 * i * d + c, d - c) * inverse
            store(means, 2 * i * d + c, d - c, mean)
            store(means, (2 * i + 1) * d + c, d - c, inverse)
            store(out, i * d + c, d - c, load(nodes, 4 * i * d + c, d - c) + mean)


@kernel
def _gated_backward(
    nodes: np.ndarray,
    logits: np.ndarray,
    factors: np.ndarray,
    means: np.ndarray,
    starts: np.ndarray,
    senders: np.ndarray,
    d: int,
    grad: np.ndarray,
    dlogits: np.ndarray,
    dnodes: np.ndarray,
    dedges: np.ndarray,
    dfactors: np.ndarray,
) -> None:
    for i in range(len(starts) - 1):
        for c in range(0, d, LANES):
            store(dnodes, 4 * i * d + c, d - c, load(grad, i * d + c, d - c))
        for e in range(starts[i], starts[i + 1]):
            j = senders[np.uint64(e)]
            soon = 4 * senders[np.uint64(min(e + AHEAD, len(senders) - 1))] * d
            factor = factors[np.uint64(e)] if len(factors) else np.float32(1)
            dfactor = splat(0)
            for c in range(0, d, LANES):
                for part in soon + d + c, soon + 3 * d + c:
                    prefetch(nodes, part)
                    prefetch(dnodes, part)
                value, receiver, sender = (4 * j + 1) * d + c, (4 * i + 2) * d + c, (4 * j + 3) * d + c
                if len(logits):
                    sigmoid = _sigmoid(load(logits, e * d + c, d - c))
                else:
                    sigmoid = _sigmoid(load(nodes, receiver, d - c) + load(nodes, sender, d - c))
                g = load(grad, i * d + c, d - c) * load(means, (2 * i + 1) * d + c, d - c) * sigmoid
                pull = g * (load(nodes, value, d - c) - load(means, 2 * i * d + c, d - c))
                dfactor += pull
                dlogit = pull * factor * (1 - sigmoid)
                if len(dlogits):
                    dlogit += load(dlogits, e * d + c, d - c)
                if len(dedges):
                    store(dedges, e * d + c, d - c, dlogit)
                add_to(dnodes, value, d - c, g * factor)
                add_to(dnodes, receiver, d - c, dlogit)
                add_to(dnodes, sender, d - c, dlogit)
            if len(factors):
                dfactors[e] = total(dfactor)


class _Aggregates(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, ends: Tensor, edges: Tensor, types: np.ndarray, graph: Graph) -> Tensor:
        out = x.new_empty(x.shape[0], 4 * x.shape[1])
        ctx.shared = types, *graph
        _aggregates(flat(x), flat(ends), flat(edges), *ctx.shared, flat(out))
        ctx.save_for_backward(ends, edges)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        results = [zeros_like(x) for x in ctx.saved_tensors]
        _aggregates_backward(*map(flat, ctx.saved_tensors), *ctx.shared, flat(grad), *map(flat, results))
        return grad.chunk(4, 1)[0], *results, None, None


@kernel
def _aggregates(
    x: np.ndarray,
    ends: np.ndarray,
    edges: np.ndarray,
    types: np.ndarray,
    starts: np.ndarray,
    senders: np.ndarray,
    d: int,
    out: np.ndarray,
) -> None:
    for i in range(len(starts) - 1):
        degree = starts[i + 1] - starts[i]
        for c in range(0, d, LANES):
            receiver = load(ends, 2 * i * d + c, d - c)
            joined = receiver * degree
            largest = splat(-np.inf)
            for e in range(starts[i], starts[i + 1]):
                message = load(ends, (2 * senders[np.uint64(e)] + 1) * d + c, d - c)
                message += load(edges, types[np.uint64(e)] * d + c, d - c)
                joined += message
                largest = maximum(message, largest)
            store(out, 4 * i * d + c, d - c, load(x, i * d + c, d - c))
            store(out, (4 * i + 1) * d + c, d - c, joined / max(degree, 1))
            store(out, (4 * i + 2) * d + c, d - c, joined)
            store(out, (4 * i + 3) * d + c, d - c, largest + receiver if degree else splat(0))


@kernel
def _aggregates_backward(
    ends: np.ndarray,
    edges: np.ndarray,
    types: np.ndarray,
    starts: np.ndarray,
    senders: np.ndarray,
    d: int,
    grad: np.ndarray,
    dends: np.ndarray,
    dedges: np.ndarray,
) -> None:
    """Equal maxima share their gradient."""
    for i in range(len(starts) - 1):
        degree = starts[i + 1] - starts[i]
        for c in range(0, d if degree else 0, LANES):
            each = load(grad, (4 * i + 1) * d + c, d - c) / degree + load(grad, (4 * i + 2) * d + c, d - c)
            dlargest = load(grad, (4 * i + 3) * d + c, d - c)
            store(dends, 2 * i * d + c, d - c, each * degree + dlargest)
            largest = splat(-np.inf)
            ties = splat(0)
            for e in range(starts[i], starts[i + 1]):
                message = load(ends, (2 * senders[np.uint64(e)] + 1) * d + c, d - c)
                message += load(edges, types[np.uint64(e)] * d + c, d - c)
                ties += 1 - where_positive(message - largest, ties) - where_positive(largest - message, 1)
                largest = maximum(message, largest)
            share = dlargest / ties
            for e in range(starts[i], starts[i + 1]):
                sender, edge = (2 * senders[np.uint64(e)] + 1) * d + c, types[np.uint64(e)] * d + c
                below = largest - (load(ends, sender, d - c) + load(edges, edge, d - c))
                g = each + (share - where_positive(below, share))
                add_to(dends, sender, d - c, g)
                add_to(dedges, edge, d - c, g)
