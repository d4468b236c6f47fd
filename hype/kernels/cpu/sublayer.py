"""A perceptron, a residual and a batch norm, a block of rows at a time, while it is in the cache."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hype.jit import kernel
from hype.kernels.cpu.arguments import draw_seed, empty_like, flat
from hype.kernels.cpu.batch_norm import back_through, join, norm_gradients, normalise, room_for_moments
from hype.kernels.cpu.dropout import drop_span
from hype.kernels.cpu.function import Function, once_differentiable
from hype.kernels.cpu.linear import (
    ROW_BLOCK,
    add_gradients,
    block_size,
    following,
    gradients,
    map_back,
    map_rows,
    room_for_sums,
    suits,
    turn_weight,
    where_active,
)
from hype.kernels.cpu.matmul import NOTHING, aligned
from hype.kernels.cpu.threads import Turn, claimed, parts_for, share

Masks = tuple[float, int, float, int]  # the rate and seed of the inner dropout, and of the outer one


def sublayer(
    x: Tensor,
    source: Tensor | None,
    up: Tensor | None,
    up_bias: Tensor | None,
    down: Tensor,
    down_bias: Tensor,
    inner_rate: float,
    rate: float,
    weight: Tensor,
    bias: Tensor,
    running: Tensor,
) -> Tensor:
    first = x if source is None else source
    if not suits(first, down if up is None else up) or x.shape[0] < 2 or (source is None and up is None):
        return NotImplemented
    masks = float(inner_rate), draw_seed(inner_rate), float(rate), draw_seed(rate)
    return _Sublayer.apply(x, source, up, up_bias, down, down_bias, weight, bias, running, masks)


class _Sublayer(Function):
    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        source: Tensor | None,
        up: Tensor | None,
        up_bias: Tensor | None,
        down: Tensor,
        down_bias: Tensor,
        weight: Tensor,
        bias: Tensor,
        running: Tensor,
        masks: Masks,
    ) -> Tensor:
        ctx.masks = masks
        ctx.apart = source is not None
        source = (x if source is None else source).contiguous()
        hidden = source if up is None and not masks[0] else x.new_empty(x.shape[0], down.shape[1])
        joined = empty_like(x)
        sums = room_for_moments(x)
        arrays = map(flat, (x, source, up, up_bias, down, down_bias, hidden, joined))
        share(_forward, len(sums), *arrays, sums, masks)
        out, ctx.moments = normalise(joined, sums, weight, bias, running)
        ctx.save_for_backward(None if up is None else source, up, down, hidden, joined)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        source, up, down, hidden, joined = ctx.saved_tensors
        grad = grad.contiguous()
        of_norm = norm_gradients(grad, joined, ctx.moments)
        parts = parts_for(grad.shape[0])
        dx = empty_like(grad)
        dsource = empty_like(hidden if up is None else source) if ctx.apart else None
        of_up = room_for_sums(parts, up)
        of_down = room_for_sums(parts, down)
        arrays = map(flat, (grad, source, up, down, hidden, joined, dx, dsource))
        share(_backward, parts, *arrays, of_up, of_down, ctx.moments, of_norm, ctx.masks)
        dup, dup_bias = (None, None) if up is None else gradients(of_up, up)
        return (
            dx,
            dsource,
            dup,
            dup_bias if ctx.needs_input_grad[3] else None,
            *gradients(of_down, down),
            *map(torch.from_numpy, of_norm),
            None,
            None,
        )


@kernel
def _forward(
    turn: Turn,
    x: np.ndarray,
    source: np.ndarray,
    up: np.ndarray,
    up_bias: np.ndarray,
    down: np.ndarray,
    down_bias: np.ndarray,
    hidden: np.ndarray,
    joined: np.ndarray,
    sums: np.ndarray,
    masks: Masks,
) -> None:
    inner_rate, inner_seed, rate, seed = masks
    d = len(down_bias)
    n = len(x) // d
    ins = len(source) // n
    wide = len(hidden) // n
    up_turned = turn_weight(up, ins, len(up) // ins)
    down_turned = turn_weight(down, wide, d)
    for part, first, last in claimed(turn, n):
        size = block_size(last - first)
        for at in range(first, last, size):
            end = min(at + size, last)
            count = end - at
            given = source, at * ins, ins
            inner = hidden, at * wide, wide
            result = joined, at * d, d
            if len(up):
                map_rows(
                    given,
                    up_turned,
                    up_bias,
                    inner,
                    count,
                    True,
                    (following(inner, count), NOTHING),
                )
            if inner_rate:
                drop_span(
                    hidden if len(up) else source, hidden, at * wide, end * wide, inner_rate, inner_seed
                )
            soon = following(given, count), following(result, count)
            map_rows(inner, down_turned, down_bias, result, count, False, soon)
            join(x, joined, rate, seed, joined, sums[part], first, at, end)


@kernel
def _backward(
    turn: Turn,
    grad: np.ndarray,
    source: np.ndarray,
    up: np.ndarray,
    down: np.ndarray,
    hidden: np.ndarray,
    joined: np.ndarray,
    dx: np.ndarray,
    dsource: np.ndarray,
    of_up: np.ndarray,
    of_down: np.ndarray,
    moments: np.ndarray,
    of_norm: np.ndarray,
    masks: Masks,
) -> None:
    """Without `dsource`, the source's gradient is added to `dx`."""
    inner_rate, inner_seed, rate, seed = masks
    d = moments.shape[1]
    n = len(grad) // d
    ins = len(source) // n
    wide = len(hidden) // n
    dropped = aligned(ROW_BLOCK * d if rate else 0)
    dhidden = aligned(ROW_BLOCK * wide if len(up) else 0)
    for part, first, last in claimed(turn, n):
        size = block_size(last - first)
        for at in range(first, last, size):
            end = min(at + size, last)
            count = end - at
            back_through(grad, joined, moments, of_norm, rate, seed, dx, dropped, at, at, end)
            dchange = (dropped, 0, d) if rate else (dx, at * d, d)
            inner = hidden, at * wide, wide
            dinner = (dhidden, 0, wide) if len(up) else (dsource, at * wide, wide)
            soon = following((grad, at * d, d), count), following((joined, at * d, d), count)
            map_back(dchange, down, dinner, False, count, soon)
            soon = following(inner, count), following((dx, at * d, d), count)
            add_gradients(dchange, inner, count, of_down, part, True, soon)
            if len(up):
                where_active(inner, dinner, 1 / (1 - inner_rate), dhidden, count)
                given = source, at * ins, ins
                soon = following(given, count), following((dsource, at * ins, ins), count)
                add_gradients(dinner, given, count, of_up, part, True, soon)
                into = dsource if len(dsource) else dx, at * ins, ins
                map_back(dinner, up, into, not len(dsource), count, (NOTHING, NOTHING))
            elif inner_rate:
                drop_span(dsource, dsource, at * wide, end * wide, inner_rate, inner_seed)
