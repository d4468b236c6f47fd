"""Hyperbolic arithmetic on plain tensors. The last axis is the vector; the space has curvature -c."""

from hype.geometry.addition import mobius_add
from hype.geometry.manifolds import distance, exp0, log0

__all__ = ["distance", "exp0", "log0", "mobius_add"]
