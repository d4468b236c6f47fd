"""The user's own encodings. Planning finds them by reading the file, which may import torch, unexecuted."""

import ast
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from hype.errors import HypeError
from hype.spec.arms import ARMS, LINEAR, Arm
from hype.spec.base import digest

Marked = TypeVar("Marked")


def encoding(function: Marked) -> Marked:
    """Mark `function(adjacency, k)`, which turns a SciPy adjacency matrix into an (n, k) array."""
    return function


def encoder(initial: str) -> Callable[[Marked], Marked]:
    """Mark a torch module that learns from the initial encoding "lap" or "rw".

    It is built as `Module(k, width)` and called like `hype.HyPE`, as `module(h, initial, edge_index)`.
    """
    return lambda module: module


def discover(path: str) -> dict[str, Arm]:
    try:
        tree = ast.parse(Path(path).read_bytes(), path)
    except (OSError, SyntaxError) as error:
        raise HypeError(f"Cannot read the plugins file {path}: {error}") from None
    arms = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            for decorator in node.decorator_list:
                if arm := _arm(decorator, path):
                    if node.name in ARMS:
                        raise HypeError(f"{path}, line {node.lineno}: {node.name} is a built-in encoding.")
                    arms[node.name] = arm
    if not arms:
        raise HypeError(f"{path} marks nothing with @hype.encoding or @hype.encoder(...).")
    return arms


def _arm(decorator: ast.expr, path: str) -> Arm | None:
    call = decorator if isinstance(decorator, ast.Call) else None
    name = ast.unparse(call.func if call else decorator).removeprefix("hype.")
    if name == "encoding":
        return Arm(initial="plugin", encoder=LINEAR, plugin=path)
    if name != "encoder":
        return None
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)] if call else []
    initial = [getattr(argument, "value", None) for argument in arguments]
    if initial not in (["lap"], ["rw"]):
        raise HypeError(
            f'{path}, line {decorator.lineno}: write @hype.encoder("lap") or @hype.encoder("rw").'
        )
    return Arm.parse({"initial": initial[0], "encoder": "hype.models.positions:Plugin", "plugin": path})


@cache
def import_plugin(path: str) -> ModuleType:
    spec = spec_from_file_location(f"hype_plugin_{digest(path)}", path)
    if spec is None or spec.loader is None:
        raise HypeError(f"The plugins file {path} must end in .py.")
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
