"""A model with its data and optimiser: one step, or one pass over a split."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hype.encodings.store import Encoded, read_encoded
from hype.graphs.graphset import GraphSet, Info
from hype.graphs.store import read_graphs
from hype.models.batch import pad
from hype.models.model import Model
from hype.spec.arms import Arm
from hype.spec.backbones import BACKBONES
from hype.spec.requests import check_pair_limit, requests
from hype.spec.run import RunSpec
from hype.training import losses
from hype.training.feed import Feed, layout_of
from hype.training.metrics import score
from hype.training.optimiser import Optimiser

TRAIN, VALID, TEST = range(3)
CALIBRATION_ROWS = 200_000


def make_feed(
    spec: RunSpec,
    arm: Arm,
    graphs: GraphSet,
    info: Info,
    encodings: dict[str, Encoded],
    device: torch.device,
    symmetric: bool = False,
) -> Feed:
    if BACKBONES[spec.backbone].all_pairs or spec.attention == "all":
        check_pair_limit(int(graphs.node_counts.max()))
    signed = {"initial": arm.initial == "lap", "structure": spec.structure in ("lap", "lappe")}
    return Feed(graphs, info, encodings, {role for role in signed if signed[role]}, device, symmetric)


def open_feed(spec: RunSpec, arm: Arm, data: Path, device: torch.device) -> Feed:
    """`data` holds the dataset as `graphs`, and each encoding under its request's name."""
    stored = read_graphs(data / "graphs")
    encodings = {role: read_encoded(data / request.name) for role, request in requests(spec, arm).items()}
    return make_feed(
        spec, arm, stored.graphs, stored.info, encodings, device, stored.facts.get("symmetric", False)
    )


def batches(ids: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (ids[start : start + size] for start in range(0, len(ids), size))


class Learner:
    def __init__(self, spec: RunSpec, arm: Arm, feed: Feed) -> None:
        self.spec, self.feed, self.layout = spec, feed, layout_of(feed.graphs, feed.info)
        torch.manual_seed(spec.seed)
        self.model = Model(spec, arm, self.layout)
        for name in self.model.standardised:
            self.model.get_buffer(name).copy_(self._moments(name))
        self.optimiser = Optimiser(self.model.to(feed.device), spec)
        self.autocast = (
            torch.autocast(feed.device.type, torch.bfloat16) if spec.precision == "bfloat16" else None
        )
        torch.manual_seed(2**32 + spec.seed)  # the same dropout and signs, however much the model drew

    def epoch(self, number: int) -> list[np.ndarray]:
        """The graphs of each step."""
        order = np.random.default_rng([self.spec.seed, number]).permutation(self.feed.members(TRAIN))
        return list(batches(order, self.spec.batch_size * self.spec.accumulate))

    def step(self, ids: np.ndarray, lr: float) -> Tensor:
        """Returns the loss, still on the device."""
        if not self.model.training:
            self.model.train()
        values = []
        for part in batches(ids, self.spec.batch_size):
            batch = self.feed.batch(part, TRAIN, training=True)
            batch = pad(batch, self.feed.info.task.level == "node") if self.spec.static_shapes else batch
            assert batch.labels is not None
            with self.autocast or nullcontext():
                output = self.model(batch)
            loss = losses.loss(self.feed.info, output, batch.labels)
            self.optimiser.add(loss)
            values.append(loss.detach())
        self.optimiser.step(lr)
        return torch.stack(values).mean()

    @torch.no_grad()
    def evaluate(self, split: int) -> tuple[float, float]:
        """The loss and the score. The score is NaN if the loss is not finite."""
        self.model.eval()
        info, ids, values, predictions = self.feed.info, self.feed.members(split), [], []
        for part in batches(ids, self.spec.batch_size):
            batch = self.feed.batch(part, split)
            assert batch.labels is not None
            output = self.model(batch)
            values.append(losses.loss(info, output, batch.labels) * len(part) / len(ids))
            predictions.append(losses.prediction(info, output))
        loss, predicted = float(torch.stack(values).sum()), torch.cat(predictions).cpu().numpy()
        predicted = predicted[self.feed.graphs.split == split] if info.single_graph else predicted
        return loss, score(info, predicted, self.labels(split)) if np.isfinite(loss) else np.nan

    def labels(self, split: int) -> np.ndarray:
        """What the metric compares with."""
        graphs = self.feed.graphs
        labels = graphs.labels if graphs.references is None else graphs.references
        assert labels is not None
        by_node = self.feed.info.task.level == "node" and not self.feed.info.single_graph
        return labels[
            np.repeat(graphs.split == split, graphs.node_counts) if by_node else graphs.split == split
        ]

    def _moments(self, name: str) -> Tensor:
        """Means and deviations of the training labels, or of the features of (some) training graphs."""
        graphs = self.feed.graphs
        if name == "labels":
            rows = self.labels(TRAIN)
        else:
            starts, ids = (
                graphs.node_offsets if name == "node_values" else graphs.edge_offsets,
                self.feed.members(TRAIN),
            )
            ids = ids[:: 1 + int(starts[-1]) // CALIBRATION_ROWS]
            rows = np.concatenate([getattr(graphs, name)[starts[i] : starts[i + 1]] for i in ids])
        mean, deviation = np.nanmean(rows, 0, float), np.nanstd(rows, 0, float)
        return torch.tensor(
            np.stack([np.nan_to_num(mean), np.where(deviation > 1e-6 * abs(mean), deviation, 1)])
        )
