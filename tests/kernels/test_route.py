"""When a backend is picked, and how it is found."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import torch

import hype
from hype.kernels import mobius
from hype.kernels.linear import linear
from hype.kernels.route import plain_routes
from hype.kernels.rows import gather
from tests.kernels.compare import modules_behind, randn

INDEX = torch.tensor([2, 0, 2])
ROWS = {"hype.kernels.cpu.rows"}


def variable(*shape):
    return randn(*shape).requires_grad_()


def test_arguments_can_be_given_by_name():
    assert modules_behind(gather(index=INDEX, x=variable(3, 4))) == ROWS


def test_other_types_and_autocast_are_plain():
    x = variable(3, 4)
    assert not modules_behind(gather(x.double(), INDEX))
    assert not modules_behind(mobius.add(x, x.double(), 1.0))
    with torch.autocast("cpu"):
        assert not modules_behind(gather(x, INDEX))


def test_plain_routes_nest_and_end_with_an_error():
    x = variable(3, 4)
    with pytest.raises(KeyError), plain_routes():
        with plain_routes():
            pass
        assert not modules_behind(gather(x, INDEX))
        raise KeyError
    assert modules_behind(gather(x, INDEX)) == ROWS


def test_torch_compile_gets_one_plain_graph():
    def function(x):
        return mobius.unit(gather(x, INDEX))

    x = variable(3, 4)
    found = torch.compile(function, backend="eager", fullgraph=True)(x)
    assert not modules_behind(found)
    torch.testing.assert_close(found, function(x))


@pytest.mark.parametrize(
    ("shape", "threads", "modules"),
    [
        ((400, 80), 1, {"hype.kernels.cpu.linear"}),
        ((400, 80), 2, set()),
        ((200, 80), 1, set()),
        ((400, 2, 80), 1, set()),
    ],
)
def test_the_linear_kernel_takes_only_large_matrices_on_one_thread(shape, threads, modules, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    assert modules_behind(linear(variable(*shape), variable(80, 80))) == modules


def test_a_linear_map_of_the_wrong_width_is_refused():
    with pytest.raises(RuntimeError, match="cannot be multiplied"):
        linear(randn(400, 80), randn(80, 81))


def test_a_backend_is_imported_on_first_use():
    script = """
import pkgutil, sys, importlib, torch, hype.kernels
for found in pkgutil.iter_modules(hype.kernels.__path__):
    if not found.ispkg:
        importlib.import_module(f"hype.kernels.{found.name}")
assert not {"numba", "hype.kernels.cpu"} & set(sys.modules)
hype.kernels.rows.gather(torch.ones(2, 2), torch.tensor([0]))
assert "hype.kernels.cpu.rows" in sys.modules
assert "hype.kernels.cpu.linear" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(hype.__file__).parents[1], check=True)


DEFINITION = "from hype.kernels.route import operation\n@operation\ndef where(x): return 'plain'"


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Makes a package with the operation `where`, and the given files beside it."""

    def make(files):
        for name, text in ({"place.py": DEFINITION} | files).items():
            path = tmp_path / tmp_path.name / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        monkeypatch.syspath_prepend(tmp_path)
        return import_module(f"{tmp_path.name}.place").where

    return make


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"xpu/place.py": "def where(x): return 'xpu'"}, "xpu"),
        ({"xpu/place.py": "def where(x): return NotImplemented"}, "plain"),
        ({"xpu/place.py": ""}, "plain"),
        ({"xpu/other.py": ""}, "plain"),
        ({"cpu/place.py": "def where(x): return 'cpu'"}, "plain"),
    ],
)
def test_a_backend_is_found_by_the_name_of_its_device(toy, files, expected):
    class OnAnotherDevice:
        dtype = torch.float32
        is_cpu = False
        device = torch.device("xpu")

    assert toy(files)(OnAnotherDevice()) == expected


def test_a_broken_backend_is_not_passed_over(toy):
    with pytest.raises(ModuleNotFoundError, match="absent_library"):
        toy({"cpu/place.py": "import absent_library"})(torch.ones(1))


def test_a_differentiable_gradient_counts_each_path_once():
    def gradients(x):
        s2 = x.square().mean()
        output = mobius.add(s2 * x, x, s2)  # each input is computed from a later one
        (first,) = torch.autograd.grad(output.sin().sum(), x, create_graph=True)
        return first, torch.autograd.grad(first.square().sum(), x)[0], modules_behind(output)

    *found, kernels = gradients(variable(3, 4))
    assert kernels == {"hype.kernels.cpu.mobius"}
    with plain_routes():
        torch.testing.assert_close(found, list(gradients(variable(3, 4))[:2]), rtol=1e-4, atol=1e-4)


def test_a_kernel_without_a_second_derivative_refuses_one():
    x = variable(3, 4)
    (first,) = torch.autograd.grad(gather(x, INDEX).sin().sum(), x, create_graph=True)
    with pytest.raises(RuntimeError, match="differentiate twice"):
        (first.sum() + x.sum()).backward()
