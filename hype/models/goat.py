"""GOAT as HDSE uses it: nodes attend to clusters, beside a GCN. Its cost is nodes × clusters."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hype.kernels.dropout import dropout
from hype.kernels.linear import linear
from hype.kernels.propagate import propagate
from hype.kernels.rectify import rectify
from hype.kernels.rows import gather, segment_sum
from hype.kernels.structure import Pairs, tally
from hype.models.batch import Batch, Clusters, Fuse, LayerBias, Layout
from hype.models.inputs import NodeInput
from hype.models.layers import Linear, Norm, xavier

CPU_LOGITS = 2**19  # of a graph at a time, so that they stay in the cache


class ClusterAttention(nn.Module):
    """softmax(q·k / √d + log size + bias) v, where keys and values come from the clusters' mean states."""

    def __init__(self, width: int, heads: int, rate: float) -> None:
        super().__init__()
        self.heads = heads
        self.rate = rate
        self.query = nn.Sequential(Linear(width, width), Linear(width, width))
        self.key = Linear(width, width)
        self.value = Linear(width, width)

    def forward(self, x: Tensor, nodes: Pairs, clusters: Clusters, bias: LayerBias) -> Tensor:
        parts = clusters.pairs
        sizes = tally(clusters.of_node, parts.nodes)[:, None].float()
        means = segment_sum(x.float(), clusters.of_node, parts.nodes) / sizes
        first, second = cast(list[Linear], self.query)  # as one map, which spares a product over all nodes
        queries = self._by_head(linear(x, second.weight @ first.weight, second(first.bias)), nodes)
        keys = self._by_head(self.key(means), parts).mT * queries.shape[-1] ** -0.5
        values = self._by_head(self.value(means), parts)
        # For each cluster, what its nodes add to their logits: -inf on padding.
        shifts = _padded(sizes, parts).log()[:, None].expand(-1, parts.largest, -1, self.heads)
        if bias.table is not None and bias.rows is not None:
            index = F.pad(bias.rows, (0, 1))[parts.padded]
            shifts = shifts + gather(bias.table, index.flatten()).view_as(shifts)
        shifts = shifts.mT.flatten(0, 1).flatten(1).contiguous()
        owners = _padded(parts.slots[clusters.of_node, None], nodes)[..., 0]
        step = max(1, CPU_LOGITS // (self.heads * parts.largest)) if x.is_cpu else nodes.largest
        attended = []
        for some, own in zip(queries.split(step, 2), owners.split(step, 1), strict=True):
            own_shifts = gather(shifts, own.flatten()).view(*own.shape, self.heads, parts.largest)
            logits = some @ keys + own_shifts.transpose(1, 2)
            weights = dropout(logits.softmax(-1).flatten(0, 2), self.rate, self.training)
            attended.append((weights.view_as(logits) @ values).transpose(1, 2))
        return gather(torch.cat(attended, 1).reshape(-1, x.shape[1]), nodes.slots)

    def _by_head(self, x: Tensor, pairs: Pairs) -> Tensor:
        return _padded(x, pairs).unflatten(2, (self.heads, -1)).transpose(1, 2)


def _padded(x: Tensor, pairs: Pairs) -> Tensor:
    """(graphs, rows of the largest, columns), filled up with zeros."""
    graphs = len(pairs.counts)
    if graphs > 1:
        x = x.new_zeros(graphs * pairs.largest, x.shape[1]).index_copy(0, pairs.slots, x)
    return x.view(graphs, pairs.largest, -1)


class Activation(nn.Module):
    def __init__(self, width: int, rate: float) -> None:
        super().__init__()
        self.norm = Norm(width)
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        return rectify(self.norm(x), self.rate if self.training else 0.0)


class LocalGCN(nn.Module):
    """Two layers on the raw features."""

    def __init__(self, layout: Layout, width: int, rate: float) -> None:
        super().__init__()
        self.nodes = NodeInput(layout, width, bias=False)
        self.offset = nn.Parameter(torch.zeros(width))
        self.rate = rate
        self.out = xavier(Linear(width, width))

    def forward(self, batch: Batch) -> Tensor:
        x = propagate(self.nodes(batch), batch.links) + self.offset
        return self.out(propagate(rectify(x, self.rate if self.training else 0.0), batch.links))


class GlobalAttention(nn.Module):
    def __init__(
        self, layout: Layout, width: int, layers: int, heads: int, rate: float, attention_rate: float
    ) -> None:
        super().__init__()
        self.nodes = nn.Sequential(NodeInput(layout, width), Activation(width, rate), Linear(width, width))
        self.attentions = nn.ModuleList(ClusterAttention(width, heads, attention_rate) for _ in range(layers))
        self.updates = nn.ModuleList(
            nn.Sequential(
                Linear(width, width), Activation(width, rate), Linear(width, width), Activation(width, rate)
            )
            for _ in range(layers)
        )

    def forward(self, batch: Batch, fuse: Fuse, biases: list[LayerBias]) -> Tensor:
        x = fuse(self.nodes(batch))
        for attention, update, bias in zip(self.attentions, self.updates, biases, strict=True):
            x = update(attention(x, batch.pairs, batch.clusters, bias))
        return x


class ClusterTransformer(nn.Module):
    """The sum of both branches, or with `branches` "gcn" the GCN alone."""

    def __init__(
        self,
        layout: Layout,
        width: int,
        layers: int,
        heads: int,
        dropout: float,
        attention_dropout: float,
        branches: str,
    ) -> None:
        super().__init__()
        self.local = LocalGCN(layout, width, dropout)
        sizes = width, layers, heads, dropout, attention_dropout
        self.attention = GlobalAttention(layout, *sizes) if branches == "both" else None

    def forward(self, batch: Batch, fuse: Fuse, biases: list[LayerBias]) -> Tensor:
        local = self.local(batch)
        return local + self.attention(batch, fuse, biases) if self.attention else fuse(local)
