"""Affine maps with narrow weights, which BLAS libraries run at a fraction of a core's speed."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from hype.jit import kernel, routine
from hype.kernels import linear as plain
from hype.kernels.cpu.arguments import empty_like, flat
from hype.kernels.cpu.function import Function
from hype.kernels.cpu.matmul import (
    NO_FLOOR,
    NOTHING,
    TILE_ROWS,
    Matrix,
    Rows,
    aligned,
    matrix,
    product,
    transpose,
    turned,
)
from hype.kernels.cpu.simd import LANES, LINE, add_to, load, splat, store, where_positive
from hype.kernels.cpu.threads import Turn, add_parts, claimed, parts_for, share
from hype.kernels.twice import plain_gradients

ROW_BLOCK = 18 * TILE_ROWS  # a block of rows stays in a near cache while it is used
# A map with fewer rows or fewer multiplications is left to torch.
MIN_ROWS = 128
MIN_MULTIPLICATIONS = 2_000_000


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, relu: bool = False) -> Tensor:
    return _Linear.apply(x.contiguous(), weight, bias, relu) if suits(x, weight) else NotImplemented


def suits(x: Tensor, weight: Tensor) -> bool:
    shape = x.shape
    if len(shape) != 2 or shape[0] < MIN_ROWS or shape[0] * weight.numel() < MIN_MULTIPLICATIONS:
        return False
    return weight.dim() == 2 and weight.shape[1] == shape[1] and torch.get_num_threads() == 1


def room_for_sums(parts: int, weight: Tensor | None) -> np.ndarray:
    """For each part, the gradients of a weight and of its bias."""
    return np.zeros((parts, 0 if weight is None else weight.numel() + weight.shape[0]), np.float32)


def gradients(sums: np.ndarray, weight: Tensor) -> tuple[Tensor, Tensor]:
    outs, ins = weight.shape
    total = add_parts(sums)
    return torch.from_numpy(total[:-outs].reshape(outs, ins)), torch.from_numpy(total[-outs:])


class _Linear(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None, relu: bool) -> Tensor:
        n, ins = x.shape
        outs = weight.shape[0]
        y = x.new_empty(n, outs)
        share(_forward, parts_for(n), flat(x), flat(weight), flat(bias), flat(y), n, ins, outs, relu)
        ctx.save_for_backward(x, weight, bias, y if relu else None)
        return y

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, bias, y = ctx.saved_tensors
        if torch.is_grad_enabled():
            return plain_gradients(ctx, plain.linear, (x, weight, bias, y is not None), grad)
        dx = empty_like(x) if ctx.needs_input_grad[0] else None
        parts = parts_for(x.shape[0])
        sums = room_for_sums(parts, weight)
        arrays = map(flat, (grad, x, weight, y, dx))
        share(_backward, parts, *arrays, sums, *x.shape, weight.shape[0], bias is not None)
        dweight, dbias = gradients(sums, weight)
        return dx, dweight, None if bias is None else dbias, None


@kernel
def turn_weight(weight: np.ndarray, ins: int, outs: int) -> Rows:
    """The transpose. Its rows are an odd number of cache lines apart, so that they spread over the cache."""
    step = (-(-outs // LINE) | 1) * LINE
    out = aligned(ins * step)
    transpose(matrix((weight, 0, ins)), matrix((out, 0, step)), outs, ins, 1.0)
    return out, 0, step


@routine
def block_size(rows: int) -> int:
    """For blocks of nearly equal size. A short one would cost as many passes over the weights' gradient."""
    blocks = max(1, -(-rows // ROW_BLOCK))
    return max(1, -(-rows // (blocks * TILE_ROWS))) * TILE_ROWS


@routine
def following(rows: Rows, count: int) -> Matrix:
    """The rows after the first `count`, if the array has any."""
    return matrix((rows[0], rows[1] + count * rows[2], rows[2])) if len(rows[0]) else NOTHING


@routine
def map_rows(
    x: Rows, weight: Rows, bias: np.ndarray, y: Rows, count: int, relu: bool, soon: tuple[Matrix, Matrix]
) -> None:
    """`weight` is turned. `soon` is fetched meanwhile."""
    start = matrix((bias, 0, 0)) if len(bias) else NOTHING
    floor = 0.0 if relu else NO_FLOOR
    product(matrix(x), matrix(weight), start, matrix(y), (count, y[2], x[2]), floor, soon, count)


@routine
def map_back(
    grad: Rows, weight: np.ndarray, dx: Rows, adds: bool, count: int, soon: tuple[Matrix, Matrix]
) -> None:
    start = matrix(dx) if adds else NOTHING
    shape = count, dx[2], grad[2]
    product(matrix(grad), matrix((weight, 0, dx[2])), start, matrix(dx), shape, NO_FLOOR, soon, count)


@routine
def add_gradients(
    grad: Rows, x: Rows, count: int, sums: np.ndarray, part: int, biased: bool, soon: tuple[Matrix, Matrix]
) -> None:
    """To the part's row of `room_for_sums`."""
    values, first, outs = grad
    ins = x[2]
    at = part * outs * (ins + 1)
    for o in range(0, outs if biased else 0, LANES):
        even = odd = splat(0)
        for i in range(first + o, first + (count - 1) * outs, 2 * outs):
            even += load(values, i, outs - o)
            odd += load(values, i + outs, outs - o)
        if count % 2:
            even += load(values, first + (count - 1) * outs + o, outs - o)
        add_to(sums, at + outs * ins + o, outs - o, even + odd)
    into = matrix((sums, at, ins))
    product(turned(matrix(grad)), matrix(x), into, into, (outs, ins, count), NO_FLOOR, soon, count)


@routine
def where_active(y: Rows, grad: Rows, scale: float, out: np.ndarray, count: int) -> None:
    """The gradient before a ReLU whose result, times `scale`, was `y`."""
    size = count * y[2]
    for i in range(0, size, LANES):
        passed = where_positive(load(y[0], y[1] + i, size - i), load(grad[0], grad[1] + i, size - i))
        store(out, i, size - i, passed * scale)


@kernel
def _forward(
    turn: Turn,
    x: np.ndarray,
    weight: np.ndarray,
    bias: np.ndarray,
    y: np.ndarray,
    n: int,
    ins: int,
    outs: int,
    relu: bool,
) -> None:
    across = turn_weight(weight, ins, outs)
    for _, first, last in claimed(turn, n):
        size = block_size(last - first)
        for at in range(first, last, size):
            count = min(size, last - at)
            source = x, at * ins, ins
            into = y, at * outs, outs
            map_rows(
                source, across, bias, into, count, relu, (following(source, count), following(into, count))
            )


@kernel
def _backward(
    turn: Turn,
    grad: np.ndarray,
    x: np.ndarray,
    weight: np.ndarray,
    y: np.ndarray,
    dx: np.ndarray,
    sums: np.ndarray,
    n: int,
    ins: int,
    outs: int,
    biased: bool,
) -> None:
    masked = aligned(ROW_BLOCK * outs if len(y) else 0)
    for part, first, last in claimed(turn, n):
        size = block_size(last - first)
        for at in range(first, last, size):
            count = min(size, last - at)
            g = grad, at * outs, outs
            source = x, at * ins, ins
            result = y, at * outs, outs
            into = dx, at * ins, ins
            soon = following(g, count), following(source, count)
            if len(y):
                where_active(result, g, 1.0, masked, count)
                g = masked, 0, outs
            add_gradients(g, source, count, sums, part, biased, soon)
            if len(dx):
                map_back(g, weight, into, False, count, (following(into, count), following(result, count)))
