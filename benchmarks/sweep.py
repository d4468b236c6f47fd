"""Ten seeds of molhiv's model side by side, against the same model in PyG, one seed after another."""

from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks import generated
from benchmarks.measure import Comparison, in_turns
from benchmarks.with_pyg import transformer
from hype.pipeline.turns import Turns, side_by_side
from hype.training.learner import Learner
from hype.training.timing import peak_bytes

SEEDS = 10
BATCHES = 64  # in an epoch
EPOCHS = 5  # that are timed, after one that compiles and captures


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
