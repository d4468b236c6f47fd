"""GRIT: attention driven by a state for every pair of nodes, which starts from random-walk probabilities."""

import torch
from torch import Tensor, nn

from hype.kernels.dropout import dropout
from hype.kernels.linear import linear
from hype.kernels.pair_states import pair_softmax, pair_states, weighted_sums
from hype.kernels.rows import gather, segment_sum
from hype.kernels.structure import Links, Pairs, tally
from hype.models.batch import Batch, Fuse, LayerBias, Layout
from hype.models.inputs import EdgeInput, NodeInput
from hype.models.layers import FeedForward, Linear, Norm


def relative_walks(links: Links, pairs: Pairs, steps: int) -> Tensor:
    """(pairs, steps): the chance of walking from the receiver to the sender in 0, 1, … steps."""
    degree = tally(links.senders, links.nodes).clamp_min(1)[:, None]
    reached = (pairs.local[:, None] == torch.arange(pairs.largest, device=degree.device)).float()
    index = pairs.receivers * pairs.largest + pairs.local[pairs.senders]
    columns = []
    for _ in range(steps):
        columns.append(reached.view(-1).index_select(0, index))
        reached = segment_sum(gather(reached, links.receivers), links.senders, links.nodes) / degree
    return torch.stack(columns, 1)


def _normal(*shape: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_normal_(torch.empty(shape)))


class GRITLayer(nn.Module):
    def __init__(self, d: int, heads: int, rate: float, attention_rate: float) -> None:
        super().__init__()
        self.heads = heads
        self.rate = rate
        self.attention_rate = attention_rate
        self.q = Linear(d, d)
        self.k = Linear(d, d, bias=False)
        self.v = Linear(d, d, bias=False)
        self.pair = Linear(d, 2 * d)
        for projection in self.q, self.k, self.v, self.pair:
            nn.init.xavier_normal_(projection.weight)
        self.score = _normal(d // heads, heads, 1)
        self.pair_value = _normal(d // heads, heads, d // heads)
        self.scaler = _normal(1, d, 2)
        self.out = Linear(d, d)
        self.norm = Norm(d)
        self.feed_forward = FeedForward(d, rate)
        self.pair_out = Linear(d, d)
        self.pair_norm = Norm(d)

    def forward(
        self, x: Tensor, e: Tensor, pairs: Pairs, degree: Tensor, bias: LayerBias, last: bool
    ) -> tuple[Tensor, Tensor]:
        states = pair_states(self.q(x), self.k(x), self.pair(e), pairs)
        score = torch.eye(self.heads, device=x.device)[..., None] * self.score[..., 0].T
        logits = linear(states, score.flatten(1)).clamp(-5, 5)
        if bias.table is not None and bias.rows is not None:
            logits = logits + gather(bias.table, bias.rows)
        weights = dropout(pair_softmax(logits, pairs), self.attention_rate, self.training)
        values, pooled = weighted_sums(weights, self.v(x), states, pairs)
        by_head = pooled.view(len(x), self.heads, -1)
        attended = values + torch.einsum("nhc,cho->nho", by_head, self.pair_value).flatten(1)
        scaled = dropout(attended, self.rate, self.training) * (
            self.scaler[..., 0] + degree * self.scaler[..., 1]
        )
        if not last:  # nothing reads the last layer's pair states
            e = self.pair_norm.after(e, states, None, self.pair_out, self.rate)
        return self.feed_forward(self.norm.after(x, scaled, None, self.out)), e


class PairTransformer(nn.Module):
    def __init__(
        self,
        layout: Layout,
        width: int,
        layers: int,
        heads: int,
        dropout: float,
        attention_dropout: float,
        structure_dim: int,
    ) -> None:
        super().__init__()
        self.nodes = NodeInput(layout, width)
        self.edges = EdgeInput(layout, width)
        self.node_walks = Linear(structure_dim, width, bias=False)
        self.pair_walks = Linear(structure_dim, width, bias=False)
        self.layers = nn.ModuleList(
            GRITLayer(width, heads, dropout, attention_dropout) for _ in range(layers)
        )

    def forward(self, batch: Batch, fuse: Fuse, biases: list[LayerBias]) -> Tensor:
        links = batch.links
        pairs = batch.pairs
        walks = relative_walks(links, pairs, self.pair_walks.in_features).to(self.pair_walks.weight.dtype)
        x = fuse(self.nodes(batch) + self.node_walks(walks[pairs.sender_starts[:-1] + pairs.local]))
        edges = segment_sum(
            self.edges(batch).by_edge(), pairs.find(links.senders, links.receivers), pairs.size
        )
        e = self.pair_walks(walks) + edges
        degree = tally(links.senders, links.nodes).log1p()[:, None]
        for layer, bias in zip(self.layers, biases, strict=True):
            x, e = layer(x, e, pairs, degree, bias, layer is self.layers[-1])
        return x
