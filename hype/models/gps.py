"""GraphGPS: message passing and attention over all pairs, side by side in each layer."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from hype.kernels.pair_attention import pair_attention
from hype.kernels.rows import gather
from hype.models.batch import Batch, Fuse, LayerBias, Layout
from hype.models.inputs import EdgeInput, EdgeStates, NodeInput
from hype.models.layers import FeedForward, Linear, Norm, xavier
from hype.models.message_passing import GINE, NormedGatedConvolution


class WalkEncoder(nn.Module):
    def __init__(self, k: int, width: int) -> None:
        super().__init__()
        self.norm = Norm(k)
        self.out = Linear(k, width)

    def forward(self, batch: Batch) -> Tensor:
        return self.out(self.norm(batch.structure, None, batch.real_nodes))


class SpectrumEncoder(nn.Module):
    """A sum over the eigenpairs that the graph has."""

    def __init__(self, k: int, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(Linear(2, 2 * width, relu=True), Linear(2 * width, width, relu=True))

    def forward(self, batch: Batch) -> Tensor:
        assert batch.structure is not None and batch.eigenvalues is not None
        values = batch.eigenvalues[batch.pairs.graph]
        each = self.mlp(torch.stack([batch.structure, values.nan_to_num()], 2).flatten(0, 1))
        return each.view(*values.shape, -1).masked_fill(values.isnan()[..., None], 0).sum(1)


class GPSLayer(nn.Module):
    def __init__(self, local: nn.Module, width: int, heads: int, rate: float, attention_rate: float) -> None:
        super().__init__()
        self.heads = heads
        self.rate = attention_rate
        self.local = local
        self.qkv = xavier(Linear(width, 3 * width))
        self.out = Linear(width, width)
        self.local_norm = Norm(width, rate=rate)
        self.attention_norm = Norm(width, rate=rate)
        self.feed_forward = FeedForward(width, rate, rate)

    def forward(
        self, x: Tensor, edges: EdgeStates, batch: Batch, gaps: Tensor | None, bias: LayerBias
    ) -> tuple[Tensor, EdgeStates]:
        real = batch.real_nodes
        if isinstance(gine := self.local, GINE):
            total = gine.total(x, edges.rows, batch.links, edges.types)
            local = self.local_norm.after(x, total, gine.hidden, gine.out, real=real)
        else:
            change, rows = self.local(x, edges.by_edge(), batch.links, gaps)
            edges = EdgeStates(rows)
            local = self.local_norm(x, change, real)
        rate = self.rate if self.training else 0.0
        attended = pair_attention(self.qkv(x), self.heads, batch.pairs, None, *bias, rate)
        mixed = local + self.attention_norm.after(x, attended, None, self.out, real=real)
        return self.feed_forward(mixed, real), edges


class GraphGPS(nn.Module):
    """`encoder(encoder_width)` builds a module whose output joins the node features.

    With `structure_dim`, that many eigenvectors scale the gates of the local layers instead.
    """

    def __init__(
        self,
        layout: Layout,
        width: int,
        layers: int,
        heads: int,
        dropout: float,
        attention_dropout: float,
        local: str,
        encoder: Callable[[int], nn.Module] | None = None,
        encoder_width: int = 0,
        structure_dim: int = 0,
    ) -> None:
        super().__init__()
        self.nodes = NodeInput(layout, width - encoder_width)
        self.edges = EdgeInput(layout, width)
        self.structure = encoder(encoder_width) if encoder else None
        self.places = Linear(structure_dim, width) if structure_dim else None
        self.layers = nn.ModuleList()
        scaled = self.places is not None
        for _ in range(layers):
            passing = GINE(width) if local == "gine" else NormedGatedConvolution(width, dropout, scaled)
            self.layers.append(GPSLayer(passing, width, heads, dropout, attention_dropout))

    def forward(self, batch: Batch, fuse: Fuse, biases: list[LayerBias]) -> Tensor:
        x = self.nodes(batch)
        edges = self.edges(batch)
        x = fuse(torch.cat([x, self.structure(batch)], 1) if self.structure else x)
        gaps = None
        if self.places:
            places = self.places(batch.structure)
            steps = gather(places, batch.links.senders) - gather(places, batch.links.receivers)
            gaps = (steps**2).sum(1, keepdim=True)
        for layer, bias in zip(self.layers, biases, strict=True):
            x, edges = layer(x, edges, batch, gaps, bias)
        return x
