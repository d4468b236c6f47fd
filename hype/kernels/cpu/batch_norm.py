"""BatchNorm(x + Dropout(y)) in two passes over the rows."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hype.jit import kernel, routine
from hype.kernels.batch_norm import EPSILON, MOMENTUM
from hype.kernels.cpu.arguments import draw_seed, empty_like, flat
from hype.kernels.cpu.function import Function, once_differentiable
from hype.kernels.cpu.simd import LANES, add_to, kept, load, prefetch, splat, store
from hype.kernels.cpu.threads import Turn, add_parts, claimed, part_size, parts_for, share

BLOCK = 32  # rows summed in registers


def batch_norm(
    x: Tensor,
    y: Tensor | None,
    rate: float,
    weight: Tensor,
    bias: Tensor,
    running: Tensor,
    training: bool,
    real: Tensor | None = None,
) -> Tensor:
    if not training or real is not None or x.shape[0] < 2:
        return NotImplemented
    return _BatchNorm.apply(x, y, weight, bias, running, 0.0 if y is None else rate)


def room_for_moments(x: Tensor) -> np.ndarray:
    """Two sums over each column, for each part."""
    return np.zeros((parts_for(x.shape[0]), 2, x.shape[1]), np.float32)


def normalise(
    joined: Tensor, sums: np.ndarray, weight: Tensor, bias: Tensor, running: Tensor
) -> tuple[Tensor, np.ndarray]:
    """From the sums of `join`. Also returns the means, the inverse deviations, and those times the weight."""
    rows = flat(joined)
    moments = _moments(rows, sums, flat(weight), flat(running))
    out = empty_like(joined)
    share(_normalise, len(sums), rows, moments, flat(bias), flat(out))
    return out, moments


def norm_gradients(grad: Tensor, joined: Tensor, moments: np.ndarray) -> np.ndarray:
    """Those of the weight and the bias, which `back_through` needs."""
    sums = room_for_moments(joined)
    share(_sum_gradients, len(sums), flat(grad), flat(joined), moments, sums)
    return add_parts(sums).reshape(2, -1)


class _BatchNorm(Function):
    @staticmethod
    def forward(
        ctx: Any, x: Tensor, y: Tensor | None, weight: Tensor, bias: Tensor, running: Tensor, rate: float
    ) -> Tensor:
        joined = x.contiguous() if y is None else empty_like(x)
        ctx.mask = rate, draw_seed(rate)
        sums = room_for_moments(x)
        share(_forward, len(sums), flat(x), flat(y), *ctx.mask, flat(joined), sums)
        out, ctx.moments = normalise(joined, sums, weight, bias, running)
        ctx.save_for_backward(joined)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (joined,) = ctx.saved_tensors
        grad = grad.contiguous()
        dx = empty_like(grad)
        dy = empty_like(grad) if ctx.mask[0] else dx
        sums = norm_gradients(grad, joined, ctx.moments)
        arrays = map(flat, (grad, joined, dx, dy))
        share(_backward, parts_for(grad.shape[0]), *arrays, ctx.moments, sums, *ctx.mask)
        return dx, dy if ctx.needs_input_grad[1] else None, *map(torch.from_numpy, sums), None, None


@routine
def join(
    x: np.ndarray,
    y: np.ndarray,
    rate: float,
    seed: int,
    joined: np.ndarray,
    sums: np.ndarray,
    origin: int,
    start: int,
    end: int,
) -> None:
    """joined = x + Dropout(y) in some rows. For precision, `sums` of powers are taken about row `origin`."""
    d = sums.shape[1]
    for first in range(start, end, BLOCK):
        for c in range(0, d, LANES):
            plain = squares = splat(0)
            for at in range(first * d + c, min(first + BLOCK, end) * d, d):
                prefetch(x, at + BLOCK * d)
                value = load(x, at, d - c)
                if len(y):
                    prefetch(y, at + BLOCK * d)
                    prefetch(joined, at + BLOCK * d)
                    value += load(y, at, d - c) * kept(seed, at, rate) if rate else load(y, at, d - c)
                    store(joined, at, d - c, value)
                value -= load(joined, origin * d + c, d - c)
                plain += value
                squares += value * value
            add_to(sums, c, d - c, plain)
            add_to(sums, d + c, d - c, squares)


@routine
def back_through(
    grad: np.ndarray,
    joined: np.ndarray,
    moments: np.ndarray,
    sums: np.ndarray,
    rate: float,
    seed: int,
    dx: np.ndarray,
    dy: np.ndarray,
    dy_origin: int,
    start: int,
    end: int,
) -> None:
    """`dy`, which begins at row `dy_origin`, is written only under dropout. Otherwise it equals `dx`."""
    d = moments.shape[1]
    share_of_batch = splat(d / len(grad))
    for first in range(start, end, BLOCK):
        for c in range(0, d, LANES):
            mean = load(moments, c, d - c)
            scale = load(moments, 2 * d + c, d - c)
            slope = load(sums, c, d - c) * load(moments, d + c, d - c) * share_of_batch
            shift = load(sums, d + c, d - c) * share_of_batch
            for at in range(first * d + c, min(first + BLOCK, end) * d, d):
                prefetch(grad, at + BLOCK * d)
                prefetch(joined, at + BLOCK * d)
                prefetch(dx, at + BLOCK * d)
                value = (load(grad, at, d - c) - shift - (load(joined, at, d - c) - mean) * slope) * scale
                store(dx, at, d - c, value)
                if rate:
                    store(dy, at - dy_origin * d, d - c, value * kept(seed, at, rate))


@kernel
def _forward(
    turn: Turn, x: np.ndarray, y: np.ndarray, rate: float, seed: int, joined: np.ndarray, sums: np.ndarray
) -> None:
    for part, first, last in claimed(turn, len(x) // sums.shape[2]):
        join(x, y, rate, seed, joined, sums[part], first, first, last)


@kernel
def _moments(joined: np.ndarray, sums: np.ndarray, weight: np.ndarray, running: np.ndarray) -> np.ndarray:
    parts, _, d = sums.shape
    n = len(joined) // d
    size = part_size(n, parts)
    moments = np.empty((3, d), np.float32)
    for c in range(d):
        plain = squares = 0.0  # about the first row of all
        for part, first in enumerate(range(0, n, size)):
            count = min(size, n - first)
            shift = np.float64(joined[first * d + c]) - joined[c]
            plain += sums[part, 0, c] + count * shift
            squares += sums[part, 1, c] + shift * (2.0 * sums[part, 0, c] + count * shift)
        variance = abs(squares / n - (plain / n) ** 2)
        moments[0, c] = joined[c] + plain / n
        moments[1, c] = 1 / math.sqrt(variance + EPSILON)
        moments[2, c] = weight[c] * moments[1, c]
        running[c] += MOMENTUM * (moments[0, c] - running[c])
        running[d + c] += MOMENTUM * (variance * n / (n - 1) - running[d + c])
    return moments


@kernel
def _normalise(
    turn: Turn, joined: np.ndarray, moments: np.ndarray, bias: np.ndarray, out: np.ndarray
) -> None:
    d = len(bias)
    for _, first, last in claimed(turn, len(joined) // d):
        for row in range(first * d, last * d, d):
            for c in range(0, d, LANES):
                centred = load(joined, row + c, d - c) - load(moments, c, d - c)
                store(out, row + c, d - c, centred * load(moments, 2 * d + c, d - c) + load(bias, c, d - c))


@kernel
def _sum_gradients(
    turn: Turn, grad: np.ndarray, joined: np.ndarray, moments: np.ndarray, sums: np.ndarray
) -> None:
    d = moments.shape[1]
    for part, start, end in claimed(turn, len(grad) // d):
        for first in range(start, end, BLOCK):
            for c in range(0, d, LANES):
                plain = products = splat(0)
                mean = load(moments, c, d - c)
                for at in range(first * d + c, min(first + BLOCK, end) * d, d):
                    prefetch(grad, at + BLOCK * d)
                    prefetch(joined, at + BLOCK * d)
                    g = load(grad, at, d - c)
                    plain += g
                    products += g * (load(joined, at, d - c) - mean)
                add_to(sums, 2 * part * d + c, d - c, products * load(moments, d + c, d - c))
                add_to(sums, (2 * part + 1) * d + c, d - c, plain)


@kernel
def _backward(
    turn: Turn,
    grad: np.ndarray,
    joined: np.ndarray,
    dx: np.ndarray,
    dy: np.ndarray,
    moments: np.ndarray,
    sums: np.ndarray,
    rate: float,
    seed: int,
) -> None:
    for _, first, last in claimed(turn, len(grad) // moments.shape[1]):
        back_through(grad, joined, moments, sums, rate, seed, dx, dy, 0, first, last)
