"""The choice between a fused kernel and its plain twin."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

_enabled = True


def fused(x: Tensor) -> bool:
    return _enabled and x.is_cpu and x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")


@contextmanager
def plain_routes() -> Iterator[None]:
    """Run on the CPU the code that a GPU runs."""
    global _enabled
    before, _enabled = _enabled, False
    try:
        yield
    finally:
        _enabled = before


def flat(x: Tensor | None, dtype: type = np.float32) -> np.ndarray:
    """The entries of a tensor for a kernel, without a copy if it is contiguous. None has no entries."""
    return np.empty(0, dtype) if x is None else x.numpy().ravel()


def draw_seed(rate: float) -> int:
    """For a dropout mask, from torch's generator."""
    return int(torch.randint(2**31, ())) if rate else 0
