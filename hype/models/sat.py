"""SAT, whose queries and keys see each node's surroundings; without that extractor, HDSE's GT."""

from copy import deepcopy

import torch
from torch import Tensor, nn

from hype.kernels.linear import linear
from hype.kernels.pair_attention import pair_attention
from hype.kernels.rows import gather, segment_sum
from hype.models.batch import Batch, Layout
from hype.models.inputs import EdgeInput, EdgeStates, NodeInput
from hype.models.layers import FeedForward, Linear, Norm, xavier
from hype.models.model import Bias, Fuse
from hype.models.pna import PNA
from hype.spec.run import RunSpec

EDGE_WIDTH = 32


class Extractor(nn.Module):
    def __init__(self, spec: RunSpec, edge_width: int) -> None:
        super().__init__()
        joined = spec.width * (2 if spec.extractor == "subgraph" else spec.hops + 1)
        self.layers = nn.ModuleList(PNA(spec.width, spec.towers, edge_width) for _ in range(spec.hops))
        self.norm, self.out = Norm(joined), Linear(joined, spec.width)

    def forward(self, x: Tensor, batch: Batch, edges: EdgeStates | None) -> Tensor:
        balls = batch.balls
        states, links = ([gather(x, balls.nodes)], balls.links) if balls else ([x], batch.links)
        for layer in self.layers:
            states.append(layer(states[-1], links, edges).relu())
        if balls:
            states = [x, segment_sum(states[-1], balls.centres, len(x))]
        return self.out(self.norm(torch.cat(states, 1)))


class Layer(nn.Module):
    def __init__(self, spec: RunSpec, edge_width: int) -> None:
        super().__init__()
        d, self.heads, self.rate = spec.width, spec.heads, spec.attention_dropout
        self.extractor = Extractor(spec, edge_width) if spec.backbone == "sat" else None
        self.qk, self.v = xavier(Linear(d, 2 * d, bias=False)), xavier(Linear(d, d, bias=False))
        self.out, self.norm = Linear(d, d), Norm(d, rate=spec.dropout)
        self.feed_forward = FeedForward(d, spec.dropout, spec.dropout)

    def forward(self, x: Tensor, batch: Batch, edges: EdgeStates | None, bias: Bias) -> Tensor:
        if self.extractor:
            qkv = torch.cat([self.qk(self.extractor(x, batch, edges)), self.v(x)], 1)
        else:
            qkv = linear(x, torch.cat([self.qk.weight, self.v.weight]))
        attended = pair_attention(qkv, self.heads, batch.pairs, None, *bias, self.rate * self.training)
        return self.feed_forward(self.norm(x, self.out(attended) * batch.links.scale.to(x.dtype)[:, None]))


class StructureAware(nn.Module):
    def __init__(self, spec: RunSpec, layout: Layout) -> None:
        super().__init__()
        reads_edges = spec.backbone == "sat" and (layout.info.edge_vocabulary or layout.edge_values)
        self.nodes = NodeInput(spec, layout, spec.width, bias=False)
        self.edges = EdgeInput(layout, EDGE_WIDTH) if reads_edges else None
        self.structure = Linear(spec.structure_dim, spec.width) if spec.structure != "none" else None
        layer = Layer(spec, EDGE_WIDTH if reads_edges else 0)
        self.layers = nn.ModuleList(deepcopy(layer) for _ in range(spec.layers))

    def forward(self, batch: Batch, fuse: Fuse, biases: list[Bias]) -> Tensor:
        x, edges = self.nodes(batch), self.edges(batch) if self.edges else None
        x = fuse(x + self.structure(batch.structure) if self.structure else x)
        if edges and batch.balls:
            edges = EdgeStates(
                edges.rows, batch.balls.edges if edges.types is None else edges.types[batch.balls.edges]
            )
        for layer, bias in zip(self.layers, biases, strict=True):
            x = layer(x, batch, edges, bias)
        return x
