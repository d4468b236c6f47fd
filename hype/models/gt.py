"""The graph transformer of HyPE-GT, whose nodes attend to their in-neighbours.

Layer type N ignores edge features, G multiplies them into the logits, and U also updates them.
"""

from torch import Tensor, nn

from hype.kernels.dropout import dropout
from hype.kernels.edge_attention import edge_attention
from hype.kernels.pair_attention import edge_mask, pair_attention
from hype.kernels.rows import gather
from hype.models.batch import Batch, Layout
from hype.models.inputs import EdgeInput, EdgeStates, NodeInput
from hype.models.layers import FeedForward, Linear, Norm
from hype.models.model import Bias, Fuse
from hype.spec.run import RunSpec


class Update(nn.Module):
    """What follows attention, for nodes or for edges."""

    def __init__(self, spec: RunSpec) -> None:
        super().__init__()
        self.rate = spec.dropout
        self.out, self.norm = Linear(spec.width, spec.width), Norm(spec.width, spec.norm)
        self.feed_forward = FeedForward(spec.width, spec.dropout, norm=spec.norm)

    def forward(self, x: Tensor, attended: Tensor, real: Tensor | None) -> Tensor:
        return self.feed_forward(
            self.norm(x, self.out(dropout(attended, self.rate, self.training)), real), real
        )


class Layer(nn.Module):
    def __init__(self, spec: RunSpec) -> None:
        super().__init__()
        d = spec.width
        self.qkv, self.nodes = Linear(d, 3 * d, bias=False), Update(spec)
        self.gate = Linear(d, d, bias=False) if spec.layer_type != "N" else None
        self.edges = Update(spec) if spec.layer_type == "U" else None


class GraphTransformer(nn.Module):
    def __init__(self, spec: RunSpec, layout: Layout) -> None:
        super().__init__()
        self.heads, self.all_pairs = spec.heads, spec.attention == "all"
        self.masked = layout.dense and spec.layer_type == "N" and not (self.all_pairs or spec.static_shapes)
        self.nodes = NodeInput(spec, layout, spec.width)
        self.edges = EdgeInput(layout, spec.width) if spec.layer_type != "N" else None
        self.layers = nn.ModuleList(Layer(spec) for _ in range(spec.layers))

    def forward(self, batch: Batch, fuse: Fuse, biases: list[Bias]) -> Tensor:
        x, links, pairs = fuse(self.nodes(batch)), batch.links, batch.pairs
        edges = self.edges(batch) if self.edges else None
        mask = edge_mask(links, pairs) if self.masked else None
        layer: Layer
        for layer, bias in zip(self.layers, biases, strict=True):  # type: ignore[assignment]
            if self.masked or self.all_pairs:
                attended = pair_attention(layer.qkv(x), self.heads, pairs, mask, *bias)
            else:
                updates = layer.edges is not None and layer is not self.layers[-1]  # nothing reads the last
                gates, types = (layer.gate(edges.rows), edges.types) if layer.gate and edges else (None, None)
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
