"""What a step on CUDA would launch and hold, counted on torch's meta device, which needs no card."""

import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from benchmarks import generated
from hype.kernels.cuda import language
from hype.kernels.route import plain_routes, routes_of
from hype.training import replay
from hype.training.learner import Learner

META = torch.device("meta")
# In deterministic mode these sort their index, and then add up the repeats of each entry one by one.
WALKS = {"index_add", "index_put", "_index_put_impl", "scatter_add", "index_reduce", "put"}
FREE = {"empty", "empty_like", "empty_strided", "new_empty", "_unsafe_view"}


class Count(TorchDispatchMode):
    """A launch is a Triton program, or an operator of torch that is neither a view nor an allocation."""

    def __init__(self, held: int) -> None:
        super().__init__()
        self.calls: Counter[str] = Counter()
        self.held = held
        self.peak = held
        self._alive: set[int] = set()

    @property
    def launches(self) -> int:
        return self.calls.total()

    @property
    def walks(self) -> int:
        return sum(self.calls[name] for name in WALKS)

    def program(self, program: Any, *_: Any) -> None:
        self.calls[f"{program.fn.__module__}.{program.fn.__name__}"] += 1

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = operator(*args, **(kwargs or {}))
        name = operator.overloadpacket.__name__.removesuffix("_")
        outputs = result if isinstance(result, tuple | list) else [result]
        on_device = [x for x in outputs if isinstance(x, Tensor) and x.is_meta]
        if on_device and not operator.is_view:
            self.calls[name] += name not in FREE
            for x in on_device:
                self._hold(x.untyped_storage())
        return result

    def _hold(self, storage: torch.UntypedStorage) -> None:
        if id(storage) not in self._alive:
            self._alive.add(id(storage))
            self.held += storage.nbytes()
            self.peak = max(self.peak, self.held)
            weakref.finalize(storage, self._release, id(storage), storage.nbytes())

    def _release(self, key: int, size: int) -> None:
        self._alive.remove(key)
        self.held -= size


def count_step(learner: Learner, plain: bool = False) -> Count:
    """Of a learner on the meta device. The peak includes its dataset, its weights and Adam's moments."""
    if not plain:
        learner = _as_on_a_card(learner)
    optimiser = learner.optimiser
    resident = *learner.feed.columns.tensors.values(), optimiser.flat, *optimiser.state.values()
    count = Count(sum(x.nbytes for x in resident))
    with ExitStack() as stack:
        stack.enter_context(plain_routes() if plain else routes_of("cuda"))
        stack.enter_context(patch.object(language, "start", count.program))
        stack.enter_context(patch.object(torch.nn.functional, "dropout", _dropout_as_on_cuda))
        stack.enter_context(count)
        learner.step(learner.epoch(0)[0], 0.0)
    return count


def _as_on_a_card(learner: Learner) -> Learner:
    """It pads its batches. Its first step is the one that it would capture, but runs eagerly."""
    with patch.object(replay, "DEVICES", ("meta",)):
        return Learner(learner.spec, learner.feed)


def _dropout_as_on_cuda(x: Tensor, rate: float, training: bool = True) -> Tensor:
    return torch.native_dropout(x, rate, True)[0] if training and rate else x


def lines() -> Iterator[str]:
    cases: list[tuple[str, str, str, str, dict[str, Any]]] = [
        ("molhiv", "gt", "lap", "none", {}),
        ("molhiv", "gt", "1", "none", {}),
        ("zinc", "gps", "none", "hdse", {}),
        ("cluster", "grit", "none", "none", {}),
        *(("physics", backbone, "2", "none", {"layers": 128}) for backbone in ("gcn", "jknet", "gcnii")),
    ]
    for name, backbone, encoding, bias, fixed in cases:
        plain, ours = (
            count_step(generated.learner(name, backbone, encoding, bias, META, **fixed), plain)
            for plain in (True, False)
        )
        yield (
            f"{name}, {backbone}, {encoding=}, {bias=}, counted for plain torch → the CUDA route: "
            f"{plain.launches:,} → {ours.launches:,} launches, {plain.walks} → {ours.walks} serial walks, "
            f"{plain.peak / 1e9:.2f} → {ours.peak / 1e9:.2f} GB"
        )
