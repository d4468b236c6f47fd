"""How CPU kernels are compiled."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from platformdirs import user_cache_path

# numba notices an edit only to the file that defines a kernel, not to the shared code compiled into it.
_SHARED = [Path(__file__), *(Path(__file__).parent / "kernels" / name for name in ("simd.py", "linear.py"))]
_VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in _SHARED)).hexdigest()[:12]
# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Of jobs that start together one compiles, and the others load what it made."""
    with FileLock(Path(tempfile.gettempdir()) / f"hype-compile-{os.getuid()}.lock", is_singleton=True):
        yield


def kernel(function: Callable[..., Any]) -> Any:
    """Compile for this processor on first use, and keep the machine code in the user's cache folder."""
    config: Any = numba.config
    before = config.CACHE_DIR
    config.CACHE_DIR = str(Path(before or user_cache_path("hype")) / f"kernels-{_VERSION}")
    try:
        dispatcher: Any = numba.njit(function, cache=True, nogil=True, **_OPTIONS)
    finally:
        config.CACHE_DIR = before
    dispatcher.compile = _one_at_a_time()(dispatcher.compile)
    return dispatcher


def inline(function: Callable[..., Any]) -> Any:
    """A helper of kernels in the same file."""
    return numba.njit(function, forceinline=True, **_OPTIONS)
