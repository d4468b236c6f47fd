"""What the baselines share: graphs one by one, torch's own layers with our weights, and a training step."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from platformdirs import user_cache_path
from torch import Tensor, nn

from hype.models.inputs import Features
from hype.training import losses
from hype.training.learner import TRAIN, Learner


def one_graph(learner: Learner, number: int) -> dict[str, Tensor]:
    batch = learner.feed.batch(np.array([number]), TRAIN)
    names = "node_codes", "node_values", "edge_codes", "edge_values", "labels", "initial", "structure"
    graph = {name: value for name in names if (value := getattr(batch, name)) is not None}
    if batch.distances:
        graph["distances"] = batch.distances.tuples[batch.distances.rows]
    graph["edge_index"] = torch.stack([batch.links.senders, batch.links.receivers])
    return {name: value.cpu() for name, value in graph.items()}


def linear(weight: Tensor, bias: Tensor | None = None) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], bias is not None)
    layer.load_state_dict({"weight": weight} | ({} if bias is None else {"bias": bias}))
    return layer


def copy(ours: Any) -> nn.Linear:
    return linear(ours.weight, ours.bias)


def feed_forward(ours: Any) -> nn.Module:
    return nn.Sequential(copy(ours.up), nn.ReLU(), nn.Dropout(ours.rate), copy(ours.down))


def head(ours: Any) -> nn.Module:
    return nn.Sequential(
        *(part for layer in ours.hidden for part in (copy(layer), nn.ReLU())), copy(ours.out)
    )


class Update(nn.Module):
    """What follows attention in the graph transformer."""

    def __init__(self, ours: Any, width: int) -> None:
        super().__init__()
        self.out = nn.Sequential(nn.Dropout(ours.rate), copy(ours.out))
        self.feed_forward = feed_forward(ours.feed_forward)
        self.first, self.second = nn.BatchNorm1d(width), nn.BatchNorm1d(width)

    def forward(self, x: Tensor, attended: Tensor) -> Tensor:
        x = self.first(x + self.out(attended))
        return self.second(x + self.feed_forward(x))


class Input(nn.Module):
    """An embedding a column, as OGB's encoders have, or a linear map."""

    def __init__(self, ours: Features) -> None:
        super().__init__()
        tables = (
            () if ours.table is None else ours.table.detach().cpu().tensor_split(ours.starts[1:].tolist())
        )
        self.tables = nn.ModuleList(
            nn.Embedding.from_pretrained(table.clone(), freeze=False) for table in tables
        )
        self.linear = copy(ours.linear) if ours.linear else None

    def forward(self, data: Any, kind: str) -> Tensor:
        if self.linear:
            return self.linear(data[f"{kind}_values"])
        first, *others = (table(data[f"{kind}_codes"][:, column]) for column, table in enumerate(self.tables))
        return sum(others, first)


class Baseline:
    """`collate` joins graphs into the library's batch, and `model` returns (output, labels) for it."""

    def __init__(
        self, learner: Learner, model: nn.Module, make: Callable[[dict[str, Tensor]], Any],
        collate: Callable[[list[Any]], Any], steps: list[np.ndarray],
    ) -> None:  # fmt: skip
        self.info, self.device, self.collate = learner.feed.info, learner.feed.device, collate
        self.model = model.to(self.device)
        self.training = learner.spec.training
        self.graphs = {
            number: make(one_graph(learner, number)) for number in np.unique(np.concatenate(steps)).tolist()
        }
        kind = torch.optim.AdamW if self.training.optimizer == "adamw" else torch.optim.Adam
        self.optimiser = kind(
            model.parameters(), self.training.lr, weight_decay=self.training.weight_decay, fused=True
        )
        with torch.no_grad():
            ours, theirs = (
                learner.model.eval()(learner.feed.batch(steps[0])),
                model.eval()(self.batch(steps[0]))[0],
            )
        torch.testing.assert_close(theirs, ours, rtol=1e-3, atol=1e-3 * float(ours.abs().max()))
        model.train()

    def compile(self, warm_up: list[np.ndarray]) -> None:
        """Layer by layer, so that one compilation serves them all. Sizes that vary in `warm_up` stay free."""
        torch.compiler.reset()
        # torch would run code that it cached for narrower vectors, and corrupt the heap.
        vectors = torch.backends.cpu.get_cpu_capability()
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(user_cache_path("hype") / f"inductor-{vectors}")
        for layer in self.model.get_submodule("layers").children():
            layer.compile(options={"fallback_random": True})  # its own dropout is slower than torch's
        for ids in warm_up:
            self.step(ids)

    def batch(self, ids: np.ndarray) -> Any:
        return self.collate([self.graphs[number] for number in ids.tolist()]).to(self.device)

    def step(self, ids: np.ndarray) -> None:
        self.optimiser.zero_grad()
        losses.loss(self.info, *self.model(self.batch(ids))).backward()
        if self.training.clip:
            nn.utils.clip_grad_norm_(self.model.parameters(), self.training.clip)
        self.optimiser.step()
