"""The two ways in which a batch's nodes are joined: by its edges, and as all pairs within each graph."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor

Kept = TypeVar("Kept")


def starts(counts: Tensor) -> Tensor:
    """Where each run of rows starts, and where the last one ends."""
    return torch.cat([counts.new_zeros(1), counts.cumsum(0)])


def owners(counts: Tensor, total: int) -> Tensor:
    """The run that each row belongs to. Giving the total spares a GPU the wait for it."""
    return torch.repeat_interleave(counts, output_size=total)


def bounds(ordered: Tensor, size: int) -> Tensor:
    """Where each number under `size` starts in a sorted index, and where the last one ends."""
    return torch.searchsorted(ordered, torch.arange(size + 1, device=ordered.device))


def tally(index: Tensor, size: int) -> Tensor:
    """`bincount` that neither waits for a GPU nor makes it walk the repeats of an index."""
    if not index.is_cpu:
        return bounds(index.sort().values, size).diff()
    return index.new_zeros(size).scatter_add_(0, index, torch.ones_like(index))


class cached(Generic[Kept]):
    """`cached_property` without the lock that it has in Python 3.11, which `torch.compile` cannot trace."""

    def __init__(self, compute: Callable[[Any], Kept]) -> None:
        self.compute = compute
        self.name = compute.__name__

    def __get__(self, instance: Any, owner: type | None = None) -> Kept:
        value = instance.__dict__[self.name] = self.compute(instance)
        return value


@dataclass(frozen=True)
class Links:
    """Directed edges, ordered by receiver."""

    senders: Tensor
    receivers: Tensor
    nodes: int
    symmetric: bool = False  # known to hold the reverse of every edge
    real_nodes: Tensor | None = None  # false on padding
    real_edges: Tensor | None = None

    @cached
    def degree(self) -> Tensor:
        return tally(self.receivers, self.nodes)

    @cached
    def starts(self) -> Tensor:
        return starts(self.degree)

    @cached
    def scale(self) -> Tensor:
        """D̃^-½."""
        return (self.degree + 1).double().rsqrt()

    @cached
    def reversed(self) -> "Links":
        receivers, order = self.senders.sort(stable=True)
        return Links(self.receivers.index_select(0, order), receivers, self.nodes, self.symmetric)


@dataclass(frozen=True)
class Pairs:
    """Ordered pairs, graph by graph. In a graph of n nodes, pair `j·n + i` has sender j and receiver i.

    In a padded batch `size` and `largest` are upper bounds, so it has no `senders` and `receivers`.
    """

    counts: Tensor  # nodes in each graph
    nodes: int
    size: int  # pairs in all graphs
    largest: int

    @cached
    def node_starts(self) -> Tensor:
        return starts(self.counts)

    @cached
    def pair_starts(self) -> Tensor:
        return starts(self.counts**2)

    @cached
    def graph(self) -> Tensor:
        """The graph of each node."""
        return owners(self.counts, self.nodes)

    @cached
    def local(self) -> Tensor:
        """Each node's number in its graph."""
        return torch.arange(self.nodes, device=self.counts.device) - self.node_starts[self.graph]

    @cached
    def sender_starts(self) -> Tensor:
        return starts(self.counts[self.graph])

    @cached
    def senders(self) -> Tensor:
        return owners(self.counts[self.graph], self.size)

    @cached
    def receivers(self) -> Tensor:
        shift = self.node_starts[self.graph] - self.sender_starts[:-1]
        return torch.arange(self.size, device=self.counts.device) + shift.index_select(0, self.senders)

    def find(self, senders: Tensor, receivers: Tensor) -> Tensor:
        return self.sender_starts.index_select(0, senders) + self.local.index_select(0, receivers)

    @cached
    def slots(self) -> Tensor:
        """Each node's row when every graph is padded to the largest."""
        return self.graph * self.largest + self.local

    @cached
    def padded(self) -> Tensor:
        """(graphs, receiver, sender): the number of each pair, and `size` for padding."""
        steps = torch.arange(self.largest, device=self.counts.device)
        n = self.counts[:, None, None]
        number = self.pair_starts[:-1, None, None] + steps * n + steps[:, None]
        return torch.where((steps < n) & (steps[:, None] < n), number, self.size)
