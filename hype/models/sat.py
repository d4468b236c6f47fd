"""SAT, whose queries and keys see each node's surroundings; without that extractor, HDSE's GT."""

from copy import deepcopy

import torch
from torch import Tensor, nn

from hype.kernels.linear import linear
from hype.kernels.pair_attention import pair_attention
from hype.kernels.rows import gather, segment_sum
from hype.models.batch import Batch, Fuse, LayerBias, Layout
from hype.models.inputs import EdgeInput, EdgeStates, NodeInput
from hype.models.layers import FeedForward, Linear, Norm, xavier
from hype.models.pna import PNA

EDGE_WIDTH = 32


class Extractor(nn.Module):
    def __init__(self, width: int, hops: int, towers: int, edge_width: int, on_balls: bool) -> None:
        super().__init__()
        joined = width * (2 if on_balls else hops + 1)
        self.layers = nn.ModuleList(PNA(width, towers, edge_width, relu=True) for _ in range(hops))
        self.norm = Norm(joined)
        self.out = Linear(joined, width)

    def forward(self, x: Tensor, batch: Batch, edges: EdgeStates | None) -> Tensor:
        balls = batch.balls
        states = [gather(x, balls.nodes) if balls else x]
        links = balls.links if balls else batch.links
        for layer in self.layers:
            states.append(layer(states[-1], links, edges))
        if balls:
            states = [x, segment_sum(states[-1], balls.centres, len(x))]
        return self.out(self.norm(torch.cat(states, 1)))


class SATLayer(nn.Module):
    def __init__(
        self, extractor: Extractor | None, width: int, heads: int, rate: float, attention_rate: float
    ) -> None:
        super().__init__()
        self.heads = heads
        self.rate = attention_rate
        self.extractor = extractor
        self.qk = xavier(Linear(width, 2 * width, bias=False))
        self.v = xavier(Linear(width, width, bias=False))
        self.out = Linear(width, width)
        self.norm = Norm(width, rate=rate)
        self.feed_forward = FeedForward(width, rate, rate)

    def forward(self, x: Tensor, batch: Batch, edges: EdgeStates | None, bias: LayerBias) -> Tensor:
        if self.extractor:
            qkv = torch.cat([self.qk(self.extractor(x, batch, edges)), self.v(x)], 1)
        else:
            qkv = linear(x, torch.cat([self.qk.weight, self.v.weight]))
        rate = self.rate if self.training else 0.0
        attended = pair_attention(qkv, self.heads, batch.pairs, None, *bias, rate)
        return self.feed_forward(self.norm(x, self.out(attended) * batch.links.scale.to(x.dtype)[:, None]))


class StructureAware(nn.Module):
    """Without `hops` it has no extractor, and reads no edge features."""

    def __init__(
        self,
        layout: Layout,
        width: int,
        layers: int,
        heads: int,
        dropout: float,
        attention_dropout: float,
        structure_dim: int = 0,
        hops: int = 0,
        towers: int = 1,
        on_balls: bool = False,
    ) -> None:
        super().__init__()
        edge_width = EDGE_WIDTH if hops and (layout.info.edge_vocabulary or layout.edge_values) else 0
        self.nodes = NodeInput(layout, width, bias=False)
        self.edges = EdgeInput(layout, edge_width) if edge_width else None
        self.structure = Linear(structure_dim, width) if structure_dim else None
        extractor = Extractor(width, hops, towers, edge_width, on_balls) if hops else None
        layer = SATLayer(extractor, width, heads, dropout, attention_dropout)
        self.layers = nn.ModuleList(deepcopy(layer) for _ in range(layers))

    def forward(self, batch: Batch, fuse: Fuse, biases: list[LayerBias]) -> Tensor:
        x = self.nodes(batch)
        edges = self.edges(batch) if self.edges else None
        x = fuse(x + self.structure(batch.structure) if self.structure else x)
        if edges and batch.balls:
            edges = EdgeStates(
                edges.rows, batch.balls.edges if edges.types is None else edges.types[batch.balls.edges]
            )
        for layer, bias in zip(self.layers, biases, strict=True):
            x = layer(x, batch, edges, bias)
        return x
