"""Ten seeds of molhiv's model side by side, against the same model in PyG, one seed after another."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.nn import MessagePassing, global_max_pool
from torch_geometric.utils import softmax

from benchmarks import generated, peers
from benchmarks.measure import Comparison, in_turns
from benchmarks.with_pyg import as_data
from hype.pipeline.turns import Turns, side_by_side
from hype.training.learner import Learner
from hype.training.timing import peak_bytes

SEEDS = 10
BATCHES = 64  # in an epoch
EPOCHS = 5  # that are timed, after one that compiles and captures


class GatedLayer(MessagePassing):
    """`TransformerConv` adds edge features to the keys, where molhiv's model multiplies by them."""

    def __init__(self, ours: Any, width: int, heads: int) -> None:
        super().__init__(aggr="sum")
        self.heads = heads
        self.qkv, self.gate = peers.copy(ours.qkv), peers.copy(ours.gate)
        self.out = nn.Sequential(nn.Dropout(ours.nodes.rate), peers.copy(ours.nodes.out))
        self.feed_forward = peers.feed_forward(ours.nodes.feed_forward)
        self.first, self.second = nn.BatchNorm1d(width), nn.BatchNorm1d(width)

    def forward(self, x: Tensor, edge_index: Tensor, edges: Tensor) -> Tensor:
        q, k, v = self.qkv(x).chunk(3, 1)
        x = self.first(x + self.out(self.propagate(edge_index, q=q, k=k, v=v, gates=self.gate(edges))))
        return self.second(x + self.feed_forward(x))

    def message(
        self, q_i: Tensor, k_j: Tensor, v_j: Tensor, gates: Tensor, index: Tensor, size_i: int
    ) -> Tensor:
        products = (q_i * k_j * gates).unflatten(1, (self.heads, -1))
        weights = softmax(products.sum(2) / products.shape[2] ** 0.5, index, num_nodes=size_i)
        return (weights[..., None] * v_j.view_as(products)).flatten(1)


class GatedTransformer(nn.Module):
    def __init__(self, model: Any, width: int) -> None:
        super().__init__()
        ours = model.backbone
        self.nodes, self.edges = peers.Input(ours.nodes.features), peers.Input(ours.edges.features)
        self.positions = peers.copy(model.positions.linear)
        self.layers = nn.ModuleList(GatedLayer(layer, width, ours.heads) for layer in ours.layers)
        self.head = peers.head(model.head)

    def forward(self, data: Any) -> tuple[Tensor, Tensor]:
        signs = torch.randint_like(data.initial[0], 2) * 2 - 1 if self.training else 1
        x = self.nodes(data, "node") + self.positions(data.initial * signs)
        edges = self.edges(data, "edge")
        for layer in self.layers:
            x = layer(x, data.edge_index, edges)
        return self.head(global_max_pool(x, data.batch, data.num_graphs)), data.labels


def transformer(learner: Learner, steps: list[np.ndarray]) -> peers.Baseline:
    model = GatedTransformer(learner.model, learner.spec.method.network.width)
    return peers.Baseline(learner, model, as_data, Batch.from_data_list, steps)


def train_epoch(learners: list[Learner], number: int) -> None:
    turns = Turns()

    def work(learner: Learner) -> None:
        with turns:
            for ids in learner.epoch(number):
                learner.step(ids, learner.spec.training.lr)
                turns.pass_on()

    side_by_side(work, learners, len(learners), learners[0].feed.device.type)


def compare(device: torch.device, **fixed: Any) -> Comparison:
    """Of one epoch's training. PyG's seeds all cost the same, so one is timed and counts for each."""
    first = generated.learner("molhiv", "gt", "lap", "none", device, BATCHES, **fixed)
    learners = [first, *(Learner(first.spec.with_seed(seed), first.feed) for seed in range(1, SEEDS))]
    baseline = transformer(first, first.epoch(0))

    def their_step(ids: np.ndarray) -> None:
        deterministic = torch.are_deterministic_algorithms_enabled()
        torch.use_deterministic_algorithms(False)  # as its users leave it, which is faster
        baseline.step(ids)
        torch.use_deterministic_algorithms(deterministic)

    def their_epoch(number: int) -> None:
        for ids in first.epoch(number):
            their_step(ids)

    ratio, time = in_turns(partial(train_epoch, learners), their_epoch, range(EPOCHS + 1), device)
    ids = first.epoch(0)[0]
    ours, theirs = (
        peak_bytes(partial(step, ids), device) for step in (partial(first.step, lr=0.0), their_step)
    )
    return Comparison("molhiv-sweep", "pyg-in-series", SEEDS * ratio, theirs / (SEEDS * ours), time)
