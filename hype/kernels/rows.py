"""Gathering rows and summing them by index. Each is the other's gradient."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from hype.jit import kernel
from hype.kernels.route import flat, fused
from hype.kernels.simd import LANES, add_to, load, splat, store


def gather(x: Tensor, index: Tensor) -> Tensor:
    """x[index] of a matrix. If `index` has columns, the sum over them."""
    if fused(x):
        return _Gather.apply(x, index)
    rows = x.index_select(0, index.reshape(-1))
    return rows if index.dim() == 1 else rows.view(*index.shape, x.shape[1]).sum(1)


def segment_sum(x: Tensor, index: Tensor, size: int) -> Tensor:
    if fused(x):
        return _Sum.apply(x, index, size)
    return x.new_zeros(size, x.shape[1]).index_add(0, index, x)


def segment_max(x: Tensor, index: Tensor, size: int) -> Tensor:
    """0 for a segment without rows. Equal maxima share the gradient."""
    if fused(x):
        return _Max.apply(x, index, size)
    start = x.new_full((size, x.shape[1]), -torch.inf)
    result = start.scatter_reduce(0, index[:, None].expand_as(x), x, "amax")
    return result.masked_fill(result == -torch.inf, 0)


def segment_softmax(x: Tensor, index: Tensor, size: int) -> Tensor:
    weights = (x - gather(segment_max(x.detach(), index, size), index)).exp()
    return weights / gather(segment_sum(weights, index, size), index)


def _gathered(x: Tensor, index: Tensor) -> Tensor:
    out = x.new_empty(index.shape[0], x.shape[1])
    _gather(flat(x), flat(index), index.shape[1:].numel(), x.shape[1], flat(out))
    return out


def _summed(x: Tensor, index: Tensor, size: int) -> Tensor:
    out = x.new_zeros(size, x.shape[1])
    _scatter(flat(x), flat(index), index.shape[1:].numel(), x.shape[1], flat(out))
    return out


class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor) -> Tensor:
        ctx.index, ctx.size = index, x.shape[0]
        return _gathered(x, index)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return _summed(grad, ctx.index, ctx.size), None


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor, size: int) -> Tensor:
        ctx.index = index
        return _summed(x, index, size)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return _gathered(grad, ctx.index), None, None


class _Max(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor, size: int) -> Tensor:
        out = x.new_zeros(size, x.shape[1])
        _largest(x.contiguous().numpy(), flat(index), out.numpy())
        ctx.save_for_backward(x, index, out)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        x, index, out = ctx.saved_tensors
        hits = torch.eq(x, _gathered(out, index), out=x.new_empty(x.shape))
        return hits.mul_(_gathered(grad / _summed(hits, index, len(out)), index)), None, None


@kernel
def _gather(x: np.ndarray, index: np.ndarray, columns: int, d: int, out: np.ndarray) -> None:
    for i in range(len(index) // columns):
        for c in range(0, d, LANES):
            value = splat(0)
            for k in range(i * columns, (i + 1) * columns):
                value += load(x, index[k] * d + c, d - c)
            store(out, i * d + c, d - c, value)


@kernel
def _scatter(x: np.ndarray, index: np.ndarray, columns: int, d: int, out: np.ndarray) -> None:
    for i in range(len(index) // columns):
        for k in range(i * columns, (i + 1) * columns):
            for c in range(0, d, LANES):
                add_to(out, index[k] * d + c, d - c, load(x, i * d + c, d - c))


@kernel
def _largest(x: np.ndarray, index: np.ndarray, out: np.ndarray) -> None:
    started = np.zeros(len(out), np.bool_)
    for i, row in enumerate(index):
        first, started[row] = not started[row], True
        for c in range(x.shape[1]):
            out[row, c] = x[i, c] if first else np.maximum(out[row, c], x[i, c])
