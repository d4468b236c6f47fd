"""How time and memory grow with ten times the graphs, and with ten times the nodes."""

from collections.abc import Iterator
from functools import partial

import torch

from benchmarks import data
from benchmarks.measure import in_turns
from hype.datasets.catalogue import erdos_renyi
from hype.spec.settings import Settings
from hype.training.learner import Learner
from hype.training.timing import peak_bytes


def growth(settings: Settings, device: torch.device) -> Iterator[tuple[str, float, float]]:
    """What grew, and the factors of time and of peak memory."""
    blocks = data.dataset("cluster-gen", settings)
    pairs = {
        "an epoch, 140 to 1,400 graphs": [
            blocks.model_copy(update={"options": {"graphs": n}}) for n in (140, 1400)
        ],
        "a step along edges, 5,000 to 50,000 nodes": [erdos_renyi(n, degree=10) for n in (5000, 50_000)],
    }
    for what, datasets in pairs.items():
        small, large = (
            partial(_epoch, data.learner(settings, d, "gt", "1", "none", device, layers=2)) for d in datasets
        )
        time, _ = in_turns(small, large, range(6), device)
        yield what, time, peak_bytes(partial(large, 0), device) / peak_bytes(partial(small, 0), device)


def _epoch(learner: Learner, number: int) -> None:
    for ids in learner.epoch(number):
        learner.step(ids, 1e-4)
