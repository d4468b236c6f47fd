"""Training steps of SAT, GRIT, GIN, GatedGCN and GOAT, small and ten times as large.

A baseline is our model in plain torch, with PyG's layers along the edges, and our batching and optimiser.
"""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric import nn as pyg
from torch_geometric.utils import to_torch_csr_tensor

from benchmarks import data, peers
from benchmarks.measure import Comparison, in_turns
from benchmarks.steps import full_steps
from hype.datasets.catalogue import erdos_renyi
from hype.kernels.route import plain_routes
from hype.kernels.structure import Links
from hype.models.batch import Batch
from hype.models.goat import LocalGCN
from hype.models.inputs import EdgeStates
from hype.models.message_passing import GINE, GatedConvolution
from hype.models.pna import PNA
from hype.spec.settings import Settings
from hype.training.learner import Learner
from hype.training.optimiser import Optimiser
from hype.training.timing import peak_bytes

# The backbone, the dataset, and the smaller size: graphs in a batch, or nodes of one random graph.
CASES = [
    ("gin", "molhiv", 32),
    ("gin", "random", 2000),
    ("gatedgcn", "molhiv", 32),
    ("gatedgcn", "random", 2000),
    ("sat", "zinc", 4),
    ("grit", "zinc", 4),
    ("goat", "random", 2000),
]
TURNS = 20, 4  # at each size


def _index(links: Links) -> Tensor:
    return torch.stack([links.senders, links.receivers])


class Adjacency:
    """PyG's sparse matrix, kept for as long as the graph is the same."""

    def __init__(self, normalised: bool = False) -> None:
        self.normalised = normalised
        self.senders = self.matrix = torch.empty(0)

    def __call__(self, links: Links) -> Tensor:
        if not torch.equal(links.senders, self.senders):
            index, weights = _index(links), None
            if self.normalised:
                index, weights = pyg.conv.gcn_conv.gcn_norm(index, num_nodes=links.nodes)
            self.senders = links.senders
            self.matrix = to_torch_csr_tensor(index.flip(0), weights, links.nodes)
        return self.matrix


class Isomorphism(nn.Module):
    def __init__(self, ours: GINE) -> None:
        super().__init__()
        self.mlp = nn.Sequential(peers.copy(ours.hidden), nn.ReLU(), peers.copy(ours.out))
        self.gin, self.gine = pyg.GINConv(nn.Identity()), pyg.GINEConv(nn.Identity())
        self.adjacency = Adjacency()

    def forward(self, x: Tensor, edges: Tensor | None, links: Links, _: None) -> tuple[Tensor, Tensor | None]:
        total = self.gin(x, self.adjacency(links)) if edges is None else self.gine(x, _index(links), edges)
        return self.mlp(total), edges


class Gated(nn.Module):
    """PyG's own layer lacks the denominator and the edge states, so this one is made of its `scatter`."""

    def __init__(self, ours: GatedConvolution) -> None:
        super().__init__()
        self.maps = nn.ModuleList(map(peers.copy, (ours.own, ours.value, ours.receiver, ours.sender)))
        self.edge = peers.copy(ours.edge) if ours.edge else None
        self.sum = pyg.SumAggregation()

    def forward(self, x: Tensor, edges: Tensor | None, links: Links, _: None) -> tuple[Tensor, Tensor]:
        own, value, receiver, sender = (one(x) for one in self.maps)
        logits = receiver.index_select(0, links.receivers) + sender.index_select(0, links.senders)
        logits = logits + self.edge(edges) if self.edge else logits
        gates = logits.sigmoid()
        total = partial(self.sum, index=links.receivers, dim_size=links.nodes)
        return own + total(gates * value.index_select(0, links.senders)) / (total(gates) + 1e-6), logits


class Aggregation(nn.Module):
    def __init__(self, ours: PNA) -> None:
        super().__init__()
        width = ours.out.in_features
        edge_width = ours.edge.in_features if ours.edge else None
        choices = ["mean", "sum", "max"], ["identity"], torch.ones(3)
        self.conv = pyg.PNAConv(width, width, *choices, edge_width, ours.towers, divide_input=True)
        for mine, layers in (ours.message, self.conv.pre_nns), (ours.update, self.conv.post_nns):
            for weight, bias, layer in zip(mine.weight, mine.bias.chunk(ours.towers), layers, strict=True):
                layer[0].load_state_dict({"weight": weight.flatten(1), "bias": bias})
        self.conv.lin = peers.copy(ours.out)
        if ours.edge:
            self.conv.edge_encoder = peers.copy(ours.edge)

    def forward(self, x: Tensor, links: Links, edges: EdgeStates | None) -> Tensor:
        return self.conv(x, _index(links), edges and edges.by_edge()).relu()


class Convolutions(nn.Module):
    def __init__(self, ours: LocalGCN) -> None:
        super().__init__()
        self.ours = ours
        self.conv = pyg.SimpleConv()
        self.adjacency = Adjacency(normalised=True)

    def forward(self, batch: Batch) -> Tensor:
        ours, matrix = self.ours, self.adjacency(batch.links)
        x = (self.conv(ours.nodes(batch), matrix) + ours.offset).relu()
        return ours.out(self.conv(nn.functional.dropout(x, ours.rate, self.training), matrix))


STAND_INS: dict[type, Any] = {
    GINE: Isomorphism,
    GatedConvolution: Gated,
    PNA: Aggregation,
    LocalGCN: Convolutions,
}


def baseline(ours: Learner) -> Learner:
    """To be run under `plain_routes`."""
    theirs = Learner(ours.spec, ours.feed)
    theirs.model = deepcopy(ours.model)
    for parent in list(theirs.model.modules()):
        for name, layer in list(parent.named_children()):
            if type(layer) in STAND_INS:
                parent.add_module(name, STAND_INS[type(layer)](layer))
    theirs.optimiser = Optimiser(theirs.model, ours.spec.training)
    return theirs


def compare(settings: Settings) -> Iterator[Comparison]:
    for backbone, name, small in CASES:
        for size, turns in zip((small, 10 * small), TURNS, strict=True):
            one_graph = name == "random"
            dataset = erdos_renyi(size, degree=10) if one_graph else data.dataset(name, settings)
            fixed = {} if one_graph else {"batch_size": size}
            ours = data.learner(settings, dataset, backbone, "none", "none", torch.device("cpu"), **fixed)
            yield _compare(f"{backbone}-{name}-{size}", ours, full_steps(ours, turns))


def _compare(case: str, learner: Learner, steps: list[np.ndarray]) -> Comparison:
    other = baseline(learner)
    batch = learner.feed.batch(steps[0])
    with torch.no_grad():
        expected = learner.model.eval()(batch)
        found = plain_routes()(other.model.eval())(batch)
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-3 * float(expected.abs().max()))
    ours = partial(learner.step, lr=1e-4)
    theirs = plain_routes()(partial(other.step, lr=1e-4))
    device = learner.feed.device
    ratio, time = in_turns(ours, theirs, steps, device)
    our_peak, their_peak = (peak_bytes(partial(step, steps[0]), device) for step in (ours, theirs))
    return Comparison(case, "torch" if case.startswith("grit") else "pyg", ratio, their_peak / our_peak, time)
