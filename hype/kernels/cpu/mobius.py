"""⊕ and normalisation of rows. The symbols are those of hype/geometry/addition.py."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hype.jit import inline, kernel
from hype.kernels import mobius as plain
from hype.kernels.cpu.arguments import empty_like, flat, zeros_like
from hype.kernels.cpu.function import Function
from hype.kernels.cpu.simd import LANES, add_to, load, splat, store, total
from hype.kernels.twice import plain_gradients


def add(a: Tensor, b: Tensor, s2: float | Tensor) -> Tensor:
    if isinstance(s2, float) and s2 == 0:
        return NotImplemented
    if not b.is_cpu or b.dtype != torch.float32 or a.dim() != 2 or b.shape not in (a.shape, a.shape[1:]):
        return NotImplemented
    result, accurate = _Add.apply(a, b, s2)
    return result if accurate else NotImplemented


def unit(x: Tensor) -> Tensor:
    return _Unit.apply(x) if x.dim() == 2 else NotImplemented


class _Add(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, s2: float | Tensor) -> tuple[Tensor, bool]:
        n, d = a.shape
        out = empty_like(a)
        ctx.scalars = np.empty((n, 11))
        ctx.s2 = float(s2)
        ctx.b_row = d if b.dim() == 2 else 0
        ctx.save_for_backward(a, b, s2 if isinstance(s2, Tensor) else None)
        accurate = _add_forward(flat(a), flat(b), ctx.b_row, d, ctx.s2, flat(out), ctx.scalars)
        return out, accurate

    @staticmethod
    def backward(ctx: Any, grad: Tensor, _: None) -> tuple[Tensor | None, ...]:
        a, b, s2 = ctx.saved_tensors
        if torch.is_grad_enabled():
            return plain_gradients(ctx, plain.add, (a, b, ctx.s2 if s2 is None else s2), grad)
        da = empty_like(a)
        db = zeros_like(b)
        ds2 = _add_backward(
            flat(grad), flat(a), flat(b), ctx.b_row, a.shape[1], ctx.s2, ctx.scalars, flat(da), flat(db)
        )
        return da, db, torch.tensor(ds2) if ctx.needs_input_grad[2] else None


@inline
def _functions(x: float) -> tuple[float, float, float, float, float]:
    """cosh r, f = sinh r / r and g = (cosh r − 1) / r² at r = √x, then df/dx and dg/dx."""
    if x < 1e-2:
        f = 1 + x / 6 * (1 + x / 20 * (1 + x / 42 * (1 + x / 72)))
        g = (1 + x / 12 * (1 + x / 30 * (1 + x / 56 * (1 + x / 90)))) / 2
        return 1 + x * g, f, g, (1 + x / 10 * (1 + x / 28)) / 6, (1 + x / 15 * (1 + x * 3 / 112)) / 24
    r = math.sqrt(x)
    e = math.exp(r)
    over_x = 1 / x
    cosh = (e + 1 / e) / 2
    f = (e - 1 / e) * r * over_x / 2
    g = (cosh - 1) * over_x
    return cosh, f, g, (cosh - f) * over_x / 2, (f / 2 - g) * over_x


@kernel
def _add_forward(
    a: np.ndarray, b: np.ndarray, b_row: int, d: int, s2: float, out: np.ndarray, scalars: np.ndarray
) -> bool:
    """out = p·a + q·b. Keeps p, q, their derivatives by (α², β², Z), and the three dot products.

    Gives up, returning False, on rows where the unscaled formula would overflow or cancel.
    """
    n = len(scalars)
    for i in range(n):
        aa = bb = ab = 0.0
        for c in range(d):
            left = np.float64(a[np.uint64(i * d + c)])
            right = np.float64(b[np.uint64(i * b_row + c)])
            aa += left * left
            bb += right * right
            ab += left * right
        scalars[i, 8] = aa
        scalars[i, 9] = bb
        scalars[i, 10] = ab
    last_y = 0.0
    of_b = _functions(0.0)
    for i in range(n):
        x = s2 * scalars[i, 8]
        y = s2 * scalars[i, 9]
        z = s2 * scalars[i, 10]
        if max(x, y) > 150**2 or (min(x, y) > 4 and z < -0.999 * math.sqrt(x * y)):
            return False
        if y != last_y:
            last_y = y
            of_b = _functions(y)
        ca, fa, ga, dfa, dga = _functions(x)
        cb, fb, _, dfb, _ = of_b
        cosh = ca * cb + z * fa * fb
        w = cb * fa + z * fb * ga
        t = cosh - 1
        if t < 1e-3:  # r is γ / sinh γ, and dr its derivative by cosh γ
            r = 1 - t / 3 + t * t * (2 / 15 - t * 2 / 35)
            dr = -1 / 3 + t * (4 / 15 - t * 6 / 35)
        else:
            sinh = math.sqrt(t * (t + 2))
            r = math.log(cosh + sinh) / sinh
            dr = (1 - cosh * r) / (sinh * sinh)
        rx = dr * (fa * cb / 2 + z * dfa * fb)
        ry = dr * (ca * fb / 2 + z * fa * dfb)
        rz = dr * fa * fb
        scalars[i, 0] = r * w
        scalars[i, 1] = r * fb
        scalars[i, 2] = rx * w + r * (cb * dfa + z * fb * dga)
        scalars[i, 3] = rx * fb
        scalars[i, 4] = ry * w + r * (fb * fa / 2 + z * dfb * ga)
        scalars[i, 5] = ry * fb + r * dfb
        scalars[i, 6] = rz * w + r * fb * ga
        scalars[i, 7] = rz * fb
    for i in range(n):
        p = scalars[i, 0]
        q = scalars[i, 1]
        for c in range(d):
            out[np.uint64(i * d + c)] = p * a[np.uint64(i * d + c)] + q * b[np.uint64(i * b_row + c)]
    return True


@kernel
def _add_backward(
    grad: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    b_row: int,
    d: int,
    s2: float,
    scalars: np.ndarray,
    da: np.ndarray,
    db: np.ndarray,
) -> float:
    ds2 = 0.0
    for i in range(len(scalars)):
        dp = _dot(grad, i * d, a, i * d, d)
        dq = _dot(grad, i * d, b, i * b_row, d)
        dx = dp * scalars[i, 2] + dq * scalars[i, 3]
        dy = dp * scalars[i, 4] + dq * scalars[i, 5]
        dz = dp * scalars[i, 6] + dq * scalars[i, 7]
        ds2 += dx * scalars[i, 8] + dy * scalars[i, 9] + dz * scalars[i, 10]
        p = scalars[i, 0]
        q = scalars[i, 1]
        by_a = 2 * s2 * dx
        by_b = 2 * s2 * dy
        cross = s2 * dz
        for c in range(0, d, LANES):
            g = load(grad, i * d + c, d - c)
            left = load(a, i * d + c, d - c)
            right = load(b, i * b_row + c, d - c)
            store(da, i * d + c, d - c, g * p + left * by_a + right * cross)
            add_to(db, i * b_row + c, d - c, g * q + right * by_b + left * cross)
    return ds2


@inline
def _dot(a: np.ndarray, a_at: int, b: np.ndarray, b_at: int, d: int) -> float:
    lanes = splat(0)
    for c in range(0, d, LANES):
        lanes += load(a, a_at + c, d - c) * load(b, b_at + c, d - c)
    return total(lanes)


class _Unit(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        out = empty_like(x)
        ctx.scales = np.empty(x.shape[0], np.float32)
        _unit_forward(flat(x), x.shape[1], flat(out), ctx.scales)
        ctx.save_for_backward(x, out)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor | None:
        x, out = ctx.saved_tensors
        if torch.is_grad_enabled():
            return plain_gradients(ctx, plain.unit, (x,), grad)[0]
        dx = empty_like(grad)
        _unit_backward(flat(grad), flat(out), out.shape[1], ctx.scales, flat(dx))
        return dx


@kernel
def _unit_forward(x: np.ndarray, d: int, out: np.ndarray, scales: np.ndarray) -> None:
    for i in range(len(scales)):
        square = _dot(x, i * d, x, i * d, d)
        scales[i] = 0 if square <= 1e-24 else 1 / math.sqrt(square)
    for i in range(len(scales)):
        for c in range(0, d, LANES):
            store(out, i * d + c, d - c, load(x, i * d + c, d - c) * scales[i])


@kernel
def _unit_backward(grad: np.ndarray, out: np.ndarray, d: int, scales: np.ndarray, dx: np.ndarray) -> None:
    for i in range(len(scales)):
        along = _dot(grad, i * d, out, i * d, d)
        for c in range(0, d, LANES):
            across = load(grad, i * d + c, d - c) - load(out, i * d + c, d - c) * along
            store(dx, i * d + c, d - c, across * scales[i])
