"""Attention over each node's in-neighbours, in one pass over the edges."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from hype.jit import kernel
from hype.kernels.route import flat, fused
from hype.kernels.rows import gather, segment_softmax, segment_sum
from hype.kernels.simd import LANES, add_to, exp, load, maximum, splat, store, total
from hype.kernels.structure import Links


def edge_attention(
    qkv: Tensor, heads: int, links: Links, gates: Tensor | None = None, types: Tensor | None = None,
    keep_products: bool = False, bias: Tensor | None = None,
) -> tuple[Tensor, Tensor | None]:  # fmt: skip
    """`qkv` holds queries, keys and values side by side. A node without in-neighbours gets zero.

    An edge's logits are the sums, by head, of q ⊙ k ⊙ gate / √(head width); those products are the second
    result, if asked for. `gates` has a row for each edge, or for each of the edges' `types`. `bias`
    is added to the logits.
    """
    if fused(qkv):
        return _Attention.apply(qkv, gates, bias, types, heads, links, keep_products)
    (q, k, v), shape = qkv.chunk(3, 1), (len(links.senders), heads, qkv.shape[1] // 3 // heads)
    products = gather(q, links.receivers) * gather(k, links.senders) * shape[2] ** -0.5
    if gates is not None:
        products = products * (gates if types is None else gather(gates, types))
    logits = products.view(shape).sum(2)
    weights = segment_softmax(logits if bias is None else logits + bias, links.receivers, links.nodes)
    messages = (weights[..., None] * gather(v, links.senders).view(shape)).flatten(1)
    return segment_sum(messages, links.receivers, links.nodes), products if keep_products else None


class _Attention(torch.autograd.Function):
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
        d, edges = qkv.shape[1] // 3, len(links.senders)
        ctx.graph = flat(links.starts), flat(links.senders), flat(types, np.int64), d, heads
        out = qkv.new_empty(links.nodes, d)
        weights = qkv.new_zeros(edges, heads) if bias is None else bias.contiguous().clone()
        products = qkv.new_empty(edges, d) if keep else None
        _forward(flat(qkv), flat(gates), *ctx.graph, flat(weights), flat(products), flat(out))
        ctx.save_for_backward(qkv, gates, weights)
        return out, products

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor, grad_products: Tensor | None) -> tuple[Tensor | None, ...]:
        qkv, gates, weights = ctx.saved_tensors
        dqkv, dgates = qkv.new_zeros(qkv.shape), None
        dbias = weights.new_empty(weights.shape) if ctx.needs_input_grad[2] else None
        if gates is not None:  # by type they are sums; by edge each is written once
            dgates = (
                gates.new_zeros(gates.shape)
                if len(ctx.graph[2]) or not len(weights)
                else gates.new_empty(gates.shape)
            )
        _backward(
            flat(qkv),
            flat(gates),
            *ctx.graph,
            flat(weights),
            flat(grad),
            flat(grad_products),
            flat(dqkv),
            flat(dgates),
            flat(dbias),
        )
        return dqkv, dgates, dbias, None, None, None, None


@kernel
def _forward(
    qkv: np.ndarray, gates: np.ndarray, starts: np.ndarray, senders: np.ndarray, types: np.ndarray, d: int,
    heads: int, weights: np.ndarray, products: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    width, nodes = d // heads, len(starts) - 1
    scale = splat(width**-0.5)
    for i in range(nodes):
        for edge in range(starts[i], starts[i + 1]):
            key = senders[np.uint64(edge)] * 3 * d + d
            gate = (types[np.uint64(edge)] if len(types) else edge) * d
            for head in range(heads):
                logit, end = splat(0), (head + 1) * width
                for c in range(head * width, end, LANES):
                    value = load(qkv, i * 3 * d + c, end - c) * load(qkv, key + c, end - c) * scale
                    if len(gates):
                        value *= load(gates, gate + c, end - c)
                    if len(products):
                        store(products, edge * d + c, end - c, value)
                    logit += value
                weights[np.uint64(edge * heads + head)] += total(logit)
    for i in range(nodes):
        for head in range(0, heads, LANES):
            span, left = range(starts[i] * heads + head, starts[i + 1] * heads, heads), heads - head
            top, sums = splat(-np.inf), splat(0)
            for at in span:
                top = maximum(top, load(weights, at, left))
            for at in span:
                sums += exp(load(weights, at, left) - top)
            for at in span:
                store(weights, at, left, exp(load(weights, at, left) - top) / sums)
    for i in range(nodes):
        for head in range(heads):
            end = (head + 1) * width
            for c in range(head * width, end, LANES):
                value = splat(0)
                for edge in range(starts[i], starts[i + 1]):
                    sent = load(qkv, senders[np.uint64(edge)] * 3 * d + 2 * d + c, end - c)
                    value += sent * weights[np.uint64(edge * heads + head)]
                store(out, i * d + c, end - c, value)


@kernel
def _backward(
    qkv: np.ndarray, gates: np.ndarray, starts: np.ndarray, senders: np.ndarray, types: np.ndarray, d: int,
    heads: int, weights: np.ndarray, grad: np.ndarray, grad_products: np.ndarray, dqkv: np.ndarray,
    dgates: np.ndarray, dbias: np.ndarray,
) -> None:  # fmt: skip
    width, nodes = d // heads, len(starts) - 1
    scale, dweights = splat(width**-0.5), np.empty(np.diff(starts).max(), np.float32)
    for i in range(nodes):
        first, last = starts[i], starts[i + 1]
        for head in range(heads):
            end, mean = (head + 1) * width, np.float32(0)
            for edge in range(first, last):
                value, weight = (
                    senders[np.uint64(edge)] * 3 * d + 2 * d,
                    weights[np.uint64(edge * heads + head)],
                )
                lanes = splat(0)
                for c in range(head * width, end, LANES):
                    g = load(grad, i * d + c, end - c)
                    lanes += g * load(qkv, value + c, end - c)
                    add_to(dqkv, value + c, end - c, g * weight)
                dweights[np.uint64(edge - first)] = dweight = total(lanes)
                mean += weight * dweight
            for edge in range(first, last if len(dbias) else first):
                dbias[edge * heads + head] = weights[edge * heads + head] * (dweights[edge - first] - mean)
            for c in range(head * width, end, LANES):
                q, dq = load(qkv, i * 3 * d + c, end - c) * scale, splat(0)
                for edge in range(first, last):
                    key = senders[np.uint64(edge)] * 3 * d + d + c
                    k = load(qkv, key, end - c)
                    g = splat(
                        weights[np.uint64(edge * heads + head)] * (dweights[np.uint64(edge - first)] - mean)
                    )
                    if len(grad_products):
                        g += load(grad_products, edge * d + c, end - c)
                    if len(types):
                        gate = types[np.uint64(edge)] * d + c
                        add_to(dgates, gate, end - c, g * q * k)
                        g *= load(gates, gate, end - c)
                    elif len(gates):
                        store(dgates, edge * d + c, end - c, g * q * k)
                        g *= load(gates, edge * d + c, end - c)
                    dq += g * k
                    add_to(dqkv, key, end - c, g * q)
                store(dqkv, i * 3 * d + c, end - c, dq * scale)
