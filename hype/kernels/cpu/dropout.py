"""Dropout that draws no mask tensor."""

from typing import Any

import numpy as np
from torch import Tensor

from hype.jit import kernel, routine
from hype.kernels.cpu.arguments import draw_seed, empty_like, flat
from hype.kernels.cpu.function import Function
from hype.kernels.cpu.simd import LANES, kept, load, store
from hype.kernels.cpu.threads import Turn, claimed, parts_for, share

ROW = 256  # entries that are as much work as a row of other kernels


def drop(x: Tensor, rate: float) -> Tensor:
    return _Dropout.apply(x, rate, draw_seed(rate))


class _Dropout(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, rate: float, seed: int) -> Tensor:
        out = empty_like(x)
        ctx.mask = rate, seed
        share(_drop, parts_for(x.numel() // ROW), flat(x), flat(out), rate, seed)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return _Dropout.apply(grad, *ctx.mask), None, None


@routine
def drop_span(x: np.ndarray, out: np.ndarray, first: int, last: int, rate: float, seed: int) -> None:
    for i in range(first, last, LANES):
        left = min(LANES, last - i)
        store(out, i, left, load(x, i, left) * kept(seed, i, rate))


@kernel
def _drop(turn: Turn, x: np.ndarray, out: np.ndarray, rate: float, seed: int) -> None:
    for _, first, last in claimed(turn, len(x)):
        drop_span(x, out, first, last, rate, seed)
