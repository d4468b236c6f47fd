"""A stand-in for CUDA graphs, on CPU tensors.

Like the real thing it replays operators with the numbers and addresses that they had, runs no Python of the
captured code, computes nothing while capturing, and refuses to let the host read a value.
"""

import weakref
from contextlib import ExitStack, contextmanager, nullcontext
from unittest.mock import patch

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_leaves, tree_map_only

from hype.kernels.cuda import language
from hype.kernels.route import routes_of
from hype.library.process import borrowed
from hype.training import replay
from hype.training.devices import repeatable
from tests.kernels.backends import hide_triton

needs_card = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
NEED_THE_HOST = {"_local_scalar_dense", "equal", "nonzero", "masked_select", "_unique2", "lift_fresh"}


class Address:
    """Where a tensor was. It does not keep that memory alive."""

    def __init__(self, x):
        self.storage = weakref.ref(x.untyped_storage())
        self.dtype = x.dtype
        self.place = x.storage_offset(), x.shape, x.stride()

    def tensor(self):
        if (storage := self.storage()) is None:
            raise MemoryError("a graph reads memory that was freed")
        return torch.empty(0, dtype=self.dtype).set_(storage, *self.place)


class Graph(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []
        self.made = {}  # storages, by id
        self.found = {}  # the others, each with what it held

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        if operator.overloadpacket.__name__ in NEED_THE_HOST:
            raise RuntimeError(f"{operator} is not permitted when stream is capturing")
        return operator(*args, **kwargs) if operator.is_view else self.record(operator, args, kwargs or {})

    def record(self, function, args, kwargs):
        for storage in storages((args, kwargs)):
            if id(storage) not in self.made and id(storage) not in self.found:
                self.found[id(storage)] = storage, storage.clone()
        result = function(*args, **kwargs)
        self.made |= {id(storage): storage for storage in storages(result) if id(storage) not in self.found}
        self.calls.append((function, *tree_map_only(torch.Tensor, Address, (args, kwargs, result))))
        return result

    @contextmanager
    def capturing(self, pool, capture_error_mode):
        def start_program(*args, start=language.start):
            with _disable_current_modes():
                self.record(start, args, {})

        self.pool = pool
        random = torch.get_rng_state()
        try:
            with patch.object(language, "start", start_program), self:
                yield
        finally:
            torch.set_rng_state(random)
            for storage, held in self.found.values():
                storage.copy_(held)
            self.found.clear()
        pool.made += self.made.values()
        pool.spoil()

    def replay(self):
        self.pool.spoil()
        with torch.no_grad():
            for function, *addresses in self.calls:
                args, kwargs, outputs = tree_map_only(Address, Address.tensor, addresses)
                for output, x in zip(
                    tree_leaves(outputs), tree_leaves(function(*args, **kwargs)), strict=True
                ):
                    if torch.is_tensor(output) and output.data_ptr() != x.data_ptr():
                        output.copy_(x)


class Pool:
    """Any of its graphs may write over all that the others have made."""

    def __init__(self):
        self.made = []

    def spoil(self):
        for storage in self.made:
            storage.fill_(255)  # NaN, or -1


def storages(tree):
    return [x.untyped_storage() for x in tree_leaves(tree) if torch.is_tensor(x)]


@contextmanager
def graphs_on_the_cpu():
    """Numba's kernels are hidden from it, so it needs the plain routes or CUDA's."""
    with ExitStack() as stack:
        for owner, name, value in [
            (replay, "DEVICES", ("cpu",)),
            (torch.cuda, "CUDAGraph", Graph),
            (torch.cuda, "graph", Graph.capturing),
            (torch.cuda, "graph_pool_handle", Pool),
            (torch.cuda, "mem_get_info", lambda: (9, 10)),
            (torch.cuda, "stream", nullcontext),
            (torch.cuda, "current_stream", lambda: None),
            (torch.cuda, "synchronize", lambda: None),
            (torch._C, "_cuda_clearCublasWorkspaces", lambda: None),
        ]:
            stack.enter_context(patch.object(owner, name, value, create=owner is torch._C))
        yield


@contextmanager
def capturing_on(device, monkeypatch):
    """On the CPU, CUDA's routes without Triton: they keep sorted indices, which a graph must not reuse."""
    replay._say_once.cache_clear()
    with borrowed(), ExitStack() as stack:
        repeatable(device)
        if device == "cpu":
            hide_triton(monkeypatch)
            stack.enter_context(graphs_on_the_cpu())
            stack.enter_context(routes_of("cuda"))
        yield
