"""Dropout(ReLU(LayerNorm(x))) without intermediate tensors."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hype.jit import kernel
from hype.kernels.cpu.arguments import draw_seed, empty_like, flat
from hype.kernels.cpu.function import Function, once_differentiable
from hype.kernels.cpu.simd import (
    LANES,
    add_to,
    kept,
    load,
    maximum,
    prefetch,
    splat,
    store,
    total,
    where_positive,
)
from hype.kernels.cpu.threads import Turn, add_parts, claimed, parts_for, share
from hype.kernels.layer_norm import EPSILON

BLOCK = 16  # rows whose sums are under way together


def norm_relu_dropout(x: Tensor, weight: Tensor, bias: Tensor, rate: float) -> Tensor:
    return _Step.apply(x, weight, bias, rate)


class _Step(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, rate: float) -> Tensor:
        out = empty_like(x)
        ctx.moments = np.empty((x.shape[0], 2), np.float32)
        ctx.rate = rate
        arrays = map(flat, (x, weight, bias, out))
        share(_forward, parts_for(x.shape[0]), *arrays, ctx.moments, rate, draw_seed(rate))
        ctx.save_for_backward(x, weight, out)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, out = ctx.saved_tensors
        dx = empty_like(x)
        sums = np.zeros((parts_for(x.shape[0]), 2, x.shape[1]), np.float32)
        share(_backward, len(sums), *map(flat, (grad, x, weight, out, dx)), sums, ctx.moments, ctx.rate)
        return dx, *map(torch.from_numpy, add_parts(sums).reshape(2, -1)), None


@kernel
def _forward(
    turn: Turn,
    x: np.ndarray,
    weight: np.ndarray,
    bias: np.ndarray,
    out: np.ndarray,
    moments: np.ndarray,
    rate: float,
    seed: int,
) -> None:
    d = len(weight)
    ones = np.ones(len(weight), np.float32)
    share_of_row = np.float32(1 / d)
    for _, start, end in claimed(turn, len(moments)):
        for first in range(start, end, BLOCK):
            last = min(first + BLOCK, end)
            for i in range(first, last):
                sums = splat(0)
                for c in range(0, d, LANES):
                    sums += load(x, i * d + c, d - c)
                moments[i, 0] = total(sums) * share_of_row
            for i in range(first, last):
                squares = splat(0)
                mean = splat(moments[i, 0])
                for c in range(0, d, LANES):
                    centred = load(x, i * d + c, d - c) - load(ones, c, d - c) * mean
                    squares += centred * centred
                moments[i, 1] = np.float32(1) / np.sqrt(total(squares) * share_of_row + np.float32(EPSILON))
            for c in range(0, d, LANES):
                scale = load(weight, c, d - c)
                shift = load(bias, c, d - c)
                for i in range(first, last):
                    at = i * d + c
                    prefetch(x, at + BLOCK * d)
                    prefetch(out, at + BLOCK * d)
                    normal = (load(x, at, d - c) - moments[np.uint64(i), 0]) * moments[np.uint64(i), 1]
                    value = maximum(normal * scale + shift, 0)
                    store(out, at, d - c, value * kept(seed, at, rate) if rate else value)


@kernel
def _backward(
    turn: Turn,
    grad: np.ndarray,
    x: np.ndarray,
    weight: np.ndarray,
    out: np.ndarray,
    dx: np.ndarray,
    sums: np.ndarray,
    moments: np.ndarray,
    rate: float,
) -> None:
    """`sums` has each part's gradients of the weight and the bias."""
    d = len(weight)
    scale = splat(1 / (1 - rate))
    share_of_row = np.float32(1 / d)
    for part, first, last in claimed(turn, len(moments)):
        for i in range(first, last):
            mean = moments[i, 0]
            inverse = moments[i, 1]
            plain = products = splat(0)
            for c in range(0, d, LANES):
                at = i * d + c
                g = where_positive(load(out, at, d - c), load(grad, at, d - c)) * scale
                normal = (load(x, at, d - c) - mean) * inverse
                add_to(sums, 2 * part * d + c, d - c, g * normal)
                add_to(sums, (2 * part + 1) * d + c, d - c, g)
                g *= load(weight, c, d - c)
                store(dx, at, d - c, g)
                plain += g
                products += g * normal
            shift = total(plain) * share_of_row
            slope = total(products) * inverse * share_of_row
            for c in range(0, d, LANES):
                value = load(dx, i * d + c, d - c) - shift - (load(x, i * d + c, d - c) - mean) * slope
                store(dx, i * d + c, d - c, value * inverse)
