"""Points on the Poincaré ball and on the hyperboloid, whose first coordinate is time."""

import torch
from torch import Tensor

from hype.errors import HypeError, unknown

# s² / c, where s turns the length of a tangent vector at the origin into a distance at curvature -1.
STRETCH = {"hyperboloid": 1.0, "poincare": 4.0}


def stretch(curvature: float | Tensor, manifold: str) -> float | Tensor:
    """s²."""
    if manifold not in STRETCH:
        raise unknown("manifold", manifold, STRETCH)
    if not isinstance(curvature, Tensor) and not curvature >= 0:
        raise HypeError(f"The space has curvature -c, so c is 0 or more, not {curvature}.")
    return STRETCH[manifold] * curvature


def _root(curvature: float, manifold: str) -> float:
    stretch(curvature, manifold)
    return max(curvature, 1e-30) ** 0.5


def _length(x: Tensor) -> Tensor:
    return torch.linalg.vector_norm(x, dim=-1, keepdim=True)


def exp0(v: Tensor, curvature: float, manifold: str) -> Tensor:
    """The point reached from the origin along `v`."""
    root = _root(curvature, manifold)
    r = (root * _length(v)).clamp_min(1e-15)
    if manifold == "poincare":
        return v * r.tanh() / r
    return torch.cat([r.cosh() / root, v * r.sinh() / r], -1)


def log0(x: Tensor, curvature: float, manifold: str) -> Tensor:
    """The inverse of `exp0`. A point on or past the ball's boundary counts as just inside it."""
    space = x if manifold == "poincare" else x[..., 1:]
    r = (_root(curvature, manifold) * _length(space)).clamp_min(1e-15)
    if manifold == "poincare":
        return space * r.clamp_max(1 - torch.finfo(x.dtype).eps).atanh() / r
    return space * r.asinh() / r


def distance(x: Tensor, y: Tensor, curvature: float, manifold: str) -> Tensor:
    root = _root(curvature, manifold)
    if manifold == "poincare":
        room_x, room_y = (
            (1 - curvature * _length(p) ** 2).clamp_min(torch.finfo(p.dtype).eps) for p in (x, y)
        )
        half_chord = _length(x - y) / (room_x * room_y).sqrt()
    else:
        half_chord = (_length((x - y)[..., 1:]) ** 2 - (x - y)[..., :1] ** 2).clamp_min(1e-36).sqrt() / 2
    return (2 * (root * half_chord).asinh() / root).squeeze(-1)
