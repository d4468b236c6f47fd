"""Layers along edges. Each returns the change to the node states, and new edge states."""

import torch
from torch import Tensor, nn

from hype.kernels.linear import linear
from hype.kernels.messages import gated_mean, rectified_sum
from hype.kernels.propagate import propagate
from hype.kernels.rectify import rectify
from hype.kernels.structure import Links
from hype.models.layers import Linear, Norm


class GINE(nn.Module):
    """Without edge states it is GIN."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = Linear(width, width, relu=True)
        self.out = Linear(width, width)

    def forward(
        self, x: Tensor, edges: Tensor | None, links: Links, gaps: Tensor | None
    ) -> tuple[Tensor, Tensor | None]:
        return self.out(self.hidden(self.total(x, edges, links))), edges

    @staticmethod
    def total(x: Tensor, edges: Tensor | None, links: Links, types: Tensor | None = None) -> Tensor:
        if edges is not None:
            return rectified_sum(x, edges, links, types)
        scale = links.scale.to(x.dtype)[:, None]
        return propagate(x / scale, links) / scale  # (A + I)x, without a row for each edge


class GatedConvolution(nn.Module):
    """Its edge states, if it reads any, are the gates' logits.

    With `scaled`, gates also depend on `gaps`, the squared distance between each edge's positions.
    """

    def __init__(self, width: int, reads_edges: bool = True, scaled: bool = False) -> None:
        super().__init__()
        self.own = Linear(width, width)
        self.value = Linear(width, width)
        self.receiver = Linear(width, width)
        self.sender = Linear(width, width)
        self.edge = Linear(width, width) if reads_edges else None
        self.scale = (
            nn.Sequential(Linear(1, width, relu=True), Linear(width, 1), nn.Sigmoid()) if scaled else None
        )

    def forward(
        self, x: Tensor, edges: Tensor | None, links: Links, gaps: Tensor | None
    ) -> tuple[Tensor, Tensor | None]:
        maps = self.own, self.value, self.receiver, self.sender
        nodes = linear(x, torch.cat([one.weight for one in maps]), torch.cat([one.bias for one in maps]))
        factors = self.scale(gaps) if self.scale else None
        return gated_mean(nodes, self.edge(edges) if self.edge else None, factors, links)


class NormedGatedConvolution(GatedConvolution):
    """GraphGPS's GatedGCN layer."""

    def __init__(self, width: int, rate: float, scaled: bool) -> None:
        super().__init__(width, scaled=scaled)
        self.rate = rate
        self.node_norm = Norm(width)
        self.edge_norm = Norm(width)

    def forward(
        self, x: Tensor, edges: Tensor | None, links: Links, gaps: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        change, logits = super().forward(x, edges, links, gaps)
        rate = self.rate if self.training else 0.0
        change = rectify(self.node_norm(change, None, links.real_nodes))
        return change, rectify(self.edge_norm(logits, None, links.real_edges), rate, edges)
