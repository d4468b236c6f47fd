"""Time and disk for a plan on this machine, from a few timed steps of each kind of model."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
import torch
from tqdm import tqdm

from hype.encodings.store import Encoded, encode_in_memory
from hype.graphs.graphset import GraphSet
from hype.graphs.store import read_graphs
from hype.pipeline.direct import make
from hype.pipeline.jobs import PlannedRun, TrainJob
from hype.pipeline.plan import Plan
from hype.spec.requests import Request, requests
from hype.training.devices import prepare
from hype.training.learner import TRAIN, Learner, make_feed
from hype.training.timing import seconds

SAMPLE_BATCHES, START_SECONDS, RECORD_BYTES = 4, 3.0, 20_000
# Runs that differ only in these take the same time a step.
_NEUTRAL = {
    "seed",
    "encoding",
    "pe_dim",
    "pe_layers",
    "curvature",
    "learn_curvature",
    "fusion_gain",
    "readout",
    "lr",
}


@dataclass
class Cost:
    runs: int = 0
    seconds: float = 0.0
    bytes: float = 0.0
    unmeasured: int = 0  # runs whose data has not been downloaded


class Estimator:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.device = plan, prepare(plan.device)
        self.preparation = Cost()  # the stored datasets, and computing and storing their encodings
        self._encoded: dict[tuple[Path, Request, int], Encoded] = {}
        self._timed: dict[object, tuple[float, int]] = {}

    def costs(self) -> dict[str, Cost]:
        """By study, then for the data, then in all. A run that two studies share counts once in all."""
        by_study, overall = defaultdict[str, Cost](Cost), Cost()
        present = {
            name
            for name in tqdm(self.plan.converted, "converting", leave=False, disable=None)
            if self._convert(name)
        }
        jobs = [job for job in self.plan.jobs.values() if isinstance(job, TrainJob) and job.kind != "sizes"]
        for job in tqdm(jobs, "timing", leave=False, disable=None):
            for run in job.runs:
                measured = run.spec.dataset in present
                epoch, size = self._epoch(run) if measured else (0.0, 0)
                for cost in *(by_study[name] for name in job.studies), overall:
                    cost.runs, cost.unmeasured = cost.runs + 1, cost.unmeasured + (not measured)
                    cost.seconds += measured * (epoch * run.spec.epochs + START_SECONDS / len(job.runs))
                    cost.bytes += measured * (size + RECORD_BYTES + 200 * run.spec.epochs)
        overall.seconds, overall.bytes = (
            overall.seconds + self.preparation.seconds,
            overall.bytes + self.preparation.bytes,
        )
        return {**by_study, "data": self.preparation, "all": overall}

    def _convert(self, name: str) -> bool:
        job = self.plan.converted[name]
        if not job.target.exists():
            if not all(path.exists() for path in job.inputs):
                return False
            make(self.plan, job)
        self.preparation.bytes += sum(path.stat().st_size for path in job.target.parent.iterdir())
        return True

    def _epoch(self, run: PlannedRun) -> tuple[float, int]:
        """Seconds for an epoch with its validation, and bytes of weights."""
        spec, needs = run.spec, requests(run.spec, run.arm)
        key = spec.model_dump_json(exclude=_NEUTRAL), run.arm.encoder, run.arm.initial
        if key not in self._timed:
            stored = read_graphs(run.data / "graphs")
            size = spec.batch_size * spec.accumulate
            sample = _first(stored.graphs, SAMPLE_BATCHES * size, stored.info.task.level == "node")
            encodings = {
                role: self._encode(run.data, request, sample, len(stored.graphs))
                for role, request in needs.items()
            }
            feed = make_feed(
                spec, run.arm, sample, stored.info, encodings, self.device, stored.facts["symmetric"]
            )
            learner = Learner(spec, run.arm, feed)
            steps = list(islice(cycle(learner.epoch(0)), SAMPLE_BATCHES + 2))
            times = [seconds(partial(learner.step, ids, 0.0), self.device) / len(ids) for ids in steps]
            with torch.no_grad():
                forward = seconds(lambda: learner.model.eval()(feed.batch(steps[0])), self.device) / len(
                    steps[0]
                )
            train, valid = (
                (1, 1) if stored.info.single_graph else (stored.facts[name] for name in ("train", "valid"))
            )
            self._timed[key] = median(times[2:]) * train + forward * valid, learner.optimiser.flat.nbytes
        return self._timed[key]

    def _encode(self, data: Path, request: Request, sample: GraphSet, graphs: int) -> Encoded:
        if (data, request, len(sample)) not in self._encoded:
            counted, arrays = (
                any(key[:2] == (data, request) for key in self._encoded),
                dict[str, np.ndarray](),
            )
            if len(sample) > 1:
                encode_in_memory(sample.structure(0, 1), request)  # loads the code
            time = seconds(lambda: arrays.update(encode_in_memory(sample, request)), self.device)
            share = 0 if counted else graphs / len(sample)
            self.preparation.seconds += share * time
            self.preparation.bytes += share * sum(array.nbytes for array in arrays.values())
            self._encoded[data, request, len(sample)] = Encoded(arrays, [0.0] * request.k, [1.0] * request.k)
        return self._encoded[data, request, len(sample)]


def _first(graphs: GraphSet, count: int, node_labels: bool) -> GraphSet:
    """The first graphs, all for training."""
    if len(graphs) == 1:
        return graphs
    count = min(count, len(graphs))
    nodes, edges = graphs.node_offsets[count], graphs.edge_offsets[count]
    rows = {"node_codes": nodes, "node_values": nodes, "labels": nodes if node_labels else count}
    rows |= dict.fromkeys(("edges", "edge_codes", "edge_values"), edges)
    arrays = {name: array[: rows.get(name, count)] for name, array in graphs.arrays().items()}
    return GraphSet(**arrays | {"split": np.full(count, TRAIN, np.int8)})
