"""⊕ and normalisation of rows. hype/geometry/addition.py has the formula and the plain twin of ⊕."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from hype.geometry import addition
from hype.jit import inline, kernel
from hype.kernels.route import flat, fused
from hype.kernels.simd import LANES, add_to, load, splat, store, total


def add(a: Tensor, b: Tensor, s2: float | Tensor) -> Tensor:
    """Rows of `a` ⊕ rows of `b`, or ⊕ the one vector `b`."""
    if isinstance(s2, float) and s2 == 0:
        return a + b
    if fused(a) and fused(b) and a.dim() == 2 and b.shape in (a.shape, a.shape[1:]):
        result, accurate = _Add.apply(a, b, s2)
        if accurate:
            return result
    return addition.add(a, b, s2)


def unit(x: Tensor) -> Tensor:
    """Rows at length 1. A zero row stays zero and passes no gradient."""
    if fused(x) and x.dim() == 2:
        return _Unit.apply(x)
    square = (x * x).sum(-1, keepdim=True)
    return x * torch.where(square <= 1e-24, 0, square.clamp_min(1e-24).rsqrt())


class _Add(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, s2: float | Tensor) -> tuple[Tensor, bool]:
        (n, d), out = a.shape, a.new_empty(a.shape)
        ctx.scalars, ctx.s2, ctx.b_row = np.empty((n, 11)), float(s2), d if b.dim() == 2 else 0
        ctx.save_for_backward(a, b)
        return out, _add_forward(flat(a), flat(b), ctx.b_row, d, ctx.s2, flat(out), ctx.scalars)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor, _: None) -> tuple[Tensor | None, ...]:
        a, b = ctx.saved_tensors
        da, db = a.new_empty(a.shape), b.new_zeros(b.shape)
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
    e, over_x = math.exp(r), 1 / x
    cosh, f = (e + 1 / e) / 2, (e - 1 / e) * r * over_x / 2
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
            left, right = np.float64(a[np.uint64(i * d + c)]), np.float64(b[np.uint64(i * b_row + c)])
            aa, bb, ab = aa + left * left, bb + right * right, ab + left * right
        scalars[i, 8], scalars[i, 9], scalars[i, 10] = aa, bb, ab
    last_y, of_b = 0.0, _functions(0.0)
    for i in range(n):
        x, y, z = s2 * scalars[i, 8], s2 * scalars[i, 9], s2 * scalars[i, 10]
        if max(x, y) > 150**2 or (min(x, y) > 4 and z < -0.999 * math.sqrt(x * y)):
            return False
        if y != last_y:
            last_y, of_b = y, _functions(y)
        (ca, fa, ga, dfa, dga), (cb, fb, _, dfb, _) = _functions(x), of_b
        cosh, w = ca * cb + z * fa * fb, cb * fa + z * fb * ga
        t = cosh - 1
        if t < 1e-3:  # r = γ / sinh γ, and dr by cosh γ
            r, dr = 1 - t / 3 + t * t * (2 / 15 - t * 2 / 35), -1 / 3 + t * (4 / 15 - t * 6 / 35)
        else:
            sinh = math.sqrt(t * (t + 2))
            r = math.log(cosh + sinh) / sinh
            dr = (1 - cosh * r) / (sinh * sinh)
        rx, ry, rz = dr * (fa * cb / 2 + z * dfa * fb), dr * (ca * fb / 2 + z * fa * dfb), dr * fa * fb
        scalars[i, 0], scalars[i, 1] = r * w, r * fb
        scalars[i, 2], scalars[i, 3] = rx * w + r * (cb * dfa + z * fb * dga), rx * fb
        scalars[i, 4], scalars[i, 5] = ry * w + r * (fb * fa / 2 + z * dfb * ga), ry * fb + r * dfb
        scalars[i, 6], scalars[i, 7] = rz * w + r * fb * ga, rz * fb
    for i in range(n):
        p, q = scalars[i, 0], scalars[i, 1]
        for c in range(d):
            out[np.uint64(i * d + c)] = p * a[np.uint64(i * d + c)] + q * b[np.uint64(i * b_row + c)]
    return True


@kernel
def _add_backward(
    grad: np.ndarray, a: np.ndarray, b: np.ndarray, b_row: int, d: int, s2: float,
    scalars: np.ndarray, da: np.ndarray, db: np.ndarray,
) -> float:  # fmt: skip
    ds2 = 0.0
    for i in range(len(scalars)):
        dp, dq = _dot(grad, i * d, a, i * d, d), _dot(grad, i * d, b, i * b_row, d)
        dx = dp * scalars[i, 2] + dq * scalars[i, 3]
        dy = dp * scalars[i, 4] + dq * scalars[i, 5]
        dz = dp * scalars[i, 6] + dq * scalars[i, 7]
        ds2 += dx * scalars[i, 8] + dy * scalars[i, 9] + dz * scalars[i, 10]
        p, q, by_a, by_b, cross = scalars[i, 0], scalars[i, 1], 2 * s2 * dx, 2 * s2 * dy, s2 * dz
        for c in range(0, d, LANES):
            g, left, right = (
                load(grad, i * d + c, d - c),
                load(a, i * d + c, d - c),
                load(b, i * b_row + c, d - c),
            )
            store(da, i * d + c, d - c, g * p + left * by_a + right * cross)
            add_to(db, i * b_row + c, d - c, g * q + right * by_b + left * cross)
    return ds2


@inline
def _dot(a: np.ndarray, a_at: int, b: np.ndarray, b_at: int, d: int) -> float:
    lanes = splat(0)
    for c in range(0, d, LANES):
        lanes += load(a, a_at + c, d - c) * load(b, b_at + c, d - c)
    return total(lanes)


class _Unit(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        out, ctx.scales = x.new_empty(x.shape), np.empty(x.shape[0], np.float32)
        _unit_forward(flat(x), x.shape[1], flat(out), ctx.scales)
        ctx.save_for_backward(out)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        (out,), dx = ctx.saved_tensors, grad.new_empty(grad.shape)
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
            store(
                dx,
                i * d + c,
                d - c,
                (load(grad, i * d + c, d - c) - load(out, i * d + c, d - c) * along) * scales[i],
            )
