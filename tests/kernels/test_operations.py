"""Every operation on every backend, against its plain definition."""

import inspect
import pkgutil
from dataclasses import fields, is_dataclass, replace
from importlib import import_module
from importlib.util import find_spec

import pytest
import torch
from torch.nn import functional as F

import hype.kernels
from hype.kernels.dropout import drop
from hype.kernels.route import operation, plain_routes
from tests.kernels.backends import BACKENDS, running_on
from tests.kernels.cases import CASES, Buffer
from tests.kernels.compare import as_list, assert_close, modules_behind, values_and_gradients

CONTENTS = list(pkgutil.iter_modules(hype.kernels.__path__))
ROUTED = operation(lambda x: x).__code__
OPERATIONS = {
    function
    for found in CONTENTS
    for function in vars(import_module(f"hype.kernels.{found.name}")).values()
    if inspect.isfunction(function) and function.__code__ is ROUTED
}


def backend_module(function, backend):
    return function.__module__.replace("hype.kernels.", f"hype.kernels.{backend}.")


def served_by(function, backend):
    module = backend_module(function, backend)
    return find_spec(module) and getattr(import_module(module), function.__name__, None)


SERVED = [
    pytest.param(
        case, backend, id=f"{case.name}-{backend}", marks=pytest.mark.gpu if backend == "cuda" else ()
    )
    for backend in BACKENDS
    for case in CASES
    if served_by(case.operation, backend) and backend != case.left_by
]


def takes_gradient(argument):
    return torch.is_tensor(argument) and argument.is_floating_point()


def moved(argument, device, dtype):
    if isinstance(argument, Buffer):
        return argument.tensor.to(device, dtype, copy=True)
    if is_dataclass(argument):
        members = {field.name: getattr(argument, field.name) for field in fields(argument)}
        return replace(argument, **{name: moved(value, device, dtype) for name, value in members.items()})
    if takes_gradient(argument):
        return argument.to(device, dtype)
    return argument.to(device) if torch.is_tensor(argument) else argument


def run(case, device, dtype):
    """The outputs, gradients and buffers of a case, and the modules that made the outputs."""
    arguments = [moved(argument, device, dtype) for argument in case.arguments]
    variables = [i for i, argument in enumerate(case.arguments) if takes_gradient(argument)]
    buffers = [arguments[i] for i, argument in enumerate(case.arguments) if isinstance(argument, Buffer)]
    modules = set()

    def call(*inputs):
        for i, x in zip(variables, inputs, strict=True):
            arguments[i] = x
        torch.manual_seed(0)
        outputs = tuple(as_list(case.operation(*arguments)))
        modules.update(modules_behind(outputs))
        return outputs

    results = values_and_gradients(call, [arguments[i] for i in variables])
    return results + [buffer.nan_to_num(neginf=-100) for buffer in buffers], modules


def dropout_factors(shape, rate, device):
    return drop(torch.ones(shape, device=device), rate).cpu()


@pytest.fixture
def every_linear_map(monkeypatch):
    """The CPU backend then takes the small maps that it otherwise leaves to torch."""
    monkeypatch.setattr("hype.kernels.cpu.linear.MIN_ROWS", 0)
    monkeypatch.setattr("hype.kernels.cpu.linear.MIN_MULTIPLICATIONS", 0)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)


@pytest.mark.usefixtures("every_linear_map")
@pytest.mark.parametrize(("case", "backend"), SERVED)
def test_the_backend_runs_and_agrees_with_the_definition(case, backend, monkeypatch):
    with running_on(backend) as device:
        found, modules = run(case, device, torch.float32)
    assert modules == {backend_module(case.operation, backend)}

    # The definition drops the entries that the backend drops.
    monkeypatch.setattr(F, "dropout", lambda x, rate: x * dropout_factors(x.shape, rate, device))
    expected, modules = run(case, "cpu", torch.float64)
    assert not modules
    assert_close(found, expected, case.tolerance)


def test_every_operation_has_a_case():
    assert {case.operation for case in CASES} == OPERATIONS


def test_every_operation_has_a_cpu_backend():
    assert not [function.__name__ for function in OPERATIONS if not served_by(function, "cpu")]


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_backend_has_the_signature_of_its_operation(backend):
    for function in OPERATIONS:
        if served := served_by(function, backend):
            assert inspect.signature(served) == inspect.signature(function)


@pytest.mark.usefixtures("every_linear_map")
@pytest.mark.parametrize(
    "case", {case.operation: case for case in CASES}.values(), ids=lambda case: case.name
)
def test_plain_routes_reach_no_backend(case):
    with plain_routes():
        _, modules = run(case, "cpu", torch.float32)
    assert not modules
