"""A backbone, a positional encoding, a distance bias and a head, put together."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, nn

from hype.kernels.structure import Links
from hype.models.batch import Batch, Layout
from hype.models.head import Head
from hype.spec.arms import Arm
from hype.spec.backbones import BACKBONES, DISTANCE_BIAS
from hype.spec.base import load
from hype.spec.run import RunSpec

Fuse = Callable[[Tensor], Tensor]


class Bias(NamedTuple):
    """One layer's distance bias: `table[rows[pair]]` holds a value for each head."""

    table: Tensor | None = None
    rows: Tensor | None = None


class Positions(Protocol):
    def encode(self, initial: Tensor, links: Links) -> Any: ...

    def fuse(self, positions: Any, states: Tensor) -> Tensor: ...


class Model(nn.Module):
    """A backbone is called with the batch, a function that fuses in the positions, and each layer's bias."""

    def __init__(self, spec: RunSpec, arm: Arm, layout: Layout) -> None:
        super().__init__()
        self.layers = spec.layers
        # Built first, so that under one seed every arm starts from the same backbone and head.
        self.backbone, self.head = load(BACKBONES[spec.backbone].build)(spec, layout), Head(spec, layout)
        self.positions: Positions | None = load(arm.encoder)(spec, arm) if arm.encoder else None
        self.bias = load(DISTANCE_BIAS)(spec) if spec.bias != "none" else None
        columns = {"node_values": layout.node_values, "edge_values": layout.edge_values}
        columns["labels"] = layout.info.outputs if layout.info.task.kind == "regression" else 0
        self.standardised = [name for name, count in columns.items() if count and spec.standardise]
        for name in self.standardised:  # means and deviations, which training fills in
            self.register_buffer(name, torch.stack([torch.zeros(columns[name]), torch.ones(columns[name])]))

    def states(self, batch: Batch) -> Tensor:
        for name in self.standardised:
            if name != "labels":
                mean, deviation = self.get_buffer(name)
                batch = replace(batch, **{name: (getattr(batch, name) - mean) / deviation})
        fuse: Fuse = _unchanged
        if self.positions is not None:
            assert batch.initial is not None
            fuse = partial(self.positions.fuse, self.positions.encode(batch.initial, batch.links))
        biases = [Bias()] * self.layers
        if self.bias is not None and batch.distances is not None:
            biases = [Bias(table, batch.distances.rows) for table in self.bias.tables(batch.distances.tuples)]
        return self.backbone(batch, fuse, biases)

    def forward(self, batch: Batch) -> Tensor:
        output = self.head(self.states(batch), batch).float()
        if "labels" in self.standardised:
            mean, deviation = self.get_buffer("labels")
            return output * deviation + mean
        return output


def _unchanged(states: Tensor) -> Tensor:
    return states
