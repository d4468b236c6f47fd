"""Timing in turns, so that a busy moment on the machine hits both sides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

import torch

from hype.training.timing import seconds

Work = Callable[[Any], object]


@dataclass(frozen=True)
class Comparison:
    case: str
    baseline: str
    ratio: float  # the baseline's time ÷ ours, the median over the turns
    memory_ratio: float  # the baseline's peak ÷ ours
    seconds: float  # ours


def in_turns(ours: Work, theirs: Work, inputs: Sequence[Any], device: torch.device) -> tuple[float, float]:
    """The median ratio of their time to ours, and our median time. The first input only warms up."""
    times = [[seconds(partial(work, given), device) for work in (ours, theirs)] for given in inputs][1:]
    return median(their / our for our, their in times), median(our for our, _ in times)
