"""GraphGPS: message passing and attention over all pairs, side by side in each layer."""

import torch
from torch import Tensor, nn

from hype.kernels.pair_attention import pair_attention
from hype.kernels.rows import gather
from hype.models.batch import Batch, Layout
from hype.models.inputs import EdgeInput, NodeInput
from hype.models.layers import FeedForward, Linear, Norm, xavier
from hype.models.message_passing import GINE, GatedGCN
from hype.models.model import Bias, Fuse
from hype.spec.run import RunSpec


class RWSE(nn.Module):
    def __init__(self, k: int, width: int) -> None:
        super().__init__()
        self.norm, self.out = Norm(k), Linear(k, width)

    def forward(self, batch: Batch) -> Tensor:
        return self.out(self.norm(batch.structure))


class LapPE(nn.Module):
    """A sum over the eigenpairs that the graph has."""

    def __init__(self, k: int, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(Linear(2, 2 * width, relu=True), Linear(2 * width, width, relu=True))

    def forward(self, batch: Batch) -> Tensor:
        assert batch.structure is not None and batch.eigenvalues is not None
        values = batch.eigenvalues[batch.pairs.graph]
        each = self.mlp(torch.stack([batch.structure, values.nan_to_num()], 2).flatten(0, 1))
        return (each.view(*values.shape, -1) * ~values.isnan()[..., None]).sum(1)


class Layer(nn.Module):
    def __init__(self, spec: RunSpec) -> None:
        super().__init__()
        d, self.heads, self.rate = spec.width, spec.heads, spec.attention_dropout
        self.local = GINE(d) if spec.local == "gine" else GatedGCN(d, spec.dropout, spec.structure == "eslap")
        self.qkv, self.out = xavier(Linear(d, 3 * d)), Linear(d, d)
        self.local_norm, self.attention_norm = Norm(d, rate=spec.dropout), Norm(d, rate=spec.dropout)
        self.feed_forward = FeedForward(d, spec.dropout, spec.dropout)

    def forward(
        self, x: Tensor, edges: Tensor, batch: Batch, gaps: Tensor | None, bias: Bias
    ) -> tuple[Tensor, Tensor]:
        change, edges = self.local(x, edges, batch.links, gaps)
        attended = pair_attention(
            self.qkv(x), self.heads, batch.pairs, None, *bias, self.rate * self.training
        )
        return self.feed_forward(
            self.local_norm(x, change) + self.attention_norm(x, self.out(attended))
        ), edges


class GraphGPS(nn.Module):
    def __init__(self, spec: RunSpec, layout: Layout) -> None:
        super().__init__()
        joined = {"rwse": RWSE, "lappe": LapPE}.get(spec.structure)
        self.nodes = NodeInput(spec, layout, spec.width - (spec.structure_width if joined else 0))
        self.edges = EdgeInput(layout, spec.width)
        self.structure = joined(spec.structure_dim, spec.structure_width) if joined else None
        self.places = Linear(spec.structure_dim, spec.width) if spec.structure == "eslap" else None
        self.layers = nn.ModuleList(Layer(spec) for _ in range(spec.layers))

    def forward(self, batch: Batch, fuse: Fuse, biases: list[Bias]) -> Tensor:
        x, edges, gaps = self.nodes(batch), self.edges(batch).by_edge(), None
        x = fuse(torch.cat([x, self.structure(batch)], 1) if self.structure else x)
        if self.places:
            places = self.places(batch.structure)
            gaps = ((gather(places, batch.links.senders) - gather(places, batch.links.receivers)) ** 2).sum(
                1, True
            )
        for layer, bias in zip(self.layers, biases, strict=True):
            x, edges = layer(x, edges, batch, gaps, bias)
        return x
