"""x + Dropout(ReLU(y)) in one pass each way."""

from typing import Any

import numpy as np
from torch import Tensor

from hype.jit import kernel
from hype.kernels.cpu.arguments import draw_seed, empty_like, flat
from hype.kernels.cpu.function import Function, once_differentiable
from hype.kernels.cpu.simd import LANES, kept, load, maximum, store, where_positive


def rectify(y: Tensor, rate: float = 0.0, x: Tensor | None = None) -> Tensor:
    return _Rectify.apply(y, rate, x)


class _Rectify(Function):
    @staticmethod
    def forward(ctx: Any, y: Tensor, rate: float, x: Tensor | None) -> Tensor:
        out = empty_like(y)
        ctx.mask = float(rate), draw_seed(rate)
        _forward(flat(y), *ctx.mask, flat(x), flat(out))
        ctx.save_for_backward(out if x is None else y)  # the next layer keeps `out` anyway
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        dy = empty_like(grad)
        _backward(flat(*ctx.saved_tensors), *ctx.mask, flat(grad), flat(dy))
        return dy, None, grad if ctx.needs_input_grad[2] else None


@kernel
def _forward(y: np.ndarray, rate: float, seed: int, x: np.ndarray, out: np.ndarray) -> None:
    for i in range(0, len(y), LANES):
        left = min(LANES, len(y) - i)
        value = maximum(load(y, i, left), 0)
        if rate:
            value *= kept(seed, i, rate)
        store(out, i, left, value + load(x, i, left) if len(x) else value)


@kernel
def _backward(y: np.ndarray, rate: float, seed: int, grad: np.ndarray, dy: np.ndarray) -> None:
    for i in range(0, len(y), LANES):
        left = min(LANES, len(y) - i)
        value = where_positive(load(y, i, left), load(grad, i, left))
        store(dy, i, left, value * kept(seed, i, rate) if rate else value)
