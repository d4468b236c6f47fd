"""The graph transformer of HyPE-GT, whose nodes attend to their in-neighbours.

Layer type N ignores edge features, G multiplies them into the logits, and U also updates them.
"""

import torch
from torch import Tensor, nn

from hype.kernels.edge_attention import edge_attention
from hype.kernels.pair_attention import edge_mask, pair_attention
from hype.kernels.rows import gather
from hype.models.batch import Batch, Fuse, LayerBias, Layout
from hype.models.inputs import EdgeInput, EdgeStates, NodeInput
from hype.models.layers import FeedForward, Linear, Norm


class Update(nn.Module):
    """What follows attention, for nodes or for edges."""

    def __init__(self, width: int, rate: float, norm: str) -> None:
        super().__init__()
        self.rate = rate
        self.out = Linear(width, width)
        self.norm = Norm(width, norm)
        self.feed_forward = FeedForward(width, rate, norm=norm)

    def forward(self, x: Tensor, attended: Tensor, real: Tensor | None) -> Tensor:
        return self.feed_forward(self.norm.after(x, attended, None, self.out, self.rate, real), real)


class GTLayer(nn.Module):
    def __init__(self, width: int, rate: float, norm: str, layer_type: str) -> None:
        super().__init__()
        self.qkv = Linear(width, 3 * width, bias=False)
        self.nodes = Update(width, rate, norm)
        self.gate = Linear(width, width, bias=False) if layer_type != "N" else None
        self.edges = Update(width, rate, norm) if layer_type == "U" else None


class GraphTransformer(nn.Module):
    def __init__(
        self,
        layout: Layout,
        width: int,
        layers: int,
        heads: int,
        dropout: float,
        norm: str,
        layer_type: str,
        attention: str,
        static_shapes: bool,
    ) -> None:
        super().__init__()
        self.heads = heads
        self.layer_type = layer_type
        self.all_pairs = attention == "all"
        self.masked = layout.dense and layer_type == "N" and not (self.all_pairs or static_shapes)
        self.nodes = NodeInput(layout, width)
        self.edges = EdgeInput(layout, width) if layer_type != "N" else None
        self.layers = nn.ModuleList(GTLayer(width, dropout, norm, layer_type) for _ in range(layers))

    def forward(self, batch: Batch, fuse: Fuse, biases: list[LayerBias]) -> Tensor:
        links = batch.links
        pairs = batch.pairs
        x = fuse(self.nodes(batch))
        edges = self.edges(batch) if self.edges else None
        mask = edge_mask(links, pairs) if self.masked else None
        by_type = self._gates_by_type(edges) if edges and edges.types is not None else ()
        layer: GTLayer
        for depth, (layer, bias) in enumerate(zip(self.layers, biases, strict=True)):  # type: ignore[assignment]
            if self.masked or self.all_pairs:
                attended = pair_attention(layer.qkv(x), self.heads, pairs, mask, *bias)
            else:
                updates = layer.edges is not None and layer is not self.layers[-1]  # nothing reads the last
                gates = None
                if layer.gate and edges:
                    gates = by_type[depth] if by_type else layer.gate(edges.rows)
                types = edges.types if edges else None
                logits = None
                if bias.table is not None and bias.rows is not None:
                    logits = gather(bias.table, bias.rows[pairs.find(links.senders, links.receivers)])
                attended, products = edge_attention(
                    layer.qkv(x), self.heads, links, gates, types, updates, logits
                )
                if updates and layer.edges and edges:
                    edges = EdgeStates(layer.edges(edges.by_edge(), products, batch.real_edges))
            x = layer.nodes(x, attended, batch.real_nodes)
        return x

    def _gates_by_type(self, edges: EdgeStates) -> tuple[Tensor, ...]:
        """Of all layers in one product, where no layer changes the few rows."""
        if self.layer_type != "G" or self.all_pairs:
            return ()
        weights = torch.stack([layer.get_parameter("gate.weight") for layer in self.layers])
        return edges.rows.expand(len(weights), -1, -1).bmm(weights.mT).unbind()
