"""How CPU kernels are compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

# numba notices an edit only to the file that defines a kernel, not to the vector operations inlined in it.
_INLINED = hashlib.sha256((Path(__file__).parent / "kernels" / "simd.py").read_bytes()).hexdigest()[:12]
# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile for this processor on first use, and keep the machine code in the user's cache folder."""
    config: Any = numba.config
    before = config.CACHE_DIR
    config.CACHE_DIR = str(Path(before or user_cache_path("hype")) / f"kernels-{_INLINED}")
    try:
        return numba.njit(function, cache=True, nogil=True, **_OPTIONS)
    finally:
        config.CACHE_DIR = before


def inline(function: Callable[..., Any]) -> Any:
    """A helper of kernels."""
    return numba.njit(function, forceinline=True, **_OPTIONS)
