"""Running a backend here: CUDA's runs on a card if there is one, and otherwise under Triton's interpreter."""

import os
import pkgutil
from contextlib import ExitStack, contextmanager
from importlib import import_module
from unittest.mock import patch

import pytest
import torch

import hype.kernels.cuda
from hype.kernels.route import routes_of

BACKENDS = [found.name for found in pkgutil.iter_modules(hype.kernels.__path__) if found.ispkg]
INTERPRETED_TILE = 2**15  # the interpreter's time goes by the number of programs


@contextmanager
def running_on(backend, trials=False):
    """Gives the device on which tensors reach `backend`. Under the interpreter, trials double the time."""
    if backend == "cuda":
        pytest.importorskip("triton")
    if getattr(torch, backend).is_available():
        yield backend
        return
    if os.environ.get("TRITON_INTERPRET") != "1":
        pytest.skip("no CUDA device; set TRITON_INTERPRET=1")
    with ExitStack() as stack:
        stack.enter_context(routes_of(backend))
        stack.enter_context(patch("hype.kernels.cuda.language.TILE", INTERPRETED_TILE))
        if not trials:
            stack.enter_context(patch("hype.kernels.cuda.trial._fault", return_value=None))
        yield "cpu"


def hide_triton(monkeypatch):
    """A module that was first imported meanwhile would lack its programs for good."""
    for found in pkgutil.iter_modules(hype.kernels.cuda.__path__):
        import_module(f"hype.kernels.cuda.{found.name}")
    monkeypatch.setattr("hype.kernels.cuda.language.triton", None)
