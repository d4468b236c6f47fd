"""A model with its data and optimiser: one step, or one pass over a split."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hype.graphs.arrays import read_arrays
from hype.graphs.graphset import GraphSet, Info
from hype.models.batch import Batch, pad
from hype.models.model import Model
from hype.parts.needs import check_pair_limit
from hype.parts.run import RunSpec
from hype.training import losses, replay
from hype.training.dataset import TRAIN, labels_of, open_split
from hype.training.feed import Arrays, Calibration, Feed, layout_of
from hype.training.generator import RunGenerator
from hype.training.memory import check_training
from hype.training.metrics import score
from hype.training.optimiser import Optimiser

CALIBRATION_ROWS = 200_000


def make_feed(
    spec: RunSpec,
    graphs: GraphSet,
    info: Info,
    encodings: dict[str, Arrays],
    device: torch.device,
    symmetric: bool = False,
    calibration: Calibration | None = None,
) -> Feed:
    if spec.method.network.all_pairs:
        check_pair_limit(int(graphs.node_counts.max()))
    return Feed(graphs, info, spec.needs(), encodings, device, symmetric, calibration)


def open_feed(
    spec: RunSpec, graphs: Path, encodings: Mapping[str, Path], device: torch.device, blind: bool = False
) -> Feed:
    """From the stores of the dataset and of each of the run's needs, under the run's split."""
    stored = open_split(graphs, spec.split, blind)
    arrays = {role: read_arrays(folder)[0] for role, folder in encodings.items()}
    return make_feed(spec, stored.graphs, stored.info, arrays, device, stored.facts.get("symmetric", False))


def batches(ids: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (ids[start : start + size] for start in range(0, len(ids), size))


class Learner:
    def __init__(self, spec: RunSpec, feed: Feed) -> None:
        check_training(spec, feed.graphs, feed.device)
        self.spec = spec
        self.feed = feed
        self.layout = layout_of(feed.graphs, feed.info)
        self.batch_size = spec.training.batch_size
        with RunGenerator(spec.seed, feed.device).in_use():
            self.model = Model(spec.method, self.layout)
        for name in self.model.standardised:
            self.model.get_buffer(name).copy_(self._moments(name))
        self.optimiser = Optimiser(self.model.to(feed.device), spec.training)
        self.autocast: AbstractContextManager[object] = nullcontext()
        if spec.training.precision == "bfloat16":  # inside a caller's autocast, cached weights outlive a step
            self.autocast = torch.autocast(feed.device.type, torch.bfloat16, cache_enabled=False)
        # A second generator gives every arm the same dropout and signs, however much its model drew.
        self.random = RunGenerator(2**32 + spec.seed, feed.device)
        single = feed.info.single_graph
        captures = feed.device.type in replay.DEVICES and spec.method.can_be_captured(single)
        self.replayer = replay.Replayer(self.model, self.optimiser, self.random, single) if captures else None

    def epoch(self, number: int) -> list[np.ndarray]:
        """The graphs of each step."""
        order = np.random.default_rng([self.spec.seed, number]).permutation(self.feed.members(TRAIN))
        return list(batches(order, self.batch_size * self.spec.training.accumulate))

    def step(self, ids: np.ndarray, lr: float) -> Tensor:
        """Returns the loss, still on the device."""
        if not self.model.training:
            self.model.train()
        self.optimiser.begin(lr)
        cut = (self.feed.batch(part, TRAIN, training=True) for part in batches(ids, self.batch_size))
        return self._run(
            self._descend, (self._padded(batch, self.spec.method.network.padded) for batch in cut)
        )

    def _run(self, work: Callable[[Iterable[Batch]], Tensor], given: Iterable[Batch]) -> Tensor:
        with self.random.in_use():
            if not self.replayer:
                return work(given)
            made = list(given)  # which draws their signs
        return self.replayer(work, made)

    def _padded(self, batch: Batch, asked: bool = False) -> Batch:
        """A norm treats a lone row apart, which it cannot do among padding."""
        links = batch.links
        needed = self.replayer and not self.replayer.constant and min(links.nodes, len(links.senders)) > 1
        if not (asked or needed):
            return batch
        by_pairs = self.layout.dense or self.spec.method.network.all_pairs
        return pad(batch, self.feed.info.task.level == "node", by_pairs)

    def _descend(self, batches: Iterable[Batch]) -> Tensor:
        values = list(map(self._add_gradient, batches))
        self.optimiser.step()
        return torch.stack(values).mean()

    def _add_gradient(self, batch: Batch) -> Tensor:
        assert batch.labels is not None
        with self.autocast:
            output = self.model(batch)
        loss = losses.loss(self.feed.info, output, self.model.as_learned(batch.labels))
        self.optimiser.add(loss)
        return loss.detach()

    def evaluate(self, split: int, meanwhile: Callable[[], None] = lambda: None) -> tuple[float, float]:
        """The loss and the score. The score is NaN if the loss is not finite."""
        loss, predicted = self.predict(split, meanwhile)
        return loss, score(self.feed.info, predicted, self.labels(split)) if np.isfinite(loss) else np.nan

    @torch.no_grad()
    def predict(self, split: int, meanwhile: Callable[[], None] = lambda: None) -> tuple[float, np.ndarray]:
        """The loss, and a prediction for each row of labels. `meanwhile` runs while a GPU has work."""
        self.model.eval()
        info = self.feed.info
        ids = self.feed.members(split)
        values: list[Tensor] = []
        predictions = []
        for part in batches(ids, self.batch_size):
            if values:
                meanwhile()
            batch = self.feed.batch(part, split)
            assert batch.labels is not None
            output = self._run(self._output, [self._padded(batch)])[: len(batch.labels)]
            values.append(
                losses.loss(info, output, self.model.as_learned(batch.labels)) * len(part) / len(ids)
            )
            predictions.append(losses.prediction(info, self.model.as_labelled(output)))
        loss, joined = torch.stack(values).sum(), torch.cat(predictions)
        meanwhile()
        predicted = joined.cpu().numpy()
        return float(loss), predicted[self.feed.graphs.split == split] if info.single_graph else predicted

    def _output(self, batches: Iterable[Batch]) -> Tensor:
        return self.model(*batches)

    def labels(self, split: int) -> np.ndarray:
        return labels_of(self.feed.graphs, self.feed.info, split)

    def _moments(self, name: str) -> Tensor:
        """Means and deviations of the training labels, or of the features of (some) training graphs."""
        graphs = self.feed.graphs
        if name == "labels":
            rows = self.labels(TRAIN)
        else:
            starts = graphs.node_offsets if name == "node_values" else graphs.edge_offsets
            ids = self.feed.members(TRAIN)[:: 1 + int(starts[-1]) // CALIBRATION_ROWS]
            rows = np.concatenate([getattr(graphs, name)[starts[i] : starts[i + 1]] for i in ids])
        rows = rows.astype(float)  # squares of float32 overflow from 1e19, and vanish below 1e-19
        mean = np.nan_to_num(np.nanmean(rows, 0))
        deviation = np.nanstd(rows, 0)
        unit = np.where(mean == 0, 1, abs(mean))  # of a constant column
        return torch.tensor(np.stack([mean, np.where(deviation > 1e-6 * abs(mean), deviation, unit)]))
