"""A float32 vector type for numba kernels.

Rows here are 8 to 100 numbers long, too short for the compiler's own vectoriser. The operations are
LLVM's portable ones, so they compile for any processor. Arrays are C-contiguous and addressed by flat
offset, without bounds checks; `count` says how many lanes are meant, and the rest read as zero.
"""

import math
import operator
from collections.abc import Callable
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

_WIDE = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
LANES = 16 if _WIDE else 8
TILE_ROWS, TILE_VECTORS = 6, 4 if _WIDE else 2  # a tile's sums must fit in the registers
AHEAD = 1024  # entries

_I32, _I64, _F32 = ir.IntType(32), ir.IntType(64), ir.FloatType()
_FLOATS, _INTEGERS = ir.VectorType(_F32, LANES), ir.VectorType(_I32, LANES)


class _Vector(types.Type):
    pass


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: Any) -> None:
        super().__init__(manager, vector_type, _FLOATS)


vector = _Vector("hype.vector")


def _floats(value: float) -> Any:
    return ir.Constant(_FLOATS, [value] * LANES)


def _integers(value: int) -> Any:
    return ir.Constant(_INTEGERS, [value] * LANES)


def _spread(builder: Any, scalar: Any) -> Any:
    one = builder.insert_element(ir.Constant(ir.VectorType(scalar.type, LANES), None), scalar, _I32(0))
    return builder.shuffle_vector(one, one, _integers(0))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _mask(builder: Any, count: Any) -> Any:
    lanes = ir.Constant(_INTEGERS, list(range(LANES)))
    return builder.icmp_signed("<", lanes, _spread(builder, builder.trunc(count, _I32)))


def _address(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _FLOATS.as_pointer())


def _load(builder: Any, data: Any, offset: Any, count: Any) -> Any:
    arguments = _address(builder, data, offset), _I32(4), _mask(builder, count), _floats(0)
    return _call(builder, f"llvm.masked.load.v{LANES}f32.p0", _FLOATS, *arguments)


def _store(builder: Any, data: Any, offset: Any, count: Any, value: Any) -> None:
    arguments = value, _address(builder, data, offset), _I32(4), _mask(builder, count)
    _call(builder, f"llvm.masked.store.v{LANES}f32.p0", ir.VoidType(), *arguments)


def _prefetch(builder: Any, data: Any, offset: Any) -> None:
    """Ask for a cache line. The address need not be valid."""
    address = builder.bitcast(builder.gep(data, [offset]), ir.IntType(8).as_pointer())
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))


def _reading_ahead(access: Callable[..., Any]) -> Callable[..., Any]:
    """Kernels sweep their arrays upwards, but masked accesses do not set off the processor's own prefetch."""

    def emit(builder: Any, data: Any, offset: Any, *rest: Any) -> Any:
        _prefetch(builder, data, builder.add(offset, _I64(AHEAD)))
        return access(builder, data, offset, *rest)

    return emit


def _fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return _call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, a, b, c)


def _maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), b, a)  # keeps a NaN in `a`


def _operation(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an operation for kernels from `emit(builder, *values)`.

    For a parameter of type None, `emit` gets the data pointer of an array. A number given for a vector
    fills every lane.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def convert(wanted: Any, kind: Any, value: Any) -> Any:
                if wanted is None:
                    return context.make_array(kind)(context, builder, value).data
                if wanted == vector and kind != vector:
                    return _spread(builder, context.cast(builder, value, kind, types.float32))
                return context.cast(builder, value, kind, wanted)

            given = signature.args[0].types, cgutils.unpack_tuple(builder, values[0])
            emitted = emit(builder, *(convert(*each) for each in zip(parameters, *given, strict=True)))
            return context.get_dummy_value() if result is types.void else emitted

        def typed(_: Any, *kinds: Any) -> Any:
            return result(types.StarArgTuple.from_types(kinds)), generate

        return intrinsic(typed)

    return define


_INDEX = types.int64

load = _operation(vector, None, _INDEX, _INDEX)(_reading_ahead(_load))
store = _operation(types.void, None, _INDEX, _INDEX, vector)(_reading_ahead(_store))
splat = _operation(vector, vector)(lambda _, value: value)
fma = _operation(vector, vector, vector, vector)(_fma)
maximum = _operation(vector, vector, vector)(_maximum)
sqrt = _operation(vector, vector)(lambda builder, x: _call(builder, f"llvm.sqrt.v{LANES}f32", _FLOATS, x))


def _define_arithmetic(symbol: Any, name: str) -> None:
    operation = _operation(vector, vector, vector)(lambda builder, a, b: getattr(builder, name)(a, b))
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if vector in (a, b) else None)


for _symbol, _name in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_arithmetic(getattr(operator, _symbol), _name)
    _define_arithmetic(getattr(operator, f"i{_symbol}"), _name)


@_operation(types.void, None, _INDEX, _INDEX, vector)
@_reading_ahead
def add_to(builder: Any, data: Any, offset: Any, count: Any, value: Any) -> None:
    _store(builder, data, offset, count, builder.fadd(_load(builder, data, offset, count), value))


@_operation(vector, vector, vector)
def where_positive(builder: Any, test: Any, value: Any) -> Any:
    """`value` where `test` is above 0, and 0 elsewhere."""
    return builder.select(builder.fcmp_ordered(">", test, _floats(0)), value, _floats(0))


@_operation(types.float32, vector)
def total(builder: Any, value: Any) -> Any:
    """The sum of the lanes."""
    lanes = LANES
    while lanes := lanes // 2:
        halves = (ir.Constant(ir.VectorType(_I32, lanes), list(range(at, at + lanes))) for at in (0, lanes))
        value = builder.fadd(*(builder.shuffle_vector(value, value, half) for half in halves))
    return builder.extract_element(value, _I32(0))


@_operation(vector, vector)
def exp(builder: Any, x: Any) -> Any:
    """For x ≤ 0, to float32's precision; 0 below -80. As 2ⁿ·eʳ, with Taylor's series for |r| ≤ ln(2)/2."""
    magic = 1.5 * 2**23  # adding it rounds to a whole number, and leaves that in the low bits
    shifted = _fma(builder, x, _floats(1 / math.log(2)), _floats(magic))
    n, coarse = builder.fsub(shifted, _floats(magic)), 0.693359375
    r = _fma(builder, n, _floats(coarse - math.log(2)), _fma(builder, n, _floats(-coarse), x))
    series = _floats(1 / math.factorial(6))
    for power in reversed(range(6)):
        series = _fma(builder, series, r, _floats(1 / math.factorial(power)))
    exponent = builder.shl(builder.add(builder.bitcast(shifted, _INTEGERS), _integers(127)), _integers(23))
    result = builder.fmul(series, builder.bitcast(exponent, _FLOATS))
    return builder.select(builder.fcmp_ordered("<", x, _floats(-80)), _floats(0), result)


@_operation(vector, _INDEX, _INDEX, vector)
def kept(builder: Any, seed: Any, offset: Any, rate: Any) -> Any:
    """Dropout's factors, 0 or 1 / (1 - rate), as a hash of the offset: the backward pass needs no mask."""
    x = builder.add(_spread(builder, builder.trunc(offset, _I32)), ir.Constant(_INTEGERS, list(range(LANES))))
    x = builder.add(builder.mul(x, _integers(0x61C88647)), _spread(builder, builder.trunc(seed, _I32)))
    for shift, factor in (16, 0x7FEB352D), (15, 0x2C1B3C6D):
        x = builder.mul(builder.xor(x, builder.lshr(x, _integers(shift))), _integers(factor))
    draw = builder.sitofp(builder.lshr(x, _integers(8)), _FLOATS)
    dropped = builder.fcmp_ordered("<", draw, builder.fmul(rate, _floats(2**24)))
    return builder.select(dropped, _floats(0), builder.fdiv(_floats(1), builder.fsub(_floats(1), rate)))


_MATRIX = (None, _INDEX, _INDEX)  # an array, the offset of the first entry, and the step between rows


@_operation(types.void, *_MATRIX, _INDEX, *_MATRIX, *_MATRIX, *_MATRIX, _INDEX, _INDEX, _INDEX, vector)
def panel(builder: Any, *values: Any) -> None:
    """c = max(start + a·b, floor) for up to TILE_VECTORS vectors of columns, a tile of rows at a time.

    Arguments: a and its step between columns, b, start, c, then rows, columns, depth and floor.
    """
    (a, a_step), b, start, c = (values[:3], values[3]), values[4:7], values[7:10], values[10:13]
    rows, columns, depth, floor = values[13:]

    def at(matrix: Any, row: Any, column: Any) -> tuple[Any, Any]:
        return matrix[0], builder.add(builder.add(matrix[1], builder.mul(row, matrix[2])), column)

    def tile(indices: list[Any], spans: list[tuple[Any, Any]]) -> None:
        sums = [
            [cgutils.alloca_once_value(builder, _load(builder, *at(start, row, to), n)) for to, n in spans]
            for row in indices
        ]
        for row, (to, _) in product(indices, spans if len(spans) > 2 else []):
            _prefetch(builder, *at(c, builder.add(row, _I64(len(indices))), to))
        with cgutils.for_range(builder, depth) as loop:
            right = [_load(builder, *at(b, loop.index, to), n) for to, n in spans]
            for row, slots in zip(indices, sums, strict=True):
                data, offset = at(a, row, builder.mul(loop.index, a_step))
                left = _spread(builder, builder.load(builder.gep(data, [offset])))
                for slot, value in zip(slots, right, strict=True):
                    builder.store(_fma(builder, left, value, builder.load(slot)), slot)
        for row, slots in zip(indices, sums, strict=True):
            for slot, (to, n) in zip(slots, spans, strict=True):
                _store(builder, *at(c, row, to), n, _maximum(builder, builder.load(slot), floor))

    needed, last = (
        builder.sdiv(builder.add(columns, _I64(LANES - 1)), _I64(LANES)),
        builder.sub(rows, _I64(1)),
    )
    for vectors in range(1, TILE_VECTORS + 1):
        with builder.if_then(builder.icmp_signed("==", needed, _I64(vectors))):
            counts = [_I64(LANES)] * (vectors - 1) + [builder.sub(columns, _I64(LANES * (vectors - 1)))]
            spans = [(_I64(LANES * v), count) for v, count in enumerate(counts)]
            height = 8 if vectors == 1 else TILE_ROWS  # enough sums in flight to hide the latency
            whole = builder.sub(rows, builder.srem(rows, _I64(height)))
            with cgutils.for_range_slice(builder, _I64(0), whole, _I64(height)) as (first, _):
                tile([builder.add(first, _I64(r)) for r in range(height)], spans)
            with builder.if_then(builder.icmp_signed("<", whole, rows)):
                # Rows past the end repeat the last one, and store the same values again.
                rest = [builder.add(whole, _I64(r)) for r in range(height - 1)]
                tile([builder.select(builder.icmp_signed("<", row, last), row, last) for row in rest], spans)
