"""Work on batches, captured as a CUDA graph for each of their shapes and then replayed.

A shape runs eagerly when it first comes. The second time it is also captured, and the replay must give the
eager call's bits. So no result depends on which shapes are captured, or on when a run was stopped.
"""

import gc
import logging
import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from hype.models.batch import Batch
from hype.tensors import cloned, leaves
from hype.training.generator import RunGenerator
from hype.training.optimiser import Optimiser

DEVICES = ("cuda",)
MOST_GRAPHS = 32  # of a learner
SWITCH = "HYPE_CUDA_GRAPHS"  # 0 in the environment captures nothing

Work = Callable[[list[Batch]], Tensor]

_enabled = True


@contextmanager
def eagerly() -> Iterator[None]:
    """Neither capture nor replay."""
    global _enabled
    before = _enabled
    _enabled = False
    try:
        yield
    finally:
        _enabled = before


class Captured:
    """It reads and writes the addresses that it was captured with, so it keeps those tensors alive."""

    def __init__(self, work: Work, batches: list[Batch], state: list[Tensor], pool: Any) -> None:
        self.inputs = list(leaves(batches))
        self.kept = batches, state
        self.graph = torch.cuda.CUDAGraph()
        with ExitStack() as stack:
            if gc.isenabled():  # to destroy another graph now would spoil this one
                gc.disable()
                stack.callback(gc.enable)
            # A failed capture would leave its own stream as the current one.
            stack.enter_context(torch.cuda.stream(torch.cuda.current_stream()))
            # cuBLAS then takes its workspace from the pool. One that it kept would be shared by graphs that
            # run at the same time, and freed with the first of them.
            torch._C._cuda_clearCublasWorkspaces()
            stack.callback(torch._C._cuda_clearCublasWorkspaces)
            with torch.cuda.graph(self.graph, pool, capture_error_mode="thread_local"):
                self.output = work(batches)
        torch.cuda.synchronize()

    def replay(self, inputs: list[Any]) -> Tensor:
        """On new inputs, or without any on those that it has."""
        for own, new in zip(self.inputs, inputs, strict=False):
            if isinstance(own, Tensor):
                own.copy_(new)
        self.graph.replay()
        return self.output.clone()  # the pool's other graphs write over it


class Replayer:
    """One learner's graphs, which share their memory. With `constant`, a work always gets the same batch."""

    def __init__(self, model: nn.Module, optimiser: Optimiser, random: RunGenerator, constant: bool) -> None:
        self.model = model
        self.optimiser = optimiser
        self.random = random
        self.constant = constant
        self.graphs: dict[Hashable, Captured] = {}
        self.seen: set[Hashable] = set()
        self.pool: Any = None
        self.open = os.environ.get(SWITCH) != "0"  # to more graphs

    def __call__(self, work: Work, batches: list[Batch]) -> Tensor:
        inputs = [] if self.constant else list(leaves(batches))
        shape = work.__name__, *((x.shape, x.dtype) if isinstance(x, Tensor) else x for x in inputs)
        if _enabled and shape in self.graphs:
            with self.random.in_use():
                return self.graphs[shape].replay(inputs)
        if _enabled and self.open:
            if shape in self.seen:
                return self._try(shape, work, batches)
            self.seen.add(shape)
        with self.random.in_use():
            return work(batches)

    def _try(self, shape: Hashable, work: Work, batches: list[Batch]) -> Tensor:
        """Whatever becomes of the graph, the result and the state are the eager call's."""
        before = self._save()
        with self.random.in_use():
            result = work(batches)
        free, total = torch.cuda.mem_get_info()  # torch still holds what that call took
        if len(self.graphs) == MOST_GRAPHS or free < total / 2:
            self.open = False
            return result
        after = self._save()
        try:
            self._restore(before)
            self.pool = self.pool or torch.cuda.graph_pool_handle()
            with self.random.in_use():
                # Clones know nothing that was derived from the batch, so the graph derives it anew.
                captured = Captured(
                    work, batches if self.constant else cloned(batches), self._state(), self.pool
                )
                found = captured.replay([])
            if all(map(_same, leaves((found, self._save())), leaves((result, after)))):
                self.graphs[shape] = captured
            else:
                self._give_up("differs from the eager one")
        except Exception as error:  # torch, Triton and the driver each have their own
            cause = error.__context__ or error  # to end a spoilt capture is an error of its own
            reason = str(cause).strip().partition("\n")[0]
            self._give_up(f"fails ({type(cause).__name__}: {reason})")
            self.random.renew()
        self._restore(after)
        return result

    def _give_up(self, fault: str) -> None:
        self.open = False
        self.graphs.clear()
        _say_once(f"A step captured as a CUDA graph {fault}. Eager steps take its place, which is slower.")

    def _state(self) -> list[Tensor]:
        """Loading weights may replace a buffer, so this is never remembered."""
        return [self.optimiser.flat, *self.optimiser.state.values(), *self.model.buffers()]

    def _save(self) -> tuple[list[Tensor], dict[str, Tensor]]:
        return cloned(self._state()), self.random.states

    def _restore(self, saved: tuple[list[Tensor], dict[str, Tensor]]) -> None:
        for own, old in zip(self._state(), saved[0], strict=True):
            own.copy_(old)
        self.random.restore(saved[1])


def _same(found: Tensor, expected: Tensor) -> bool:
    """A run that diverges is no fault of the graph."""
    return torch.allclose(found, expected, 0, 0, equal_nan=True)


@cache
def _say_once(message: str) -> None:
    logging.getLogger("hype").warning(message)
