"""Time and memory of a model."""

import csv
import time
from collections.abc import Callable
from itertools import accumulate
from statistics import median
from typing import Any

import torch

from hype.parts.run import RunSpec
from hype.records.record import HISTORY
from hype.training.checkpoint import Checkpoints
from hype.training.dataset import TEST
from hype.training.devices import synchronise
from hype.training.learner import Learner, batches
from hype.training.replay import eagerly
from hype.training.run import Workplace, fit, open_learner


def measure(spec: RunSpec, place: Workplace) -> dict[str, Any]:
    """Train like any run, and add the costs. The first epoch, which compiles and warms up, is left out."""
    folder = place.folder
    Checkpoints(folder).remove()  # epochs from before an interruption were timed in another process
    learner = open_learner(spec, place)
    result = fit(learner, place)
    epochs = [
        float(row["train_seconds"]) for row in csv.DictReader((folder / HISTORY).read_text().splitlines())
    ]
    result["measures"] |= {
        "epoch_seconds": median(epochs[1:] or epochs),
        "inference_seconds": median(seconds(lambda: _infer(learner), learner.feed.device) for _ in range(3)),
        "peak_bytes": peak_bytes(lambda: learner.step(learner.epoch(0)[0], 0.0), learner.feed.device),
    }
    return result


@torch.no_grad()
def _infer(learner: Learner) -> None:
    for ids in batches(learner.feed.members(TEST), learner.batch_size):
        learner.model(learner.feed.batch(ids))


def seconds(work: Callable[[], object], device: torch.device) -> float:
    synchronise(device)
    start = time.perf_counter()
    work()
    synchronise(device)
    return time.perf_counter() - start


def peak_bytes(work: Callable[[], object], device: torch.device) -> int:
    """The most memory in tensors at any moment of `work`, beyond what was held before."""
    if device.type == "cuda":
        before = torch.cuda.memory_allocated()
        torch.cuda.reset_peak_memory_stats()
        with eagerly():  # a replay allocates nothing
            work()
        return torch.cuda.max_memory_allocated() - before
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        work()
    events = [event for event in profile.kineto_results.events() if event.name() == "[memory]"]
    return max(
        accumulate(event.nbytes() for event in sorted(events, key=lambda event: event.start_ns())), default=0
    )
