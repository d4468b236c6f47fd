"""GRIT: attention driven by a state for every pair of nodes, which starts from random-walk probabilities."""

import torch
from torch import Tensor, nn

from hype.kernels.dropout import dropout
from hype.kernels.linear import linear
from hype.kernels.pair_states import pair_states, weighted_sums
from hype.kernels.rows import gather, segment_softmax, segment_sum
from hype.kernels.structure import Links, Pairs, tally
from hype.models.batch import Batch, Layout
from hype.models.inputs import EdgeInput, NodeInput
from hype.models.layers import FeedForward, Linear, Norm
from hype.models.model import Bias, Fuse
from hype.spec.run import RunSpec


def relative_walks(links: Links, pairs: Pairs, steps: int) -> Tensor:
    """(pairs, steps): the chance of walking from the receiver to the sender in 0, 1, … steps."""
    degree = tally(links.senders, links.nodes).clamp_min(1)[:, None]
    reached = (pairs.local[:, None] == torch.arange(pairs.largest, device=degree.device)).float()
    index, columns = pairs.receivers * pairs.largest + pairs.local[pairs.senders], []
    for _ in range(steps):
        columns.append(reached.view(-1).index_select(0, index))
        reached = segment_sum(gather(reached, links.receivers), links.senders, links.nodes) / degree
    return torch.stack(columns, 1)


def _normal(*shape: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_normal_(torch.empty(shape)))


class Layer(nn.Module):
    def __init__(self, spec: RunSpec) -> None:
        super().__init__()
        d, h = spec.width, spec.heads
        self.heads, self.rate, self.attention_rate = h, spec.dropout, spec.attention_dropout
        self.q, self.k, self.v, self.pair = (
            Linear(d, d),
            Linear(d, d, False),
            Linear(d, d, False),
            Linear(d, 2 * d),
        )
        for projection in self.q, self.k, self.v, self.pair:
            nn.init.xavier_normal_(projection.weight)
        self.score, self.pair_value, self.scaler = (
            _normal(d // h, h, 1),
            _normal(d // h, h, d // h),
            _normal(1, d, 2),
        )
        self.out, self.norm, self.feed_forward = Linear(d, d), Norm(d), FeedForward(d, spec.dropout)
        self.pair_out, self.pair_norm = Linear(d, d), Norm(d)

    def forward(
        self, x: Tensor, e: Tensor, pairs: Pairs, degree: Tensor, bias: Bias, last: bool
    ) -> tuple[Tensor, Tensor]:
        states, by_head = pair_states(self.q(x), self.k(x), self.pair(e), pairs), (len(x), self.heads, -1)
        score = torch.eye(self.heads, device=x.device)[..., None] * self.score[..., 0].T
        logits = linear(states, score.flatten(1)).clamp(-5, 5)
        if bias.table is not None and bias.rows is not None:
            logits = logits + gather(bias.table, bias.rows)
        weights = dropout(
            segment_softmax(logits, pairs.receivers, len(x)), self.attention_rate, self.training
        )
        values, pooled = weighted_sums(weights, self.v(x), states, pairs)
        attended = values + torch.einsum("nhc,cho->nho", pooled.view(by_head), self.pair_value).flatten(1)
        scaled = dropout(attended, self.rate, self.training) * (
            self.scaler[..., 0] + degree * self.scaler[..., 1]
        )
        if not last:  # nothing reads the last layer's pair states
            e = self.pair_norm(e, self.pair_out(dropout(states, self.rate, self.training)))
        return self.feed_forward(self.norm(x, self.out(scaled))), e


class GRIT(nn.Module):
    def __init__(self, spec: RunSpec, layout: Layout) -> None:
        super().__init__()
        self.nodes, self.edges = NodeInput(spec, layout, spec.width), EdgeInput(layout, spec.width)
        self.node_walks, self.pair_walks = (
            Linear(spec.structure_dim, spec.width, bias=False) for _ in range(2)
        )
        self.layers = nn.ModuleList(Layer(spec) for _ in range(spec.layers))

    def forward(self, batch: Batch, fuse: Fuse, biases: list[Bias]) -> Tensor:
        links, pairs = batch.links, batch.pairs
        walks = relative_walks(links, pairs, self.pair_walks.in_features).to(self.pair_walks.weight.dtype)
        x = fuse(self.nodes(batch) + self.node_walks(walks[pairs.sender_starts[:-1] + pairs.local]))
        edges = segment_sum(
            self.edges(batch).by_edge(), pairs.find(links.senders, links.receivers), pairs.size
        )
        e, degree = self.pair_walks(walks) + edges, tally(links.senders, links.nodes).log1p()[:, None]
        for layer, bias in zip(self.layers, biases, strict=True):
            x, e = layer(x, e, pairs, degree, bias, layer is self.layers[-1])
        return x
