"""Training steps: batching, forward, backward and the optimiser."""

import math
import re
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import data
from benchmarks.measure import Comparison, in_turns
from hype.kernels.cpu.threads import threads
from hype.kernels.linear import linear
from hype.kernels.route import plain_routes
from hype.spec.base import load
from hype.spec.settings import Settings
from hype.training.learner import Learner
from hype.training.timing import peak_bytes


class Peer(NamedTuple):
    suffix: str  # of the case's name
    name: str
    builder: str
    options: dict[str, bool] = {}


class Case(NamedTuple):
    dataset: str
    backbone: str
    encoding: str
    bias: str
    turns: int
    peers: list[Peer]


COMPILED = "-compiled"
ONE_THREAD = "one-thread"
PEAK_SHAPE = 1536, 64, 192  # rows, inputs and outputs of a product that stays in the cache
_TRANSFORMERS = [
    Peer("", "dgl-udf", "with_dgl:transformer"),
    Peer("-best", "dgl-builtin", "with_dgl:transformer", {"built_in": True}),
    Peer("", "pyg", "with_pyg:transformer"),
    Peer(COMPILED, "pyg-compiled", "with_pyg:transformer"),
]
_GCNS = [
    Peer("", "pyg-edge-index", "with_pyg:deep_gcn"),
    Peer("-best", "pyg-sparse", "with_pyg:deep_gcn", {"sparse": True}),
    Peer(COMPILED, "pyg-compiled", "with_pyg:deep_gcn"),
]
_GPS = [Peer("", "pyg-padded", "with_pyg:gps"), Peer(COMPILED, "pyg-compiled", "with_pyg:gps")]
CASES = {
    "pattern-step": Case("pattern-gen", "gt", "lap", "none", 5, _TRANSFORMERS),
    "molhiv-step": Case("molhiv", "gt", "lap", "none", 30, _TRANSFORMERS),
    "superpixel-step": Case("superpixels", "gt", "lap", "none", 5, _TRANSFORMERS),
    "deep-gcn-step": Case("photo", "gcn", "none", "none", 5, _GCNS),
    "hdse-step": Case("zinc", "gps", "none", "hdse", 30, _GPS),
}


def build(case: str, settings: Settings, device: torch.device, encoding: str | None = None) -> Learner:
    name, backbone, usual, bias, _, _ = CASES[case]
    fixed = {"layers": 32} if backbone == "gcn" else {}
    return data.learner(
        settings, data.dataset(name, settings), backbone, encoding or usual, bias, device, **fixed
    )


def full_steps(learner: Learner, count: int) -> list[np.ndarray]:
    steps = learner.epoch(0)
    return list(islice(cycle(steps[:-1] or steps), count + 1))


def compare(case: str, settings: Settings, device: torch.device, peers: str = "") -> Iterator[Comparison]:
    """With the peers whose names match that pattern."""
    for suffix, name, builder, options in CASES[case].peers:
        if not re.search(peers, name):
            continue
        if "dgl" in builder and (device.type != "cpu" or not find_spec("dgl")):
            print(f"{case}: {name} is left out, as DGL is not available for this Python and device")
            continue
        learner = build(case, settings, device)
        steps, ours = (
            full_steps(learner, CASES[case].turns),
            partial(learner.step, lr=learner.spec.training.lr),
        )
        baseline = load(f"benchmarks.{builder}")(learner, steps, **options)
        if suffix == COMPILED:
            baseline.compile(steps[:3])
        ratio, time = in_turns(ours, baseline.step, steps, device)
        our_peak, their_peak = (peak_bytes(partial(step, steps[0]), device) for step in (ours, baseline.step))
        yield Comparison(case + suffix, name, ratio, their_peak / our_peak, time)
    if device.type == "cpu" and re.search(peers, ONE_THREAD):
        yield two_threads(case, build(case, settings, device))


def two_threads(case: str, learner: Learner) -> Comparison:
    step = partial(learner.step, lr=learner.spec.training.lr)
    steps = full_steps(learner, 3 * CASES[case].turns)

    def alone(ids: np.ndarray) -> None:
        with threads(1):
            step(ids)

    with threads(2):
        ratio, time = in_turns(step, alone, steps, learner.feed.device)
        two, one = (peak_bytes(partial(work, steps[0]), learner.feed.device) for work in (step, alone))
    return Comparison(f"{case}-threads", ONE_THREAD, ratio, one / two, time)


def product_share(case: str, settings: Settings) -> float:
    """The share of our step that its affine maps would take at the speed of the core's best products."""
    learner = build(case, settings, torch.device("cpu"))
    steps = full_steps(learner, CASES[case].turns)
    with plain_routes(), FlopCounterMode(display=False) as counter:
        learner.step(steps[0], 0.0)
    counts = counter.get_flop_counts()["Global"]
    work = counts.get(torch.ops.aten.mm, 0) + counts.get(torch.ops.aten.addmm, 0)
    x, weight = torch.ones(PEAK_SHAPE[:2]), torch.ones(PEAK_SHAPE[:0:-1])
    repeats = work // (2 * math.prod(PEAK_SHAPE))

    def products(ids: np.ndarray) -> None:
        for _ in range(repeats):
            linear(x, weight)

    return in_turns(partial(learner.step, lr=0.0), products, [steps[0]] * len(steps), learner.feed.device)[0]


def hype_overhead(case: str, settings: Settings, device: torch.device) -> float:
    """What category 1 adds to a step with `lap`."""
    plain, hyperbolic = (build(case, settings, device, encoding) for encoding in ("lap", "1"))
    steps = full_steps(plain, 6 * CASES[case].turns)
    return in_turns(partial(plain.step, lr=1e-4), partial(hyperbolic.step, lr=1e-4), steps, device)[0] - 1
