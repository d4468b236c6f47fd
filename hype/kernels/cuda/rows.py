"""Gathering rows and reducing them by index."""

from inspect import unwrap
from typing import Any

import torch
from torch import Tensor

from hype.kernels import rows as plain
from hype.kernels.cuda.segments import summed
from hype.kernels.cuda.trial import on_trial


@on_trial(plain.gather)
def gather(x: Tensor, index: Tensor) -> Tensor:
    return _Gather.apply(x, index)


@on_trial(plain.segment_sum)
def segment_sum(x: Tensor, index: Tensor, size: int) -> Tensor:
    return _Sum.apply(x, index, size)


@on_trial(plain.segment_max)
def segment_max(x: Tensor, index: Tensor, size: int) -> Tensor:
    return _Max.apply(x, index, size)


class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor) -> Tensor:
        ctx.index = index
        ctx.size = len(x)
        return unwrap(plain.gather)(x, index)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return _Sum.apply(grad, ctx.index, ctx.size), None


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor, size: int) -> Tensor:
        ctx.index = index
        return summed(x, index, size)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return _Gather.apply(grad, ctx.index), None, None


class _Max(torch.autograd.Function):
    """A maximum does not depend on the order of its terms, so only the gradient needs care."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor, size: int) -> Tensor:
        out = unwrap(plain.segment_max)(x, index, size)
        ctx.index = index
        ctx.save_for_backward(x, out)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        x, out = ctx.saved_tensors
        hits = (x == out.index_select(0, ctx.index)).to(x.dtype)
        ties = summed(hits, ctx.index, len(out)).clamp_min(1)
        return hits * _Gather.apply(grad / ties, ctx.index), None, None
