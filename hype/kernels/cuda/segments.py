"""Sums by index as sparse products.

Torch's deterministic `index_add` sorts on every call, and then walks the repeats of an index one by one. Here
an index is sorted once, and its repeats are summed in short pieces side by side, then those sums likewise.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.utils.weak import WeakTensorKeyDictionary

from hype.kernels.cuda.language import has_triton
from hype.kernels.cuda.pull import block_size, pull
from hype.kernels.cuda.trial import on_trial
from hype.kernels.structure import bounds

PIECE = 256  # the most rows that are summed in series


class Segments(NamedTuple):
    """A sparse matrix of ones, whose row i has the columns `members[starts[i]:starts[i + 1]]`."""

    members: Tensor
    starts: Tensor

    def times(self, x: Tensor) -> Tensor:
        if not len(self.members):
            return x.new_zeros(len(self.starts) - 1, x.shape[1])
        block = block_size(len(self.members), len(self.starts) - 1)
        result = _pulled(x, *self, block) if has_triton() else NotImplemented
        return bagged(x, *self) if result is NotImplemented else result


def bagged(x: Tensor, members: Tensor, starts: Tensor, **_: int) -> Tensor:
    """`Segments.times` in plain torch."""
    return F.embedding_bag(members, x.detach().contiguous(), starts, mode="sum", include_last_offset=True)


@on_trial(bagged)
def _pulled(x: Tensor, members: Tensor, starts: Tensor, block: int) -> Tensor:
    return pull(x, members, starts, block)


_known = WeakTensorKeyDictionary()


def summed(x: Tensor, index: Tensor, size: int) -> Tensor:
    """Row r of `x` is added to row `index[r]`; if `index` has columns, to each of those rows."""
    key = size, None if index.is_inference() else index._version
    known = _known.setdefault(index, {})  # nothing leaves before the index does: a CUDA graph may read it
    if key not in known:
        known[key] = _factors(index, size)
    for factor in known[key]:
        x = factor.times(x)
    return x


def _factors(index: Tensor, size: int) -> list[Segments]:
    """Matrices with short rows, whose product is the sum by `index`."""
    ordered, places = index.flatten().sort(stable=True)
    members = places if index.dim() == 1 else places // index.shape[1:].numel()
    starts = bounds(ordered, size)
    longest = len(members)
    factors = []
    while longest > PIECE:
        cuts = torch.arange(0, len(members), PIECE, device=index.device)
        factors.append(Segments(members, torch.cat([starts, cuts]).sort().values))
        members = torch.arange(size + len(cuts), device=index.device)
        cuts_before = (starts + (PIECE - 1)) // PIECE
        starts = torch.arange(size + 1, device=index.device) + cuts_before
        longest = longest // PIECE + 2
    return [*factors, Segments(members, starts)]
