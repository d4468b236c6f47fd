"""Arithmetic that is rounded as it is written.

A kernel may reorder and fuse its own. Where rounding breaks a tie between clusters, they would then depend on
the processor.
"""

from typing import Any

import numba

as_written: Any = numba.njit(fastmath=False, error_model="numpy")
