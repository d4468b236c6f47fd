"""HyPE: positional encodings learned in hyperbolic space.

Points are held as tangent vectors at the origin. The exponential and logarithmic maps between layers then
cancel, the Möbius matrix product is a plain one, and only ⊕ depends on the curvature.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn

from hype.arguments import whole
from hype.errors import HypeError, unknown
from hype.geometry.manifolds import stretch
from hype.kernels import mobius
from hype.kernels.dropout import dropout
from hype.kernels.propagate import propagate
from hype.kernels.structure import Links
from hype.models.layers import Linear, xavier
from hype.parts.categories import CATEGORIES, FLAT, LEARNED_CURVATURE
from hype.tensors import as_tensor


class HyPE(nn.Module):
    """Learns positions from an initial encoding of `k` columns, and fuses them into states of `width`.

    `category` is 1 to 8, or the name of a flat twin. With `learnable`, each layer and the fusion have their
    own curvature, which starts at `curvature` and stays within [1e-5, 5]. Without `unit_positions`, the
    positions are fused at the length that the encoder gives them, which can tell a node's degree.
    """

    def __init__(
        self,
        k: int,
        width: int,
        category: int | str = 1,
        layers: int = 2,
        curvature: float = 1.0,
        learnable: bool = False,
        gain: float = 1.0,
        dropout: float = 0.0,
        unit_positions: bool = True,
    ) -> None:
        super().__init__()
        k = whole("k", k, 1)
        width = whole("width", width, 1)
        layers = whole("layers", layers, 0)
        if not 0 <= dropout < 1:
            raise HypeError(f"dropout must be at least 0 and under 1, not {dropout}.")
        arms = CATEGORIES | FLAT
        if str(category) not in arms:
            raise unknown("category", category, arms)
        arm = arms[str(category)]
        self.category = category
        self.manifold = arm.manifold or "hyperboloid"
        self.convolves = arm.network == "hgcn"
        self.curvature = float(curvature) if arm.manifold else 0.0
        stretch(self.curvature, self.manifold)  # refuses a negative one
        low, high = LEARNED_CURVATURE
        if learnable and not low < self.curvature < high:
            raise HypeError(f"A learnable curvature must start between {low} and {high}.")
        self.gain = gain
        self.rate = dropout
        self.unit_positions = unit_positions
        self.lift = xavier(Linear(k, width))
        self.layers = nn.ModuleList(xavier(Linear(width, width, bias=False)) for _ in range(layers))
        self.biases = nn.Parameter(torch.zeros(layers, width))
        self.curvature_shifts = nn.Parameter(torch.zeros(layers + 1)) if learnable else None

    def reset_parameters(self) -> None:
        """Draws what a new module would draw."""
        for layer in self.modules():
            if isinstance(layer, Linear):
                layer.reset_parameters()
                xavier(layer)
        for parameter in self.parameters(recurse=False):
            nn.init.zeros_(parameter)

    def extra_repr(self) -> str:
        return (
            f"category={self.category!r}, curvature={self.curvature}, gain={self.gain}, dropout={self.rate}, "
            f"unit_positions={self.unit_positions}"
        )

    def curvatures(self) -> list[float] | Tensor:
        """Of each layer, then of the fusion."""
        if self.curvature_shifts is None:
            return [self.curvature] * (len(self.layers) + 1)
        low, high, start = (math.log(c) for c in (*LEARNED_CURVATURE, self.curvature))
        shifts = self.curvature_shifts.to(torch.promote_types(self.curvature_shifts.dtype, torch.float32))
        # A sigmoid between the bounds, not a clamp, at which the gradient would vanish for good.
        return (low + (high - low) * (shifts + math.log((start - low) / (high - start))).sigmoid()).exp()

    def encode(self, initial: Tensor, links: Links) -> Tensor:
        p = mobius.unit(self.lift(initial))
        curvatures = self.curvatures()
        for i, (layer, bias) in enumerate(zip(self.layers, self.biases, strict=True)):
            p = mobius.add(layer(p.relu() if i else p), bias, stretch(curvatures[i], self.manifold))
            p = propagate(p, links) if self.convolves else p
        p = dropout(p, self.rate, self.training)
        return mobius.unit(p) if self.unit_positions else p

    def fuse(self, positions: Tensor, states: Tensor) -> Tensor:
        positions = positions if self.gain == 1 else self.gain * positions
        fused = mobius.add(mobius.unit(states), positions, stretch(self.curvatures()[-1], self.manifold))
        return states.shape[1] ** 0.5 * fused

    def forward(self, h: Tensor, initial: Any, edge_index: Any = None) -> Tensor:
        """`h` is (n, width), `initial` (n, k), and `edge_index` (2, edges): senders, then receivers.

        The last two may be arrays. `edge_index` may also be a pair, as a DGL graph's `edges()`.
        """
        if not isinstance(h, Tensor) or h.dim() != 2:
            raise HypeError("h must be a tensor of shape (n, width).")
        initial = as_tensor("initial", initial).to(h.device, self.biases.dtype)
        expected = (len(h), self.lift.out_features), (len(h), self.lift.in_features)
        if (h.shape, initial.shape) != expected:
            raise HypeError(
                f"h and initial must have shapes {expected}, not {tuple(h.shape), tuple(initial.shape)}."
            )
        if edge_index is None and self.convolves:
            raise HypeError("An HGCN category needs edge_index.")
        ends = h.new_empty(2, 0, dtype=torch.long) if edge_index is None else _ends(edge_index, h)
        senders, receivers = ends[:, ends[1].argsort(stable=True)]
        return self.fuse(self.encode(initial, Links(senders, receivers, len(h))), h)


def _ends(edge_index: Any, h: Tensor) -> Tensor:
    if isinstance(edge_index, tuple):
        edge_index = torch.stack([as_tensor("edge_index", end) for end in edge_index])
    ends = as_tensor("edge_index", edge_index)
    if ends.layout != torch.strided or ends.dim() != 2 or len(ends) != 2:
        raise HypeError(f"edge_index must be dense and have shape (2, edges), not {tuple(ends.shape)}.")
    if ends.is_floating_point() and ends.numel():
        raise HypeError(f"edge_index must hold whole numbers, not {ends.dtype}.")
    ends = ends.to(h.device, torch.long)
    # Torch checks the numbers wherever it runs the operations itself. The kernels do not.
    if not ends.is_meta and not torch.compiler.is_compiling() and ((ends < 0) | (ends >= len(h))).any():
        raise HypeError(f"edge_index must have two rows of node numbers under {len(h)}.")
    return ends
