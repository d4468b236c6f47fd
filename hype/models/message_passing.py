"""Layers along edges. Each returns the change to the node states, and new edge states."""

from torch import Tensor, nn

from hype.kernels.dropout import dropout
from hype.kernels.propagate import propagate
from hype.kernels.rows import gather, segment_sum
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
        if edges is None:  # (A + I)x from Â's product, which holds no row for each edge
            scale = links.scale.to(x.dtype)[:, None]
            total = propagate(x / scale, links) / scale
        else:
            messages = (gather(x, links.senders) + edges).relu()
            total = x + segment_sum(messages, links.receivers, links.nodes)
        return self.out(self.hidden(total)), edges


class GatedConvolution(nn.Module):
    """Its edge states are the gates' logits.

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
    ) -> tuple[Tensor, Tensor]:
        logits = gather(self.receiver(x), links.receivers) + gather(self.sender(x), links.senders)
        logits = logits + self.edge(edges) if self.edge else logits
        gates = logits.sigmoid() * self.scale(gaps) if self.scale else logits.sigmoid()
        total = segment_sum(gates * gather(self.value(x), links.senders), links.receivers, links.nodes)
        return self.own(x) + total / (segment_sum(gates, links.receivers, links.nodes) + 1e-6), logits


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
        assert edges is not None
        change, logits = super().forward(x, edges, links, gaps)
        change = self.node_norm(change, None, links.real_nodes).relu()
        logits = self.edge_norm(logits, None, links.real_edges)
        return change, edges + dropout(logits.relu(), self.rate, self.training)
