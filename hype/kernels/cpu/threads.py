"""Kernels on several threads, with the bits of one.

Work is cut into parts by its size alone. Each output has one writer, and each part keeps its own sums, which
are then added in order. So it does not matter which thread takes a part, and each takes the next free one.

Kernels last about a millisecond, and waking a thread takes a good share of that. So threads wait for each
other inside kernels, where they do not hold the interpreter's lock, and only an idle one sleeps.
"""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import torch
from llvmlite import ir
from numba import config, types

from hype.jit import kernel, routine
from hype.kernels.cpu.simd import I64, INDEX, LANES, add_to, emit_call, load, primitive

MAX_PARTS = 32
MAX_THREADS = 8  # each one needs the interpreter's lock to start a kernel
PATIENCE = 10_000  # looks for more work before a thread sleeps: a few milliseconds

NEXT, PARTS, FINISHED = range(3)  # the entries of a job's counters
Turn = tuple[np.ndarray, np.ndarray]  # a job's counters, and the number of parts that this thread has taken


def parts_for(rows: int) -> int:
    """A power of two, which threads share evenly. More balance better, but each has a copy of the sums."""
    return min(MAX_PARTS, 1 << max(0, (math.isqrt(rows) // 6).bit_length() - 1))


def share(work: Callable[..., None], parts: int, *arguments: Any) -> None:
    """Call the kernel `work(turn, *arguments)` on each thread. It does the parts that it has `claimed`."""
    counters = np.array([0, parts, 0])
    team = _team.get()
    if team is None or parts < 2:
        work((counters, counters[FINISHED:]), *arguments)
    else:
        team.run(work, counters, arguments)


@routine
def claimed(turn: Turn, rows: int) -> Iterator[tuple[int, int, int]]:
    """The parts that fall to this thread: the number of each, and where in `rows` it starts and ends."""
    counters, taken = turn
    size = part_size(rows, counters[PARTS])
    part = _add(counters, NEXT, 1)
    while part < counters[PARTS]:
        _add(taken, 0, 1)
        yield part, min(part * size, rows), min((part + 1) * size, rows)
        part = _add(counters, NEXT, 1)


@routine
def part_size(rows: int, parts: int) -> int:
    return -(-rows // parts)


@kernel
def add_parts(sums: np.ndarray) -> np.ndarray:
    """The sum over the first axis, flat."""
    size = sums.size // len(sums)
    total = np.zeros(size, np.float32)
    for first in range(0, sums.size, size):
        for i in range(0, size, LANES):
            add_to(total, i, size - i, load(sums, first + i, size - i))
    return total


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Share this thread's kernels among `count`, or as many cores as numba finds.

    The others flush denormal numbers, so the caller must too, as it does in every run.
    """
    count = min(count, MAX_THREADS, config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    team = _Team(count - 1) if count > 1 else None
    token = _team.set(team)
    try:
        yield
    finally:
        _team.reset(token)
        if team:
            team.dismiss()


class _Team:
    """The caller never waits for a helper to arrive, only for parts that one has taken."""

    def __init__(self, helpers: int) -> None:
        self.job: tuple[Callable[..., None], np.ndarray, tuple[Any, ...]] | None = None
        self.taken = np.zeros(1, np.int64)  # by the caller, ever: helpers watch it for the start of a job
        self.awake = threading.Event()
        self.dismissed = False
        self.helpers = [threading.Thread(target=self._help, daemon=True) for _ in range(helpers)]

    def run(self, work: Callable[..., None], counters: np.ndarray, arguments: tuple[Any, ...]) -> None:
        before = self.taken[0]
        self.job = work, counters, arguments
        if not self.awake.is_set():
            self.awake.set()
            for helper in self.helpers:
                if helper.ident is None:
                    helper.start()
        work((counters, self.taken), *arguments)
        self.job = None
        _await_parts(counters, self.taken[0] - before)

    def dismiss(self) -> None:
        self.dismissed = True
        self.taken[0] += 1
        self.awake.set()
        for helper in self.helpers:
            if helper.is_alive():
                helper.join()

    def _help(self) -> None:
        torch.set_flush_denormal(True)
        turn = np.zeros(3, np.int64), np.zeros(1, np.int64)
        while not self.dismissed:
            turn = self._join(turn)
            if not _report_and_watch(turn, self.taken):
                self.awake.clear()
                if not self.dismissed:
                    self.awake.wait()

    def _join(self, turn: Turn) -> Turn:
        if job := self.job:
            work, counters, arguments = job
            turn = counters, turn[1]
            work(turn, *arguments)
        return turn


@kernel
def _await_parts(counters: np.ndarray, own: int) -> None:
    while _read(counters, FINISHED) + own < counters[PARTS]:
        _give_way()


@kernel
def _report_and_watch(turn: Turn, callers: np.ndarray) -> bool:
    """Returns whether the caller has started on more work."""
    counters, taken = turn
    seen = _read(callers, 0)
    _add(counters, FINISHED, taken[0])
    taken[0] = 0
    for _ in range(PATIENCE):
        if _read(callers, 0) != seen:
            return True
        _give_way()
    return False


@primitive(INDEX, None, INDEX, INDEX)
def _add(builder: Any, data: Any, offset: Any, amount: Any) -> Any:
    """Atomically. Returns the value before."""
    return builder.atomic_rmw("add", builder.gep(data, [offset]), amount, "seq_cst")


@primitive(INDEX, None, INDEX)
def _read(builder: Any, data: Any, offset: Any) -> Any:
    return builder.load_atomic(builder.gep(data, [offset]), "acquire", 8, typ=I64)


@primitive(types.void)
def _give_way(builder: Any) -> None:
    """On a busy machine, waiting leaves the core to others."""
    emit_call(builder, "sched_yield", ir.IntType(32))


_team: ContextVar[_Team | None] = ContextVar("team", default=None)
