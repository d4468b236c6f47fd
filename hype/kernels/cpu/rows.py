"""Gathering rows and reducing them by index. A gather and a sum are each other's gradient."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hype.jit import kernel
from hype.kernels.cpu.arguments import empty_like, flat
from hype.kernels.cpu.function import Function, once_differentiable
from hype.kernels.cpu.simd import LANES, add_to, load, splat, store


def gather(x: Tensor, index: Tensor) -> Tensor:
    return _Gather.apply(x, index)


def segment_sum(x: Tensor, index: Tensor, size: int) -> Tensor:
    return _Sum.apply(x, index, size)


def segment_max(x: Tensor, index: Tensor, size: int) -> Tensor:
    return _Max.apply(x, index, size)


def _gathered(x: Tensor, index: Tensor) -> Tensor:
    out = x.new_empty(index.shape[0], x.shape[1])
    _gather(flat(x), flat(index), index.shape[1:].numel(), x.shape[1], flat(out))
    return out


def _summed(x: Tensor, index: Tensor, size: int) -> Tensor:
    out = x.new_zeros(size, x.shape[1])
    _scatter(flat(x), flat(index), index.shape[1:].numel(), x.shape[1], flat(out))
    return out


class _Gather(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor) -> Tensor:
        ctx.index = index
        ctx.size = x.shape[0]
        return _gathered(x, index)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return _summed(grad, ctx.index, ctx.size), None


class _Sum(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor, size: int) -> Tensor:
        ctx.index = index
        return _summed(x, index, size)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return _gathered(grad, ctx.index), None, None


class _Max(Function):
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
        hits = torch.eq(x, _gathered(out, index), out=empty_like(x))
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
        first = not started[row]
        started[row] = True
        for c in range(x.shape[1]):
            out[row, c] = x[i, c] if first else np.maximum(out[row, c], x[i, c])
