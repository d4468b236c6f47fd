"""GRIT's passes over the states of all pairs, without gathered copies of the nodes' rows."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hype.jit import kernel
from hype.kernels.cpu.arguments import empty_like, flat, zeros_like
from hype.kernels.cpu.function import Function, once_differentiable
from hype.kernels.cpu.simd import LANES, add_to, exp, load, maximum, splat, sqrt, store, total, where_positive
from hype.kernels.structure import Pairs


def pair_states(q: Tensor, k: Tensor, gate_and_shift: Tensor, pairs: Pairs) -> Tensor:
    return _States.apply(q, k, gate_and_shift, pairs)


def pair_softmax(logits: Tensor, pairs: Pairs) -> Tensor:
    return _Softmax.apply(logits, pairs)


def weighted_sums(weights: Tensor, v: Tensor, states: Tensor, pairs: Pairs) -> tuple[Tensor, Tensor]:
    if v.dtype != torch.float32:
        return NotImplemented
    return _Sums.apply(weights, v, states, pairs)


class _States(Function):
    @staticmethod
    def forward(ctx: Any, q: Tensor, k: Tensor, both: Tensor, pairs: Pairs) -> Tensor:
        out = q.new_empty(pairs.size, q.shape[1])
        ctx.shared = flat(pairs.receivers), flat(pairs.senders), q.shape[1]
        _states(flat(q), flat(k), flat(both), flat(out), *ctx.shared)
        ctx.save_for_backward(q, k, both, out)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        q, k, both, _ = ctx.saved_tensors
        dq = zeros_like(q)
        dk = zeros_like(k)
        dboth = empty_like(both)
        _states_backward(
            *map(flat, ctx.saved_tensors), *ctx.shared, flat(grad), flat(dq), flat(dk), flat(dboth)
        )
        return dq, dk, dboth, None


@kernel
def _states(
    q: np.ndarray,
    k: np.ndarray,
    both: np.ndarray,
    out: np.ndarray,
    receivers: np.ndarray,
    senders: np.ndarray,
    d: int,
) -> None:
    for p in range(len(senders)):
        for c in range(0, d, LANES):
            z = load(q, receivers[p] * d + c, d - c) + load(k, senders[p] * d + c, d - c)
            z *= load(both, 2 * p * d + c, d - c)
            root = z / sqrt(maximum(maximum(z, 0 - z), 1e-30))
            store(out, p * d + c, d - c, maximum(root + load(both, 2 * p * d + d + c, d - c), 0))


@kernel
def _states_backward(
    q: np.ndarray,
    k: np.ndarray,
    both: np.ndarray,
    out: np.ndarray,
    receivers: np.ndarray,
    senders: np.ndarray,
    d: int,
    grad: np.ndarray,
    dq: np.ndarray,
    dk: np.ndarray,
    dboth: np.ndarray,
) -> None:
    for p in range(len(senders)):
        for c in range(0, d, LANES):
            i = receivers[p] * d + c
            j = senders[p] * d + c
            g = where_positive(load(out, p * d + c, d - c), load(grad, p * d + c, d - c))
            joined = load(q, i, d - c) + load(k, j, d - c)
            gate = load(both, 2 * p * d + c, d - c)
            size = maximum(joined * gate, 0 - joined * gate)
            dz = where_positive(size, g / (sqrt(size) * 2))
            store(dboth, 2 * p * d + c, d - c, dz * joined)
            store(dboth, 2 * p * d + d + c, d - c, g)
            add_to(dq, i, d - c, dz * gate)
            add_to(dk, j, d - c, dz * gate)


class _Softmax(Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, pairs: Pairs) -> Tensor:
        out = empty_like(logits)
        ctx.shared = flat(pairs.counts), logits.shape[1]
        _softmax(flat(logits), *ctx.shared, flat(out))
        ctx.save_for_backward(out)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        dlogits = empty_like(grad)
        _softmax_backward(flat(*ctx.saved_tensors), *ctx.shared, flat(grad), flat(dlogits))
        return dlogits, None


@kernel
def _softmax(logits: np.ndarray, counts: np.ndarray, heads: int, out: np.ndarray) -> None:
    """A graph's logits are a matrix with a row for each sender, and each of its columns is one softmax."""
    first = 0
    for n in counts:
        d = n * heads
        for c in range(0, d, LANES):
            column = range(first + c, first + n * d, d)
            largest = splat(-np.inf)
            for at in column:
                largest = maximum(load(logits, at, d - c), largest)
            weights = splat(0)
            for at in column:
                weight = exp(load(logits, at, d - c) - largest)
                store(out, at, d - c, weight)
                weights += weight
            for at in column:
                store(out, at, d - c, load(out, at, d - c) / weights)
        first += n * d


@kernel
def _softmax_backward(
    out: np.ndarray, counts: np.ndarray, heads: int, grad: np.ndarray, dlogits: np.ndarray
) -> None:
    first = 0
    for n in counts:
        d = n * heads
        for c in range(0, d, LANES):
            column = range(first + c, first + n * d, d)
            mean = splat(0)
            for at in column:
                mean += load(out, at, d - c) * load(grad, at, d - c)
            for at in column:
                store(dlogits, at, d - c, load(out, at, d - c) * (load(grad, at, d - c) - mean))
        first += n * d


class _Sums(Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, v: Tensor, states: Tensor, pairs: Pairs) -> tuple[Tensor, Tensor]:
        values = empty_like(v)
        pooled = empty_like(v)
        ctx.shared = flat(pairs.counts), v.shape[1], weights.shape[1]
        _sums(flat(weights), flat(v), flat(states), *ctx.shared, flat(values), flat(pooled))
        ctx.save_for_backward(weights, v, states)
        return values, pooled

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, dvalues: Tensor, dpooled: Tensor) -> tuple[Tensor | None, ...]:
        results = [empty_like(x) for x in ctx.saved_tensors]
        _sums_backward(
            *map(flat, ctx.saved_tensors), *ctx.shared, flat(dvalues), flat(dpooled), *map(flat, results)
        )
        return *results, None


@kernel
def _sums(
    weights: np.ndarray,
    v: np.ndarray,
    states: np.ndarray,
    counts: np.ndarray,
    d: int,
    heads: int,
    values: np.ndarray,
    pooled: np.ndarray,
) -> None:
    width = d // heads
    first = 0
    pair = 0
    for n in counts:
        for i in range(n):
            for head in range(heads):
                end = (head + 1) * width
                for c in range(head * width, end, LANES):
                    value = state = splat(0)
                    for j in range(n):
                        weight = splat(weights[np.uint64((pair + j * n + i) * heads + head)])
                        value += weight * load(v, (first + j) * d + c, end - c)
                        state += weight * load(states, (pair + j * n + i) * d + c, end - c)
                    store(values, (first + i) * d + c, end - c, value)
                    store(pooled, (first + i) * d + c, end - c, state)
        first += n
        pair += n * n


@kernel
def _sums_backward(
    weights: np.ndarray,
    v: np.ndarray,
    states: np.ndarray,
    counts: np.ndarray,
    d: int,
    heads: int,
    dvalues: np.ndarray,
    dpooled: np.ndarray,
    dweights: np.ndarray,
    dv: np.ndarray,
    dstates: np.ndarray,
) -> None:
    width = d // heads
    first = 0
    pair = 0
    dweights[:] = 0
    for n in counts:
        for j in range(first, first + n):
            for head in range(heads):
                end = (head + 1) * width
                for c in range(head * width, end, LANES):
                    value = load(v, j * d + c, end - c)
                    dvalue = splat(0)
                    for i in range(n):
                        at = np.uint64((pair + i) * heads + head)
                        row = (first + i) * d + c
                        g = load(dvalues, row, end - c)
                        h = load(dpooled, row, end - c)
                        dweights[at] += total(g * value + h * load(states, (pair + i) * d + c, end - c))
                        dvalue += g * weights[at]
                        store(dstates, (pair + i) * d + c, end - c, h * weights[at])
                    store(dv, j * d + c, end - c, dvalue)
            pair += n
        first += n
