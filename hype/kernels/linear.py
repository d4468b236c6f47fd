"""Affine maps with narrow weights, which BLAS libraries run at a fraction of a core's speed."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn import functional as F

from hype.jit import kernel
from hype.kernels.route import flat, fused
from hype.kernels.simd import (
    LANES,
    TILE_ROWS,
    TILE_VECTORS,
    add_to,
    load,
    panel,
    splat,
    store,
    where_positive,
)

ROW_BLOCK = 16 * TILE_ROWS  # what is used together stays in the nearest cache
NO_FLOOR = -np.inf


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, relu: bool = False) -> Tensor:
    rows = x.shape[0] if x.shape[1:] == weight.shape[1:] else 0
    if rows >= 128 and rows * weight.numel() >= 2_000_000 and fused(x) and torch.get_num_threads() == 1:
        return _Linear.apply(x, weight, bias, relu)
    return F.linear(x, weight, bias).relu() if relu else F.linear(x, weight, bias)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None, relu: bool) -> Tensor:
        x = x.contiguous()
        y = x.new_empty(x.shape[0], weight.shape[0])
        _forward(flat(x), flat(weight), flat(bias), flat(y), *x.shape, y.shape[1], relu)
        ctx.save_for_backward(x, weight, y if relu else None)
        return y

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, y = ctx.saved_tensors
        dx = x.new_empty(x.shape) if ctx.needs_input_grad[0] else None
        dw, db = x.new_zeros(weight.shape), x.new_zeros(weight.shape[0]) if ctx.needs_input_grad[2] else None
        _backward(
            flat(grad), flat(x), flat(weight), flat(y), flat(dx), flat(dw), flat(db), *x.shape, dw.shape[0]
        )
        return dx, dw, db, None


Matrix = tuple[np.ndarray, int, int]  # a flat array, the offset of the first entry, the step between rows


@kernel
def product(
    a: Matrix,
    a_step: int,
    b: Matrix,
    start: Matrix,
    c: Matrix,
    rows: int,
    columns: int,
    depth: int,
    floor: float,
) -> None:
    """c = max(start + a·b, floor). `a_step` is the step between a's columns, so a can be a transpose."""
    vectors = -(-columns // LANES)
    panels = -(-vectors // TILE_VECTORS)
    span = -(-vectors // panels) * LANES
    (a_data, a_at, a_row), (b_data, b_at, b_row) = a, b
    (s_data, s_at, s_row), (c_data, c_at, c_row) = start, c
    for j in range(0, columns, span):
        panel(
            a_data, a_at, a_row, a_step, b_data, b_at + j, b_row,
            s_data, s_at + j, s_row, c_data, c_at + j, c_row,
            rows, min(span, columns - j), depth, floor,
        )  # fmt: skip


@kernel
def aligned(size: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    space = np.zeros(size + 16, np.float32)
    skip = (16 - np.int64(space.ctypes.data) // 4 % 16) % 16
    return space[skip : skip + size]


@kernel
def _forward(
    x: np.ndarray,
    weight: np.ndarray,
    bias: np.ndarray,
    y: np.ndarray,
    n: int,
    ins: int,
    outs: int,
    relu: bool,
) -> None:
    turned, start, zero = aligned(ins * outs), bias if len(bias) else aligned(outs), np.int64(0)
    for i in range(ins):
        for o in range(outs):
            turned[np.uint64(i * outs + o)] = weight[np.uint64(o * ins + i)]
    for at in range(0, n, ROW_BLOCK):
        a, c, rows = (x, at * ins, ins), (y, at * outs, outs), min(ROW_BLOCK, n - at)
        product(
            a,
            zero + 1,
            (turned, zero, outs),
            (start, zero, zero),
            c,
            rows,
            outs,
            ins,
            0.0 if relu else NO_FLOOR,
        )


@kernel
def _backward(
    grad: np.ndarray, x: np.ndarray, weight: np.ndarray, y: np.ndarray,
    dx: np.ndarray, dw: np.ndarray, db: np.ndarray, n: int, ins: int, outs: int,
) -> None:  # fmt: skip
    masked, zero = aligned(ROW_BLOCK * outs if len(y) else 0), np.int64(0)
    zeros, sums = (aligned(ins), zero, zero), (dw, zero, ins)
    for at in range(0, n, ROW_BLOCK):
        rows, g, first = min(ROW_BLOCK, n - at), grad, at * outs
        if len(y):
            for i in range(0, rows * outs, LANES):
                left = rows * outs - i
                store(masked, i, left, where_positive(load(y, first + i, left), load(grad, first + i, left)))
            g, first = masked, 0
        for o in range(0, len(db), LANES):
            column = splat(0)
            for i in range(rows):
                column += load(g, first + i * outs + o, outs - o)
            add_to(db, o, outs - o, column)
        if len(dx):
            product(
                (g, first, outs),
                zero + 1,
                (weight, zero, ins),
                zeros,
                (dx, at * ins, ins),
                rows,
                ins,
                outs,
                NO_FLOOR,
            )
        product((g, first, zero + 1), outs, (x, at * ins, ins), sums, sums, outs, ins, rows, NO_FLOOR)
