"""How CPU kernels are compiled, and where their machine code is kept."""

import ast
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from platformdirs import user_cache_path

_ROOT = Path(__file__).parents[1]
# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}
_BORROWING: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile for this processor on first use, and keep the machine code for later processes."""
    dispatcher: Any = numba.njit(function, nogil=True, **_OPTIONS)
    _enable_cache(dispatcher)
    dispatcher.compile = _one_at_a_time()(dispatcher.compile)
    return dispatcher


def inline(function: Callable[..., Any]) -> Any:
    """A helper that is compiled into the kernels that call it."""
    return numba.njit(function, forceinline=True, **_OPTIONS)


def routine(function: Callable[..., Any]) -> Any:
    """A helper that borrows its caller's arrays. It counts no references to them, and so can make none."""
    dispatcher: Any = numba.njit(function, **_BORROWING, **_OPTIONS)
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: template(tuple(map(_unliteral, kinds)), named)
    return dispatcher


def _unliteral(kind: Any) -> Any:
    """numba would compile a function anew for each constant that it is called with."""
    if not isinstance(kind, (numba.types.Tuple, numba.types.UniTuple)):
        return numba.types.unliteral(kind)
    return numba.types.BaseTuple.from_types([_unliteral(member) for member in kind.types])


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Of jobs that start together one compiles, and the others load what it made."""
    with FileLock(Path(tempfile.gettempdir()) / f"hype-compile-{os.getuid()}.lock", is_singleton=True):
        yield


def _enable_cache(dispatcher: Any) -> None:
    """Cache in the user's cache folder or, if that is unwritable, wherever numba finds room.

    numba notices an edit only to the file that defines a kernel, not to other code compiled into it. It names
    cache files after the function, so a version in that name holds in whichever folder it chooses.
    """
    config: Any = numba.config
    function = dispatcher.py_func
    folder = config.CACHE_DIR
    name = function.__qualname__
    try:
        config.CACHE_DIR = folder or str(user_cache_path("hype") / "kernels")
        function.__qualname__ = f"{name}-{_version(Path(function.__code__.co_filename))}"
        with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
            dispatcher.enable_caching()
    finally:
        config.CACHE_DIR = folder
        function.__qualname__ = name


@cache
def _version(source: Path) -> str:
    """A digest of `source` and of every file of the package that it imports, directly or not."""
    digests: dict[Path, bytes] = {}
    waiting = [source] if source.is_file() else []
    while waiting:
        path = waiting.pop()
        if path not in digests:
            digests[path], imported = _read(path)
            waiting += imported
    return hashlib.sha256(b"".join(digests.values())).hexdigest()[:12]


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """The digest of a source file, and the files of the package that it imports."""
    text = path.read_bytes()
    modules: list[str] = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    stems = [_ROOT.joinpath(*module.split(".")) for module in modules if module.startswith("hype.")]
    files = [file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py")]
    return hashlib.sha256(text).digest(), [file for file in files if file.is_file()]
