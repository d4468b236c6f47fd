"""Triton, if it is installed, and how its programs are started. The backend can be imported without it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import torch
from torch import Tensor

try:
    import triton
    import triton.language as tl
except ImportError:
    triton = tl = None

TILE = 1024  # the numbers that a program holds of each operand; with twice as many, registers spill
NEIGHBOURS = 8  # the edges of a node that a program takes at a time

# A program's argument is a `Value`, or a `constexpr` that is fixed when it is compiled. Triton reads these.
if TYPE_CHECKING or tl is None:
    Value: TypeAlias = Any
    constexpr: TypeAlias = Any
else:
    Value = tl.tensor
    constexpr = tl.constexpr


def has_triton() -> bool:
    return triton is not None


def jit(program: Callable[..., Any]) -> Any:
    """One compiled program serves every number of `rows`, and every `side` or `length` of a batch."""
    return triton.jit(program, do_not_specialize=["rows", "side", "length"]) if has_triton() else program


def padded(size: int) -> int:
    """The sides of a block are powers of two."""
    return 1 << max(size - 1, 1).bit_length()


def launch(program: Any, rows: int, row_size: int, *arguments: Any, **constants: Any) -> None:
    """Share out `rows`, each of which takes `row_size` numbers of a tile. Outputs must be contiguous."""
    together = max(TILE // row_size, 1)
    arguments = tuple(x.contiguous() if isinstance(x, Tensor) else x for x in arguments)
    if rows:
        with torch.cuda.device_of(arguments[0]):
            start(program, -(-rows // together), (rows, *arguments), constants | {"ROWS": together})


def start(program: Any, count: int, arguments: tuple[Any, ...], constants: dict[str, Any]) -> None:
    program[(count,)](*arguments, **constants)


@jit
def own_rows(ROWS: constexpr) -> Value:
    """The rows that this program alone writes. 64 bits keep addresses in large tensors from overflowing."""
    return tl.program_id(0).to(tl.int64) * ROWS + tl.arange(0, ROWS)
