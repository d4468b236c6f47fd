"""Runs side by side in one process. The host starts a step of each in turn, and a GPU works on all at once.

Each run has a thread, which keeps its place in its trainer and its CUDA stream. Only one thread runs at a
time, so a run may set what the process shares, such as torch's generator, for the length of a step.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Turns:
    """A lock that goes to the thread that has waited longest."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._queue: deque[threading.Event] = deque()

    def __enter__(self) -> None:
        called = threading.Event()
        with self._guard:
            self._queue.append(called)
            self._queue[0].set()
        called.wait()

    def __exit__(self, *_: object) -> None:
        with self._guard:
            self._queue.popleft()
            if self._queue:
                self._queue[0].set()

    def pass_on(self) -> None:
        """Returns once all who wait have had a turn."""
        if len(self._queue) > 1:
            self.__exit__()
            self.__enter__()


def side_by_side(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int, device: str
) -> list[Result]:
    """`map`, on `workers` items at a time. `work` must do all that touches torch within its `Turns`."""
    if workers == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(workers, initializer=_take_a_stream if device == "cuda" else None) as pool:
        return list(pool.map(work, items))


def _take_a_stream() -> None:
    import torch

    if torch.cuda.is_available():  # if not, each run says why
        torch.cuda.set_stream(torch.cuda.Stream())
