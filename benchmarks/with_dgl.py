"""The graph transformer in DGL, with user-defined edge functions or with the built-in operators."""

from typing import Any

import dgl
import numpy as np
import torch
from dgl import function as fn
from torch import Tensor, nn

from benchmarks import peers
from hype.training.learner import Learner


class Layer(nn.Module):
    def __init__(self, ours: Any, width: int, heads: int, built_in: bool, last: bool) -> None:
        super().__init__()
        self.shape, self.built_in = (-1, heads, width // heads), built_in
        self.q, self.k, self.v = (peers.linear(weight) for weight in ours.qkv.weight.chunk(3))
        self.gate, self.nodes = peers.copy(ours.gate) if ours.gate else None, peers.Update(ours.nodes, width)
        self.edges = peers.Update(ours.edges, width) if ours.edges and not last else None

    def scores(self, edges: Any) -> dict[str, Tensor]:
        products = edges.src["k"] * edges.dst["q"] / self.shape[2] ** 0.5
        return {"products": products * edges.data["gate"] if self.gate else products}

    def forward(self, graph: Any, x: Tensor, e: Tensor) -> tuple[Tensor, Tensor]:
        q, k, v = (projection(x).view(self.shape) for projection in (self.q, self.k, self.v))
        with graph.local_scope():
            graph.ndata.update(q=q, k=k, v=v)
            if self.gate:
                graph.edata["gate"] = self.gate(e).view(self.shape)
            if not self.built_in:
                graph.apply_edges(self.scores)
                products = graph.edata["products"]
            elif self.gate:
                products = dgl.ops.u_mul_v(graph, k, q / self.shape[2] ** 0.5) * graph.edata["gate"]
            else:
                products = dgl.ops.u_dot_v(graph, k, q / self.shape[2] ** 0.5)
            graph.edata["weight"] = dgl.ops.edge_softmax(graph, products.sum(2, keepdim=True))
            graph.update_all(fn.u_mul_e("v", "weight", "message"), fn.sum("message", "out"))
            x = self.nodes(x, graph.ndata["out"].flatten(1))
        return x, self.edges(e, products.flatten(1)) if self.edges else e


class Transformer(nn.Module):
    def __init__(self, learner: Learner, built_in: bool) -> None:
        super().__init__()
        model: Any = learner.model
        ours = model.backbone
        settings = learner.spec.settings()
        self.readout = model.head.readout
        self.nodes, self.positions = peers.Input(ours.nodes.features), peers.copy(model.positions.linear)
        self.edges, self.head = (
            peers.Input(ours.edges.features) if ours.edges else None,
            peers.head(model.head),
        )
        self.layers = nn.ModuleList(
            Layer(layer, settings["width"], settings["heads"], built_in, layer is ours.layers[-1])
            for layer in ours.layers
        )

    def forward(self, graph: Any) -> tuple[Tensor, Tensor]:
        initial = graph.ndata["initial"]
        if self.training:
            initial = initial * (torch.randint(2, initial.shape[1:]) * 2 - 1)
        x = self.nodes(graph.ndata, "node") + self.positions(initial)
        e = self.edges(graph.edata, "edge") if self.edges else None
        for layer in self.layers:
            x, e = layer(graph, x, e)
        if not self.readout:
            return self.head(x), graph.ndata["labels"]
        sizes = graph.batch_num_nodes()
        return self.head(dgl.ops.segment_reduce(sizes, x, self.readout)), graph.ndata["labels"][
            sizes.cumsum(0) - 1
        ]


def as_dgl(data: dict[str, Tensor]) -> Any:
    nodes = len(data["initial"])
    graph = dgl.graph(tuple(data.pop("edge_index")), num_nodes=nodes)
    for name, value in data.items():
        if name.startswith("edge"):
            graph.edata[name] = value
        else:
            graph.ndata[name] = value.expand(nodes, -1).clone()
    return graph


def transformer(learner: Learner, steps: list[np.ndarray], built_in: bool = False) -> peers.Baseline:
    return peers.Baseline(learner, Transformer(learner, built_in), as_dgl, dgl.batch, steps)
