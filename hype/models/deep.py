"""A stack of message-passing layers, and the members of the GCN family."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from hype.kernels.layer_norm import norm_relu_dropout
from hype.kernels.linear import linear
from hype.kernels.messages import rectified_sum
from hype.kernels.propagate import propagate
from hype.kernels.rectify import rectify
from hype.kernels.rows import gather
from hype.kernels.structure import Links
from hype.models.batch import Batch, Fuse, LayerBias, Layout
from hype.models.inputs import EdgeInput, NodeInput
from hype.models.layers import FeedForward, Linear, Norm, xavier

ALPHA = 0.2  # GCNII's share of the first states
LAMBDA = 0.3  # the decay of its weights with depth


class DeepGNN(nn.Module):
    """Each layer is a convolution, then norm, ReLU and dropout, then a residual and a feed-forward block.

    Without residuals the last layer ends at its convolution. `fuse` says whether the positions join before
    the first layer, after the last, or after each. `edge_features` does nothing on data without any.
    """

    jumps = False  # to the maximum of all layers; the last one is then activated like the others

    def __init__(
        self,
        layout: Layout,
        width: int,
        layers: int,
        dropout: float,
        fuse: str,
        norm: str = "layer",
        residual: bool = False,
        feed_forward: bool = False,
        edge_features: bool = False,
    ) -> None:
        super().__init__()
        self.rate = dropout
        self.fuses = fuse
        self.residual = residual
        self.nodes = NodeInput(layout, width)
        has_edge_features = layout.info.edge_vocabulary or layout.edge_values
        self.edges = EdgeInput(layout, width) if edge_features and has_edge_features else None
        self.layers = nn.ModuleList(self.new_layer(width) for _ in range(layers))
        activated = layers if self.jumps or residual else layers - 1
        self.norms = nn.ModuleList(new_norm(width, norm) for _ in range(activated))
        block_norm = "batch" if norm == "batch" else "layer"
        self.blocks = nn.ModuleList(
            FeedForward(width, dropout, dropout, block_norm) for _ in range(layers if feed_forward else 0)
        )

    def new_layer(self, width: int) -> nn.Module:
        raise NotImplementedError

    def convolve(
        self, depth: int, x: Tensor, first: Tensor, edges: Tensor | None, links: Links
    ) -> tuple[Tensor, Tensor | None]:
        """Of the layer at `depth`, counted from 0. Also returns the edge states for the next layer."""
        raise NotImplementedError

    def first_states(self, batch: Batch) -> Tensor:
        return self.nodes(batch)

    def activate(self, norm: nn.Module, x: Tensor) -> Tensor:
        rate = self.rate if self.training else 0.0
        if isinstance(norm, nn.LayerNorm):
            return norm_relu_dropout(x, norm.weight, norm.bias, rate)
        return rectify(norm(x), rate)

    def forward(self, batch: Batch, fuse: Fuse, biases: list[LayerBias]) -> Tensor:
        first = self.first_states(batch)
        x = first = fuse(first) if self.fuses == "first" else first
        edges = self.edges(batch).by_edge() if self.edges else None
        states = []
        for depth in range(len(self.layers)):
            change, edges = self.convolve(depth, x, first, edges, batch.links)
            if depth < len(self.norms):
                change = self.activate(self.norms[depth], change)
            x = x + change if self.residual else change
            if self.blocks:
                x = self.blocks[depth](x)
            if self.fuses == "each" and depth + 1 < len(self.layers):
                x = fuse(x)
            if self.jumps:
                states.append(x)
        if self.residual and not self.blocks:  # or the sum of the layers' changes would grow with depth
            x = nn.functional.layer_norm(x, x.shape[1:])
        x = torch.stack(states).max(0).values if states else x
        return x if self.fuses == "first" else fuse(x)


def new_norm(width: int, kind: str) -> nn.Module:
    if kind == "none":
        return nn.Identity()
    return Norm(width) if kind == "batch" else nn.LayerNorm(width)


class ConvolutionalGNN(DeepGNN):
    """GCN. With edge features a message is ReLU(sender + edge), as in OGB's.

    With `root_weight`, a second matrix adds each node's own state, which averaging blurs.
    """

    def __init__(
        self, layout: Layout, width: int, layers: int, root_weight: bool = False, **settings: Any
    ) -> None:
        super().__init__(layout, width, layers, **settings)
        self.roots = nn.ModuleList(
            Linear(width, width, bias=False) for _ in range(layers if root_weight else 0)
        )

    def new_layer(self, width: int) -> nn.Module:
        return xavier(Linear(width, width))

    def convolve(
        self, depth: int, x: Tensor, first: Tensor, edges: Tensor | None, links: Links
    ) -> tuple[Tensor, Tensor | None]:
        change = self.layers[depth](propagate(x, links) if edges is None else _with_edges(x, edges, links))
        return change + self.roots[depth](x) if self.roots else change, edges


def _with_edges(x: Tensor, edges: Tensor, links: Links) -> Tensor:
    scale = links.scale.to(x.dtype)[:, None]
    return rectified_sum(x * scale, edges * gather(scale, links.senders), links) * scale


class JumpingGNN(ConvolutionalGNN):
    """JKNet."""

    jumps = True


class InitialResidualGNN(DeepGNN):
    """GCNII."""

    def new_layer(self, width: int) -> nn.Module:
        return xavier(Linear(width, width, bias=False))

    def first_states(self, batch: Batch) -> Tensor:
        """As large as the normalised states that they join, or their share would vanish."""
        x = self.nodes(batch)
        return nn.functional.layer_norm(x, x.shape[1:])

    def convolve(
        self, depth: int, x: Tensor, first: Tensor, edges: Tensor | None, links: Links
    ) -> tuple[Tensor, Tensor | None]:
        x = propagate(x, links)
        identity = torch.eye(x.shape[1], device=x.device, dtype=x.dtype)
        own = self.layers[depth].get_parameter("weight").to(x.dtype)
        weight = identity.lerp(own, math.log1p(LAMBDA / (depth + 1)))
        return linear(x.lerp(first.to(x.dtype), ALPHA), weight), None
