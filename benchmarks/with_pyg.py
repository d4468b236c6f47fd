"""The graph transformer, the deep GCN and GraphGPS with HDSE, from PyG's layers."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GCNConv, GINEConv, TransformerConv, global_add_pool
from torch_geometric.transforms import GCNNorm, ToSparseTensor
from torch_geometric.utils import scatter, softmax, to_dense_batch

from benchmarks import peers
from hype.training.learner import Learner


class TransformerLayer(nn.Module):
    def __init__(self, ours: Any, width: int, heads: int) -> None:
        super().__init__()
        self.attention = TransformerConv(width, width // heads, heads, bias=False, root_weight=False)
        for name, weight in zip(("query", "key", "value"), ours.qkv.weight.chunk(3), strict=True):
            getattr(self.attention, f"lin_{name}").load_state_dict({"weight": weight})
        self.nodes = peers.Update(ours.nodes, width)

    def forward(self, x: Tensor, edge_index: Tensor, edges: None) -> tuple[Tensor, None]:
        return self.nodes(x, self.attention(x, edge_index)), edges


class GatedLayer(nn.Module):
    """`TransformerConv` adds edge features to the keys, where layer types G and U multiply by them."""

    def __init__(self, ours: Any, width: int, heads: int, last: bool) -> None:
        super().__init__()
        self.shape = -1, heads, width // heads
        self.qkv, self.gate = peers.copy(ours.qkv), peers.copy(ours.gate)
        self.nodes = peers.Update(ours.nodes, width)
        self.edges = peers.Update(ours.edges, width) if ours.edges and not last else None

    def forward(self, x: Tensor, edge_index: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        senders, receivers = edge_index
        q, k, v = self.qkv(x).chunk(3, 1)
        products = (q * self.shape[2] ** -0.5).index_select(0, receivers) * k.index_select(0, senders)
        products = products * self.gate(edges)
        weights = softmax(products.view(self.shape).sum(2), receivers, num_nodes=len(x))
        messages = weights[..., None] * v.index_select(0, senders).view(self.shape)
        attended = scatter(messages, receivers, dim_size=len(x)).flatten(1)
        return self.nodes(x, attended), self.edges(edges, products) if self.edges else edges


class Transformer(nn.Module):
    def __init__(self, model: Any, width: int) -> None:
        super().__init__()
        ours = model.backbone
        self.nodes, self.positions = peers.Input(ours.nodes.features), peers.copy(model.positions.linear)
        self.edges = peers.Input(ours.edges.features) if ours.edges else None
        self.layers = nn.ModuleList(
            GatedLayer(layer, width, ours.heads, layer is ours.layers[-1])
            if ours.edges
            else TransformerLayer(layer, width, ours.heads)
            for layer in ours.layers
        )
        self.readout, self.head = model.head.readout, peers.head(model.head)

    def forward(self, data: Any) -> tuple[Tensor, Tensor]:
        signs = torch.randint_like(data.initial[0], 2) * 2 - 1 if self.training else 1
        x = self.nodes(data, "node") + self.positions(data.initial * signs)
        edges = self.edges(data, "edge") if self.edges else None
        for layer in self.layers:
            x, edges = layer(x, data.edge_index, edges)
        if self.readout:
            x = scatter(x, data.batch, dim_size=data.num_graphs, reduce=self.readout)
        return self.head(x), data.labels


class GCNLayer(nn.Module):
    def __init__(self, ours: Any, width: int, after: nn.Module) -> None:
        super().__init__()
        self.convolution, self.after = GCNConv(width, width, normalize=False), after
        self.convolution.load_state_dict({"lin.weight": ours.weight, "bias": ours.bias})

    def forward(self, x: Tensor, edges: Tensor, weights: Tensor | None) -> Tensor:
        return self.after(self.convolution(x, edges, weights))


class DeepGCN(nn.Module):
    """On edges that are normalised beforehand."""

    def __init__(self, model: Any, width: int, rate: float) -> None:
        super().__init__()
        self.nodes = peers.Input(model.backbone.nodes.features)
        between = (
            nn.Sequential(nn.LayerNorm(width), nn.ReLU(), nn.Dropout(rate)) for _ in model.backbone.norms
        )
        self.layers = nn.ModuleList(
            GCNLayer(ours, width, after)
            for ours, after in zip(model.backbone.layers, [*between, peers.head(model.head)], strict=True)
        )

    def forward(self, data: Any) -> tuple[Tensor, Tensor]:
        x = self.nodes(data, "node")
        for layer in self.layers:
            x = layer(x, data.adj_t if "adj_t" in data else data.edge_index, data.edge_weight)
        return x, data.labels


class GPSLayer(nn.Module):
    def __init__(self, ours: Any, bias: nn.Linear, width: int) -> None:
        super().__init__()
        self.local = GINEConv(nn.Identity())
        self.local.nn = nn.Sequential(peers.copy(ours.local.hidden), nn.ReLU(), peers.copy(ours.local.out))
        self.attention = nn.MultiheadAttention(width, ours.heads, ours.rate, batch_first=True)
        out = {f"out_proj.{name}": value for name, value in ours.out.state_dict().items()}
        self.attention.load_state_dict(
            {"in_proj_weight": ours.qkv.weight, "in_proj_bias": ours.qkv.bias} | out
        )
        self.bias, self.feed_forward = bias, peers.feed_forward(ours.feed_forward)
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(3))

    def forward(self, x: Tensor, edges: Tensor, pairs: Tensor, edge_index: Tensor, batch: Tensor) -> Tensor:
        padded, real = to_dense_batch(x, batch, batch_size=len(pairs), max_num_nodes=pairs.shape[1])
        logits = self.bias(pairs).permute(0, 3, 1, 2).masked_fill(~real[:, None, None], -torch.inf)
        attended = self.attention(padded, padded, padded, attn_mask=logits.flatten(0, 1), need_weights=False)[
            0
        ]
        x = self.norms[0](x + self.local(x, edge_index, edges)) + self.norms[1](x + attended[real])
        return self.norms[2](x + self.feed_forward(x))


class GraphGPS(nn.Module):
    def __init__(self, model: Any, width: int) -> None:
        super().__init__()
        ours, bias = model.backbone, model.bias
        self.nodes, self.edges = peers.Input(ours.nodes.features), peers.Input(ours.edges.features)
        self.walks = nn.Sequential(
            nn.BatchNorm1d(ours.structure.out.in_features), peers.copy(ours.structure.out)
        )
        self.distances = nn.Embedding.from_pretrained(bias.embeddings.weight.detach().clone(), freeze=False)
        self.clips, self.starts, self.hidden = bias.clips, bias.starts, peers.copy(bias.hidden)
        maps = map(peers.linear, bias.out.weight.split(bias.heads), bias.out.bias.split(bias.heads))
        self.layers = nn.ModuleList(GPSLayer(*pair, width) for pair in zip(ours.layers, maps, strict=True))
        self.head = peers.head(model.head)

    def forward(self, data: Any) -> tuple[Tensor, Tensor]:
        x, edges = (
            torch.cat([self.nodes(data, "node"), self.walks(data.structure)], 1),
            self.edges(data, "edge"),
        )
        real = to_dense_batch(x, data.batch)[1]
        distances = data.distances.new_zeros(*real.shape, real.shape[1], 2)
        distances[real[:, None] & real[:, :, None]] = data.distances
        pairs = self.hidden(self.distances(distances.minimum(self.clips) + self.starts).flatten(3)).relu()
        for layer in self.layers:
            x = layer(x, edges, pairs, data.edge_index, data.batch)
        return self.head(global_add_pool(x, data.batch)), data.labels


def as_data(graph: dict[str, Tensor]) -> Data:
    return Data(**graph, num_nodes=len(graph["node_codes" if "node_codes" in graph else "node_values"]))


def transformer(learner: Learner, steps: list[np.ndarray]) -> peers.Baseline:
    model = Transformer(learner.model, learner.spec.method.network.width)
    return peers.Baseline(learner, model, as_data, Batch.from_data_list, steps)


def deep_gcn(learner: Learner, steps: list[np.ndarray], sparse: bool = False) -> peers.Baseline:
    def make(graph: dict[str, Tensor]) -> Data:
        data = GCNNorm()(as_data(graph))
        return ToSparseTensor(layout=torch.sparse_csr)(data) if sparse else data

    model = DeepGCN(learner.model, learner.spec.method.network.width, learner.spec.settings()["dropout"])
    return peers.Baseline(learner, model, make, lambda graphs: graphs[0], steps)


def gps(learner: Learner, steps: list[np.ndarray]) -> peers.Baseline:
    return peers.Baseline(
        learner,
        GraphGPS(learner.model, learner.spec.method.network.width),
        as_data,
        Batch.from_data_list,
        steps,
    )
