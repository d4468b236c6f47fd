"""GraphGPS's local layers. Each returns the change to the node states, and the next edge states."""

from torch import Tensor, nn

from hype.kernels.dropout import dropout
from hype.kernels.rows import gather, segment_sum
from hype.kernels.structure import Links
from hype.models.layers import Linear, Norm


class GINE(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.out = Linear(width, width, relu=True), Linear(width, width)

    def forward(self, x: Tensor, edges: Tensor, links: Links, gaps: Tensor | None) -> tuple[Tensor, Tensor]:
        messages = (gather(x, links.senders) + edges).relu()
        return self.out(self.hidden(x + segment_sum(messages, links.receivers, links.nodes))), edges


class GatedGCN(nn.Module):
    """With `scaled`, gates also depend on `gaps`, the squared distance between each edge's positions."""

    def __init__(self, width: int, rate: float, scaled: bool = False) -> None:
        super().__init__()
        self.rate = rate
        self.own, self.value, self.receiver, self.sender, self.edge = (Linear(width, width) for _ in range(5))
        self.node_norm, self.edge_norm = Norm(width), Norm(width)
        self.scale = (
            nn.Sequential(Linear(1, width, relu=True), Linear(width, 1), nn.Sigmoid()) if scaled else None
        )

    def convolve(self, x: Tensor, edges: Tensor, links: Links, gaps: Tensor | None) -> tuple[Tensor, Tensor]:
        logits = (
            gather(self.receiver(x), links.receivers)
            + gather(self.sender(x), links.senders)
            + self.edge(edges)
        )
        gates = logits.sigmoid() * self.scale(gaps) if self.scale else logits.sigmoid()
        total = segment_sum(gates * gather(self.value(x), links.senders), links.receivers, links.nodes)
        return self.own(x) + total / (segment_sum(gates, links.receivers, links.nodes) + 1e-6), logits

    def forward(self, x: Tensor, edges: Tensor, links: Links, gaps: Tensor | None) -> tuple[Tensor, Tensor]:
        change, logits = self.convolve(x, edges, links, gaps)
        return self.node_norm(change).relu(), edges + dropout(
            self.edge_norm(logits).relu(), self.rate, self.training
        )
