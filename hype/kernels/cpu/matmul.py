"""Products of small matrices inside kernels, a tile of registers at a time.

A matrix is known by its address, which keeps no array alive. So make one only inside a `routine`.
"""

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from hype.jit import kernel, routine
from hype.kernels.cpu.simd import (
    F32,
    I64,
    INDEX,
    LANES,
    LINE,
    WIDE,
    ZEROS,
    emit_by_vectors,
    emit_fma,
    emit_load,
    emit_masked_load,
    emit_maximum,
    emit_prefetch,
    emit_spread,
    emit_store,
    emit_whole_or_part,
    primitive,
    vector,
)

# A tile's sums must fit in the registers.
TILE_ROWS = 6
TILE_VECTORS = 4 if WIDE else 2
NO_FLOOR = -np.inf

Rows = tuple[np.ndarray, int, int]  # a flat array, the offset of the first row, and the step between rows
Matrix = tuple[
    int, int, int
]  # the address of the first entry, and the steps between rows and between columns
NOTHING = 0, 0, 0  # zeros to start from, or no rows to fetch
_MATRIX = (INDEX, INDEX, INDEX)


@primitive(types.UniTuple(INDEX, 3), (None, INDEX, INDEX))
def matrix(builder: Any, rows: Any) -> Any:
    """The Matrix of some Rows."""
    data, offset, step = rows
    return cgutils.pack_array(builder, [builder.ptrtoint(builder.gep(data, [offset]), I64), step, I64(1)])


@routine
def turned(rows: Matrix) -> Matrix:
    return rows[0], rows[2], rows[1]


@routine
def product(
    a: Matrix,
    b: Matrix,
    start: Matrix,
    c: Matrix,
    shape: tuple[int, int, int],
    floor: float,
    soon: tuple[Matrix, Matrix],
    soon_rows: int,
) -> None:
    """c = max(start + a·b, floor), of shape (rows, columns, depth). Only `a` may be turned.

    Meanwhile the first `soon_rows` rows of two matrices are fetched from memory, a little with each tile.
    """
    rows, columns, depth = shape
    vectors = -(-columns // LANES)
    panels = -(-vectors // TILE_VECTORS)
    span = -(-vectors // panels) * LANES if panels > 1 else columns
    tiles = max(rows // TILE_ROWS, 1)
    one = other = 0  # lines for each tile
    if soon_rows:
        one = -(-soon_rows * soon[0][1] // (LINE * panels * tiles))
        other = -(-soon_rows * soon[1][1] // (LINE * panels * tiles))
    for panel in range(panels):
        done = panel * tiles * LINE * 4
        fetch = (soon[0][0] + done * one, one), (soon[1][0] + done * other, other)
        _panel(a, b, start, c, panel * span, rows, min(span, columns - panel * span), depth, floor, fetch)


@routine
def transpose(a: Matrix, out: Matrix, rows: int, columns: int, scale: float) -> None:
    """out = scale·aᵀ, where `a` has those rows and columns."""
    for i in range(0, rows, LANES):
        for j in range(0, columns, LANES):
            _turn_square(a, out, i, j, rows - i, columns - j, scale)


@kernel
def aligned(size: int) -> np.ndarray:
    """Room that starts on a cache line, so that no vector straddles two."""
    space = np.empty(size + LINE, np.float32)
    skip = (LINE - np.int64(space.ctypes.data) // 4 % LINE) % LINE
    return space[skip : skip + size]


def _entry(builder: Any, of: Any, row: Any, column: Any) -> tuple[Any, Any]:
    return builder.inttoptr(of[0], F32.as_pointer()), builder.add(builder.mul(row, of[1]), column)


def _opaque(builder: Any, data: Any, offset: Any) -> Any:
    """An address that keeps its own register. LLVM would derive each row's from the last, in series."""
    return builder.asm(
        ir.FunctionType(data.type, [data.type]), "", "=r,0", [builder.gep(data, [offset])], False
    )


@primitive(types.void, _MATRIX, _MATRIX, *[INDEX] * 4, vector)
def _turn_square(
    builder: Any, a: Any, out: Any, top: Any, left: Any, rows: Any, columns: Any, scale: Any
) -> None:
    """Up to LANES rows and columns. Each perfect shuffle rotates the bits of an entry's place by one."""
    last = builder.sub(rows, I64(1))
    square = []
    for row in map(I64, range(LANES)):
        real = builder.add(top, builder.select(builder.icmp_signed("<", row, last), row, last))
        square.append(emit_load(builder, *_entry(builder, a, real, left), columns))
    half = LANES // 2
    zipped = [
        ir.Constant(ir.VectorType(ir.IntType(32), LANES), [at + k // 2 + k % 2 * LANES for k in range(LANES)])
        for at in (0, half)
    ]
    for _ in range(half.bit_length()):
        square = [builder.shuffle_vector(square[k], square[k + half], z) for k in range(half) for z in zipped]
    for column, value in zip(map(I64, range(LANES)), square, strict=True):
        with builder.if_then(builder.icmp_signed("<", column, columns)):
            into = _entry(builder, out, builder.add(left, column), top)
            emit_store(builder, *into, rows, builder.fmul(value, scale))


@primitive(types.void, *[_MATRIX] * 4, *[INDEX] * 4, vector, ((INDEX, INDEX), (INDEX, INDEX)))
def _panel(
    builder: Any,
    a: Any,
    b: Any,
    start: Any,
    c: Any,
    first: Any,
    rows: Any,
    columns: Any,
    depth: Any,
    floor: Any,
    fetch: Any,
) -> None:
    """`product` for up to TILE_VECTORS vectors of columns from `first` on, a tile of rows at a time."""

    at = partial(_entry, builder)

    def fetch_some(number: Any) -> None:
        for address, lines in fetch:
            with cgutils.for_range(builder, lines) as loop:
                line = builder.add(builder.mul(number, lines), loop.index)
                emit_prefetch(builder, *at([address, I64(LINE)], line, I64(0)), level=2)

    def tile(indices: list[Any], spans: list[tuple[Any, Any]]) -> None:
        sums = [[cgutils.alloca_once_value(builder, ZEROS) for _ in spans] for _ in indices]
        entries = [
            (slot, row, to, n)
            for slots, row in zip(sums, indices, strict=True)
            for slot, (to, n) in zip(slots, spans, strict=True)
        ]
        with builder.if_then(builder.icmp_signed("!=", start[0], I64(0))):
            for slot, row, to, n in entries:
                builder.store(emit_load(builder, *at(start, row, to), n), slot)
        lefts = [_opaque(builder, *at(a, row, I64(0))) for row in indices]

        def multiply(counts: list[Any]) -> None:
            with cgutils.for_range(builder, depth) as loop:
                right = [
                    emit_masked_load(builder, *at(b, loop.index, to), n)
                    for (to, _), n in zip(spans, counts, strict=True)
                ]
                for row, slots in zip(lefts, sums, strict=True):
                    left = emit_spread(
                        builder, builder.load(builder.gep(row, [builder.mul(loop.index, a[2])]))
                    )
                    for slot, value in zip(slots, right, strict=True):
                        builder.store(emit_fma(builder, left, value, builder.load(slot)), slot)

        counts = [n for _, n in spans]
        if WIDE:
            multiply(counts)
        else:  # a mask costs an instruction
            emit_whole_or_part(
                builder, counts[-1], lambda: multiply([I64(LANES)] * len(spans)), lambda: multiply(counts)
            )
        for slot, row, to, n in entries:
            emit_store(builder, *at(c, row, to), n, emit_maximum(builder, builder.load(slot), floor))

    def tiles(counts: list[Any]) -> None:
        spans = [(builder.add(first, I64(LANES * v)), count) for v, count in enumerate(counts)]
        height = 8 if len(spans) == 1 else TILE_ROWS  # enough sums in flight to hide the latency
        whole = builder.sub(rows, builder.srem(rows, I64(height)))
        with cgutils.for_range_slice(builder, I64(0), whole, I64(height)) as (top, number):
            fetch_some(number)
            tile([builder.add(top, I64(r)) for r in range(height)], spans)
        with builder.if_then(builder.icmp_signed("<", whole, rows)):
            # Rows past the end repeat the last one, and store the same values again.
            last = builder.sub(rows, I64(1))
            rest = [builder.add(whole, I64(r)) for r in range(height - 1)]
            tile([builder.select(builder.icmp_signed("<", row, last), row, last) for row in rest], spans)

    emit_by_vectors(builder, columns, TILE_VECTORS, tiles)
