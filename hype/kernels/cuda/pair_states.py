"""GRIT's passes over all pairs. For the gradient they keep only their arguments."""

from inspect import unwrap
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from hype.kernels import pair_states as plain
from hype.kernels.cuda.language import Value, constexpr, has_triton, jit, launch, own_rows, padded, tl
from hype.kernels.cuda.segments import summed
from hype.kernels.cuda.trial import on_trial
from hype.kernels.structure import Pairs


def pair_states(q: Tensor, k: Tensor, gate_and_shift: Tensor, pairs: Pairs) -> Tensor:
    return _fused(q, k, gate_and_shift, pairs) if has_triton() else NotImplemented


@on_trial(plain.pair_states)
def _fused(q: Tensor, k: Tensor, gate_and_shift: Tensor, pairs: Pairs) -> Tensor:
    return _States.apply(q, k, gate_and_shift, pairs)


@on_trial(plain.weighted_sums)
def weighted_sums(weights: Tensor, v: Tensor, states: Tensor, pairs: Pairs) -> tuple[Tensor, Tensor]:
    return _Sums.apply(weights, v, states, pairs)


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, v: Tensor, states: Tensor, pairs: Pairs) -> tuple[Tensor, Tensor]:
        ctx.pairs = pairs
        ctx.save_for_backward(weights, v, states)
        return unwrap(plain.weighted_sums)(weights, v, states, pairs)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_values: Tensor, grad_pooled: Tensor) -> tuple[Tensor | None, ...]:
        weights, v, states = ctx.saved_tensors
        senders = ctx.pairs.senders
        by_head = *weights.shape, -1
        values, pooled = (grad.index_select(0, ctx.pairs.receivers) for grad in (grad_values, grad_pooled))
        dweights = (values * v.index_select(0, senders)).addcmul_(pooled, states).view(by_head).sum(2)
        for grad in values, pooled:
            grad.view(by_head).mul_(weights[..., None])
        return dweights, summed(values, senders, len(v)), pooled, None


class _States(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, q: Tensor, k: Tensor, gate_and_shift: Tensor, pairs: Pairs) -> Tensor:
        ctx.pairs = pairs
        ctx.save_for_backward(q, k, gate_and_shift)
        return _launch(pairs, q, k, gate_and_shift, None, None)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        pairs = ctx.pairs
        q, k, gate_and_shift = ctx.saved_tensors
        dgate_and_shift = q.new_empty(gate_and_shift.shape)
        dsum = _launch(pairs, q, k, gate_and_shift, grad, dgate_and_shift)
        return (
            summed(dsum, pairs.receivers, len(q)),
            summed(dsum, pairs.senders, len(k)),
            dgate_and_shift,
            None,
        )


def _launch(pairs: Pairs, q: Tensor, *others: Tensor | None) -> Tensor:
    width = q.shape[1]
    out = q.new_empty(pairs.size, width)
    tensors = pairs.receivers, pairs.senders, q, *others, out
    launch(_states, pairs.size, padded(width), *tensors, WIDTH=width, COLUMNS=padded(width))
    return out


@jit
def _states(
    rows: Value,
    receivers: Value,
    senders: Value,
    q: Value,
    k: Value,
    gate_and_shift: Value,
    grad: Value,
    dgate_and_shift: Value,
    out: Value,
    WIDTH: constexpr,
    COLUMNS: constexpr,
    ROWS: constexpr,
) -> None:
    """Writes the states or, given their gradient, those of q + k, the gate and the shift."""
    row = own_rows(ROWS)[:, None]
    column = tl.arange(0, COLUMNS)[None, :]
    inside = (row < rows) & (column < WIDTH)
    both = tl.load(q + tl.load(receivers + row, row < rows, 0) * WIDTH + column, inside, 0)
    both += tl.load(k + tl.load(senders + row, row < rows, 0) * WIDTH + column, inside, 0)
    at = 2 * row * WIDTH + column
    gate = tl.load(gate_and_shift + at, inside, 0)
    z = both * gate
    root = tl.sqrt_rn(tl.abs(z))
    state = tl.where(z < 0, -root, root) + tl.load(gate_and_shift + at + WIDTH, inside, 0)
    if grad is None:
        result = tl.where(state <= 0, 0.0, state)
    else:
        dshift = tl.where(state <= 0, 0.0, tl.load(grad + row * WIDTH + column, inside, 0))
        dz = tl.where(z == 0, 0.0, dshift / (2 * tl.where(z == 0, 1.0, root)))
        tl.store(dgate_and_shift + at, dz * both, inside)
        tl.store(dgate_and_shift + at + WIDTH, dshift, inside)
        result = dz * gate
    tl.store(out + row * WIDTH + column, result, inside)
