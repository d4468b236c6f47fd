"""Time and disk for a plan on this machine, from a few timed steps of each kind of model."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import torch
from tqdm import tqdm

from hype.encodings.store import encode_in_memory
from hype.graphs.graphset import GraphSet
from hype.graphs.store import Stored, read_graphs
from hype.models.tabular import table_of
from hype.parts.needs import Request
from hype.parts.run import RunSpec
from hype.parts.trees import Trees
from hype.pipeline.jobs import DownloadJob, PlannedRun, TrainJob
from hype.pipeline.plan import Plan
from hype.pipeline.stages import Stages
from hype.training.boosting import Booster
from hype.training.dataset import TRAIN, by_row, labels_of
from hype.training.devices import prepare
from hype.training.feed import Arrays
from hype.training.learner import Learner, make_feed
from hype.training.loop import Supervision
from hype.training.memory import check_training
from hype.training.timing import seconds

SAMPLE_BATCHES = 4
SAMPLE_GRAPHS = 256  # for trees
SAMPLE_ROUNDS = (2, 10)
ROWS_POWER = 0.75  # a round takes time for each leaf as well as for each row
START_SECONDS = 3.0
RECORD_BYTES = 20_000
ROW_BYTES = 20  # of an id and a split, or of a label and its prediction
# Runs that differ only in these take the same time a step.
_NEUTRAL = {
    "seed",
    "split",
    "encoding",
    "pe_dim",
    "pe_layers",
    "curvature",
    "learn_curvature",
    "fusion_gain",
    "unit_positions",
    "readout",
    "lr",
    "weight_decay",
    "shrinkage",
}


@dataclass
class Cost:
    runs: int = 0
    seconds: float = 0.0
    bytes: float = 0.0
    unmeasured: int = 0  # runs whose data has not been downloaded

    def add(self, other: "Cost") -> None:
        self.runs += other.runs
        self.seconds += other.seconds
        self.bytes += other.bytes
        self.unmeasured += other.unmeasured


class Estimator:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.device = prepare(plan.device)
        self.preparation = Cost()  # the stored datasets, and computing and storing their encodings
        self._encoded: dict[tuple[Path, Request, int], Arrays] = {}
        self._timed: dict[object, Cost] = {}

    def costs(self) -> dict[str, Cost]:
        """By study, then for the data, then in all. A run that two studies share counts once in all."""
        by_study = defaultdict[str, Cost](Cost)
        overall = Cost()
        names = tqdm(self.plan.converted, "converting", leave=False, disable=None)
        present = set(filter(self._convert, names))
        jobs = [job for job in self.plan.jobs.values() if isinstance(job, TrainJob)]
        jobs = [job for job in jobs if job.kind not in ("sizes", "analyses")]
        for job in tqdm(jobs, "timing", leave=False, disable=None):
            for run in job.runs:
                cost = (
                    self._cost(run, len(job.runs))
                    if run.settings["dataset"] in present
                    else Cost(1, unmeasured=1)
                )
                for total in *(by_study[name] for name in job.studies), overall:
                    total.add(cost)
        overall.add(self.preparation)
        return {**by_study, "data": self.preparation, "all": overall}

    def _cost(self, run: PlannedRun, runs_in_job: int) -> Cost:
        spec = self.plan.settings.catalogue.spec(run.settings)
        encoding = spec.method.encoding
        costly = tuple(item for item in run.settings.items() if item[0] not in _NEUTRAL)
        key = costly, encoding.builds, encoding.initial
        if key not in self._timed:
            stored = read_graphs(run.graphs)
            measure = self._of_trees if isinstance(spec.method.backbone, Trees) else self._of_network
            self._timed[key] = measure(spec, run.graphs, stored)
            self._timed[key].bytes += RECORD_BYTES + _predictions_bytes(stored)
        cost = self._timed[key]
        return replace(cost, seconds=cost.seconds + START_SECONDS / runs_in_job)

    def _convert(self, name: str) -> bool:
        job = self.plan.converted[name]
        downloads = map(self.plan.jobs.get, job.inputs)
        if not job.target.exists() and any(
            isinstance(one, DownloadJob) and not one.file.exists() for one in downloads
        ):
            return False
        Stages(self.plan.results, self.plan.jobs).run(job)
        self.preparation.bytes += sum(path.stat().st_size for path in job.folder.iterdir())
        return True

    def _of_network(self, spec: RunSpec, store: Path, stored: Stored) -> Cost:
        check_training(spec, stored.graphs, self.device)
        size = spec.training.batch_size * spec.training.accumulate
        sample, encodings = self._sample(spec, store, stored, SAMPLE_BATCHES * size)
        feed = make_feed(spec, sample, stored.info, encodings, self.device, stored.facts["symmetric"])
        learner = Learner(spec, feed)
        steps = list(islice(cycle(learner.epoch(0)), SAMPLE_BATCHES + 2))
        times = [seconds(partial(learner.step, ids, 0.0), self.device) / len(ids) for ids in steps]
        with torch.no_grad():
            forward = seconds(lambda: learner.model.eval()(feed.batch(steps[0])), self.device) / len(steps[0])
        train, valid = (1 if stored.info.single_graph else stored.facts[name] for name in ("train", "valid"))
        epoch = median(times[2:]) * train + forward * valid
        epochs = spec.training.epochs
        return Cost(1, epoch * epochs, learner.optimiser.flat.nbytes + 200 * epochs)

    def _of_trees(self, spec: RunSpec, store: Path, stored: Stored) -> Cost:
        """From a few rounds on a sample."""
        trees = spec.method.backbone
        assert isinstance(trees, Trees)
        info = stored.info
        sample, encodings = self._sample(spec, store, stored, SAMPLE_GRAPHS)
        table = table_of(sample, info, encodings["descriptors"])[by_row(sample, info, sample.split) == TRAIN]
        labels = labels_of(sample, info, TRAIN)
        times = []
        for rounds in 1, *SAMPLE_ROUNDS:  # the first loads the code
            booster = Booster(info, trees.model_copy(update={"rounds": rounds}), spec.seed, Supervision())
            start = perf_counter()
            forest = booster.grow(table, labels)
            times.append(perf_counter() - start)
        few, more = SAMPLE_ROUNDS
        a_round = max(times[2] - times[1], times[2] / more) / (more - few)
        growth = (len(labels_of(stored.graphs, info, TRAIN)) / len(labels)) ** ROWS_POWER
        size = sum(array.nbytes for array in vars(forest).values()) * trees.rounds / more
        return Cost(1, (times[1] + a_round * trees.rounds) * growth, size)

    def _sample(
        self, spec: RunSpec, store: Path, stored: Stored, count: int
    ) -> tuple[GraphSet, dict[str, Arrays]]:
        sample = _first(stored.graphs, count, stored.info.task.level == "node")
        return sample, {
            role: self._encode(store, need.request, sample, len(stored.graphs))
            for role, need in spec.needs().items()
        }

    def _encode(self, store: Path, request: Request, sample: GraphSet, graphs: int) -> Arrays:
        if (store, request, len(sample)) not in self._encoded:
            counted = any(key[:2] == (store, request) for key in self._encoded)
            arrays: Arrays = {}
            if len(sample) > 1:
                encode_in_memory(sample.part(0, 1), request)  # loads the code
            time = seconds(lambda: arrays.update(encode_in_memory(sample, request)), self.device)
            share = 0 if counted else graphs / len(sample)
            self.preparation.seconds += share * time
            self.preparation.bytes += share * sum(array.nbytes for array in arrays.values())
            self._encoded[store, request, len(sample)] = arrays
        return self._encoded[store, request, len(sample)]


def _predictions_bytes(stored: Stored) -> int:
    graphs = stored.graphs
    assert graphs.labels is not None
    held_out = np.sum(by_row(graphs, stored.info, graphs.split) > TRAIN)
    return ROW_BYTES * int(len(graphs.labels) + held_out * graphs.labels.shape[1])


def _first(graphs: GraphSet, count: int, node_labels: bool) -> GraphSet:
    """The first graphs, all for training."""
    if len(graphs) == 1:
        return graphs
    assert graphs.labels is not None
    count = min(count, len(graphs))
    labels = graphs.labels[: graphs.node_offsets[count] if node_labels else count]
    return replace(graphs.part(0, count), labels=labels, split=np.full(count, TRAIN, np.int8))
