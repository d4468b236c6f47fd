"""BatchNorm among padding, which torch's own kernel cannot leave out. Each way takes two programs.

The first sums over each of PARTS parts of the batch, in float64. The second adds up those sums, and writes
one part. A program's row is some columns of one part, and its blocks are (rows, lines of the batch, columns).
"""

from inspect import unwrap
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from hype.kernels import batch_norm as plain
from hype.kernels.cuda.language import Value, constexpr, has_triton, jit, launch, own_rows, tl
from hype.kernels.cuda.trial import on_trial
from hype.kernels.dropout import dropout

PARTS = 64  # and the lines that a program takes at a time
COLUMNS = 16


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
    if real is None or not training or len(x) < 2 or not has_triton():
        return NotImplemented
    joined = x if y is None else x + dropout(y, rate, training)
    result = _fused(joined, weight, bias, running, real)
    # The dropout is drawn by now, and must not be drawn twice.
    return masked_norm(joined, weight, bias, running, real) if result is NotImplemented else result


def masked_norm(x: Tensor, weight: Tensor, bias: Tensor, running: Tensor, real: Tensor) -> Tensor:
    return unwrap(plain.batch_norm)(x, None, 0.0, weight, bias, running, True, real)


@on_trial(masked_norm)
def _fused(x: Tensor, weight: Tensor, bias: Tensor, running: Tensor, real: Tensor) -> Tensor:
    return _Norm.apply(x, weight, bias, running, real)


class _Norm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, running: Tensor, real: Tensor) -> Tensor:
        sums = _summed(x, x, real)
        out = x.new_empty(x.shape)
        constants = {"EPSILON": plain.EPSILON, "MOMENTUM": plain.MOMENTUM}
        _launch(_forward, x, real, sums, weight, bias, running, out, **constants)
        ctx.save_for_backward(x, real, sums, weight)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, real, sums, weight = ctx.saved_tensors
        found = [x.new_empty(shape) for shape in (x.shape, weight.shape, weight.shape)]
        _launch(_backward, x, real, sums, weight, grad, _summed(grad, x, real), *found, EPSILON=plain.EPSILON)
        return *found, None, None


def _summed(a: Tensor, b: Tensor, real: Tensor) -> Tensor:
    """(parts, 3, width): over real rows, the sums of a, of a ⊙ b and of 1."""
    sums = a.new_empty(PARTS, 3, a.shape[1], dtype=torch.float64)
    _launch(_sum_parts, a, real, b, sums)
    return sums


def _launch(program: Any, x: Tensor, *others: Tensor, **constants: float) -> None:
    length, width = x.shape
    shape = {"WIDTH": width, "PARTS": PARTS, "COLUMNS": COLUMNS}
    launch(program, PARTS * -(-width // COLUMNS), PARTS * COLUMNS, x, length, *others, **shape, **constants)


@jit
def _places(WIDTH: constexpr, PARTS: constexpr, COLUMNS: constexpr, ROWS: constexpr) -> Value:
    """This program's parts, their columns, which of those exist, and the first lines of each part."""
    row = own_rows(ROWS)[:, None, None]
    part = row % PARTS
    column = row // PARTS * COLUMNS + tl.arange(0, COLUMNS)[None, None, :]
    return part, column, column < WIDTH, part * PARTS + tl.arange(0, PARTS)[None, :, None]


@jit
def _total(sums: Value, which: constexpr, column: Value, WIDTH: constexpr, PARTS: constexpr) -> Value:
    part = tl.arange(0, PARTS)[None, :, None]
    return tl.sum(tl.load(sums + (3 * part + which) * WIDTH + column, column < WIDTH, 0), 1, keep_dims=True)


@jit
def _moments(sums: Value, column: Value, WIDTH: constexpr, PARTS: constexpr) -> Value:
    """The count, the mean, the variance, and the mean of the centred rows: 0, unless there is only one."""
    rows = _total(sums, 2, column, WIDTH, PARTS)
    count = tl.where(rows < 2, 2.0, rows)
    mean = _total(sums, 0, column, WIDTH, PARTS) / count
    rest = mean * (1 - rows / count)
    variance = _total(sums, 1, column, WIDTH, PARTS) / count - mean * (mean + rest)
    return count, mean, tl.where(variance < 0, 0.0, variance), rest


@jit
def _sum_parts(
    rows: Value,
    left: Value,
    length: Value,
    real: Value,
    right: Value,
    sums: Value,
    WIDTH: constexpr,
    PARTS: constexpr,
    COLUMNS: constexpr,
    ROWS: constexpr,
) -> None:
    part, column, inside, lines = _places(WIDTH, PARTS, COLUMNS, ROWS)
    first = tl.full((ROWS, 1, COLUMNS), 0, tl.float64)
    second = tl.full((ROWS, 1, COLUMNS), 0, tl.float64)
    count = tl.full((ROWS, 1, COLUMNS), 0, tl.float64)
    done = 0
    while done < length:
        line = done + lines
        counted = inside & (tl.load(real + line, line < length, 0) != 0)
        a = tl.load(left + line * WIDTH + column, counted, 0).to(tl.float64)
        b = tl.load(right + line * WIDTH + column, counted, 0).to(tl.float64)
        first += tl.sum(a, 1, keep_dims=True)
        second += tl.sum(a * b, 1, keep_dims=True)
        count += tl.sum(counted.to(tl.int32), 1, keep_dims=True).to(tl.float64)
        done += PARTS * PARTS
    at = 3 * part * WIDTH + column
    tl.store(sums + at, first, inside)
    tl.store(sums + at + WIDTH, second, inside)
    tl.store(sums + at + 2 * WIDTH, count, inside)


@jit
def _forward(
    rows: Value,
    given: Value,
    length: Value,
    real: Value,
    sums: Value,
    weight: Value,
    bias: Value,
    running: Value,
    out: Value,
    WIDTH: constexpr,
    PARTS: constexpr,
    COLUMNS: constexpr,
    EPSILON: constexpr,
    MOMENTUM: constexpr,
    ROWS: constexpr,
) -> None:
    part, column, inside, lines = _places(WIDTH, PARTS, COLUMNS, ROWS)
    count, mean, variance, _ = _moments(sums, column, WIDTH, PARTS)
    centre = mean.to(tl.float32)
    scale = (tl.load(weight + column, inside, 0) / tl.sqrt(variance + EPSILON)).to(tl.float32)
    shift = tl.load(bias + column, inside, 0)
    done = 0
    while done < length:
        line = done + lines
        counted = inside & (tl.load(real + line, line < length, 0) != 0)
        x = tl.load(given + line * WIDTH + column, counted, 0)
        y = tl.where(counted, (x - centre) * scale + shift, 0.0)
        tl.store(out + line * WIDTH + column, y, inside & (line < length))
        done += PARTS * PARTS
    writes = inside & (part == 0)
    old_mean = tl.load(running + column, writes, 0)
    old_variance = tl.load(running + WIDTH + column, writes, 0)
    unbiased = (variance * count / (count - 1)).to(tl.float32)
    tl.debug_barrier()  # several threads may hold one column, and all must have read it
    tl.store(running + column, old_mean + MOMENTUM * (centre - old_mean), writes)
    tl.store(running + WIDTH + column, old_variance + MOMENTUM * (unbiased - old_variance), writes)


@jit
def _backward(
    rows: Value,
    given: Value,
    length: Value,
    real: Value,
    sums: Value,
    weight: Value,
    grad: Value,
    grad_sums: Value,
    dgiven: Value,
    dweight: Value,
    dbias: Value,
    WIDTH: constexpr,
    PARTS: constexpr,
    COLUMNS: constexpr,
    EPSILON: constexpr,
    ROWS: constexpr,
) -> None:
    part, column, inside, lines = _places(WIDTH, PARTS, COLUMNS, ROWS)
    count, mean, variance, rest = _moments(sums, column, WIDTH, PARTS)
    inverse = 1 / tl.sqrt(variance + EPSILON)
    total = _total(grad_sums, 0, column, WIDTH, PARTS)
    along = (_total(grad_sums, 1, column, WIDTH, PARTS) - mean * total) * inverse
    tl.store(dweight + column, along.to(tl.float32), inside & (part == 0))
    tl.store(dbias + column, total.to(tl.float32), inside & (part == 0))
    centre = (mean + rest).to(tl.float32)
    level = (total / count).to(tl.float32)
    slope = (along * inverse / count).to(tl.float32)
    scale = (tl.load(weight + column, inside, 0) * inverse).to(tl.float32)
    done = 0
    while done < length:
        line = done + lines
        counted = inside & (tl.load(real + line, line < length, 0) != 0)
        x = tl.load(given + line * WIDTH + column, counted, 0)
        g = tl.load(grad + line * WIDTH + column, counted, 0)
        dx = tl.where(counted, (g - level - (x - centre) * slope) * scale, 0.0)
        tl.store(dgiven + line * WIDTH + column, dx, inside & (line < length))
        done += PARTS * PARTS
