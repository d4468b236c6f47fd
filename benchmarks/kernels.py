"""Steps on a device's kernels, beside the same steps in plain torch and, if they are captured, eagerly."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks import generated
from benchmarks.measure import Comparison, Work, in_turns
from hype.kernels.route import plain_routes
from hype.training.learner import Learner
from hype.training.timing import peak_bytes

TURNS = 20
# dataset, backbone, encoding, bias, and further settings
CASES: dict[str, tuple[str, str, str, str, dict[str, Any]]] = {
    "molhiv-lap": ("molhiv", "gt", "lap", "none", {}),
    "molhiv-hype": ("molhiv", "gt", "1", "none", {}),
    "zinc-hdse": ("zinc", "gps", "none", "hdse", {}),
    "cluster-hype": ("cluster", "gt", "1", "none", {}),
    "cluster-spd": ("cluster", "gt-full", "none", "spd", {}),
    "zinc-grit": ("zinc", "grit", "none", "none", {}),
    "physics-gcn": ("physics", "gcn", "2", "none", {"layers": 32}),
}


def compare(device: torch.device) -> Iterator[Comparison]:
    for case, (name, backbone, encoding, bias, fixed) in CASES.items():
        learner = generated.learner(name, backbone, encoding, bias, device, **fixed)
        (ids,) = learner.epoch(0)
        unpadded = Learner(learner.spec, learner.feed)
        unpadded.replayer = None
        ours = partial(learner.step, lr=0.0)
        eager = partial(unpadded.step, lr=0.0)
        yield _compared(case, "plain-torch", eager, partial(_plain_step, unpadded), ids, device)
        if learner.replayer:
            ours(ids)  # the next one is captured
            row = _compared(f"{case}-captured", "eager", ours, eager, ids, device)
            if not learner.replayer.graphs:
                print(f"{case}: nothing was captured, so the next row times padded eager steps")
            yield row


def _compared(
    case: str, baseline: str, ours: Work, theirs: Work, ids: np.ndarray, device: torch.device
) -> Comparison:
    ratio, time = in_turns(ours, theirs, [ids] * (TURNS + 1), device)
    our_peak, their_peak = (peak_bytes(partial(step, ids), device) for step in (ours, theirs))
    return Comparison(case, baseline, ratio, their_peak / our_peak, time)


def _plain_step(learner: Learner, ids: np.ndarray) -> None:
    with plain_routes():
        learner.step(ids, 0.0)
