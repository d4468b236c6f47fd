"""A float32 vector type for numba kernels.

Rows here are 8 to 100 numbers long, too short for the compiler's own vectoriser. The instructions are
LLVM's portable ones, or fall back on those, so they compile for any processor. Arrays are C-contiguous and
addressed by flat offset, without bounds checks; `count` says how many lanes are meant, and the rest are 0.

Kernels call the primitives. The `emit_` functions write LLVM code, and primitives are made of them.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
WIDE = "+avx512f" in _FEATURES
LANES = 16 if WIDE else 8
LINE = 16  # entries in a cache line
# The polynomial with the least relative error, 10⁻⁷, of those that are exact at 0.
_POWER_OF_TWO = 1, 0.693146978, 0.240222421, 0.0555073374, 0.00967151281, 0.00132647272

_I32 = ir.IntType(32)
I64 = ir.IntType(64)
F32 = ir.FloatType()
_FLOATS = ir.VectorType(F32, LANES)
_INTEGERS = ir.VectorType(_I32, LANES)
ZEROS = ir.Constant(_FLOATS, None)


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


def emit_spread(builder: Any, scalar: Any) -> Any:
    one = builder.insert_element(ir.Constant(ir.VectorType(scalar.type, LANES), None), scalar, _I32(0))
    return builder.shuffle_vector(one, one, _integers(0))


def emit_call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _mask(builder: Any, count: Any) -> Any:
    lanes = ir.Constant(_INTEGERS, list(range(LANES)))
    return builder.icmp_signed("<", lanes, emit_spread(builder, builder.trunc(count, _I32)))


def _address(builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), _FLOATS.as_pointer())


def emit_whole_or_part(builder: Any, count: Any, whole: Callable[[], Any], part: Callable[[], Any]) -> None:
    """Only a row's end is masked. A mask hides a sweep from the prefetcher, and slows some stores."""
    with builder.if_else(builder.icmp_signed(">=", count, I64(LANES)), likely=True) as branches:
        for branch, emit in zip(branches, (whole, part), strict=True):
            with branch:
                emit()


def emit_masked_load(builder: Any, data: Any, offset: Any, count: Any) -> Any:
    arguments = _address(builder, data, offset), _I32(4), _mask(builder, count), ZEROS
    return emit_call(builder, f"llvm.masked.load.v{LANES}f32.p0", _FLOATS, *arguments)


def emit_load(builder: Any, data: Any, offset: Any, count: Any) -> Any:
    slot = cgutils.alloca_once(builder, _FLOATS)
    emit_whole_or_part(
        builder,
        count,
        lambda: builder.store(builder.load(_address(builder, data, offset), align=4), slot),
        lambda: builder.store(emit_masked_load(builder, data, offset, count), slot),
    )
    return builder.load(slot)


def emit_store(builder: Any, data: Any, offset: Any, count: Any, value: Any) -> None:
    address = _address(builder, data, offset)

    def masked() -> None:
        arguments = value, address, _I32(4), _mask(builder, count)
        emit_call(builder, f"llvm.masked.store.v{LANES}f32.p0", ir.VoidType(), *arguments)

    emit_whole_or_part(builder, count, lambda: builder.store(value, address, align=4), masked)


def emit_by_vectors(builder: Any, columns: Any, most: int, emit: Callable[[list[Any]], None]) -> None:
    """Code of its own for each number of vectors that `columns` fill. `emit` gets their counts of lanes."""
    needed = builder.sdiv(builder.add(columns, I64(LANES - 1)), I64(LANES))
    for vectors in range(1, most + 1):
        with builder.if_then(builder.icmp_signed(">=" if vectors == most else "==", needed, I64(vectors))):
            emit([I64(LANES)] * (vectors - 1) + [builder.sub(columns, I64(LANES * (vectors - 1)))])


def emit_prefetch(builder: Any, data: Any, offset: Any, level: int = 1) -> None:
    """Ask for a line in the cache of that level. The address need not be valid."""
    address = builder.bitcast(builder.gep(data, [offset]), ir.IntType(8).as_pointer())
    emit_call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(4 - level), _I32(1))


def emit_fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return emit_call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, a, b, c)


def emit_maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), b, a)  # keeps a NaN in `a`


def primitive(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function for kernels from `emit(builder, *values)`.

    For a parameter of type None, `emit` gets the data pointer of an array, and for a tuple of types a list
    of values. A number given for a vector fills every lane.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def convert(wanted: Any, kind: Any, value: Any) -> Any:
                if isinstance(wanted, tuple):
                    members = zip(wanted, kind.types, cgutils.unpack_tuple(builder, value), strict=True)
                    return [convert(*member) for member in members]
                if wanted is None:
                    return context.make_array(kind)(context, builder, value).data
                if wanted == vector and kind != vector:
                    return emit_spread(builder, context.cast(builder, value, kind, types.float32))
                return context.cast(builder, value, kind, wanted)

            emitted = emit(builder, *convert(parameters, signature.args[0], values[0]))
            return context.get_dummy_value() if result is types.void else emitted

        def typed(_: Any, *kinds: Any) -> Any:
            return result(types.StarArgTuple.from_types(kinds)), generate

        return intrinsic(typed)

    return define


INDEX = types.int64

load = primitive(vector, None, INDEX, INDEX)(emit_load)
store = primitive(types.void, None, INDEX, INDEX, vector)(emit_store)
prefetch = primitive(types.void, None, INDEX)(emit_prefetch)
whole = primitive(INDEX, INDEX)(  # a count of entries, rounded up to whole vectors
    lambda builder, count: builder.and_(builder.add(count, I64(LANES - 1)), I64(-LANES))
)
splat = primitive(vector, vector)(lambda _, value: value)
maximum = primitive(vector, vector, vector)(emit_maximum)
sqrt = primitive(vector, vector)(lambda builder, x: emit_call(builder, f"llvm.sqrt.v{LANES}f32", _FLOATS, x))


def _define_arithmetic(symbol: Any, name: str) -> None:
    arithmetic = primitive(vector, vector, vector)(lambda builder, a, b: getattr(builder, name)(a, b))
    overload(symbol)(lambda a, b: (lambda a, b: arithmetic(a, b)) if vector in (a, b) else None)


for _symbol, _name in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_arithmetic(getattr(operator, _symbol), _name)
    _define_arithmetic(getattr(operator, f"i{_symbol}"), _name)


@primitive(types.void, None, INDEX, INDEX, vector)
def add_to(builder: Any, data: Any, offset: Any, count: Any, value: Any) -> None:
    emit_store(builder, data, offset, count, builder.fadd(emit_load(builder, data, offset, count), value))


@primitive(vector, vector, vector)
def where_positive(builder: Any, test: Any, value: Any) -> Any:
    """`value` where `test` is above 0, and 0 elsewhere."""
    return builder.select(builder.fcmp_ordered(">", test, _floats(0)), value, _floats(0))


@primitive(vector, vector, None, INDEX)
def pick(builder: Any, value: Any, lanes: Any, offset: Any) -> Any:
    """The lanes of `value` that the int32 array `lanes` names from `offset` on."""
    chosen = builder.load(builder.bitcast(builder.gep(lanes, [offset]), _INTEGERS.as_pointer()), align=4)
    if WIDE or "+avx2" in _FEATURES:  # LLVM does not find these by itself
        name = "llvm.x86.avx512.permvar.sf.512" if WIDE else "llvm.x86.avx2.permps"
        return emit_call(builder, name, _FLOATS, value, chosen)
    result = ZEROS
    for lane in map(_I32, range(LANES)):
        entry = builder.extract_element(value, builder.extract_element(chosen, lane))
        result = builder.insert_element(result, entry, lane)
    return result


@primitive(types.float32, vector)
def total(builder: Any, value: Any) -> Any:
    """The sum of the lanes."""
    lanes = LANES
    while lanes := lanes // 2:
        halves = (ir.Constant(ir.VectorType(_I32, lanes), list(range(at, at + lanes))) for at in (0, lanes))
        value = builder.fadd(*(builder.shuffle_vector(value, value, half) for half in halves))
    return builder.extract_element(value, _I32(0))


@primitive(vector, vector)
def exp(builder: Any, x: Any) -> Any:
    """For x ≤ 0, to float32's precision; 0 below -80. As 2ⁿ·2ʳ, with a polynomial for |r| ≤ ½."""
    magic = _floats(1.5 * 2**23)  # adding it rounds to a whole number, and leaves that in the low bits
    shifted = emit_fma(builder, x, _floats(1 / math.log(2)), magic)
    r = emit_fma(builder, x, _floats(1 / math.log(2)), builder.fsub(magic, shifted))
    series = _floats(_POWER_OF_TWO[-1])
    for coefficient in reversed(_POWER_OF_TWO[:-1]):
        series = emit_fma(builder, series, r, _floats(coefficient))
    exponent = builder.shl(builder.bitcast(shifted, _INTEGERS), _integers(23))
    result = builder.bitcast(builder.add(builder.bitcast(series, _INTEGERS), exponent), _FLOATS)
    return builder.select(builder.fcmp_ordered("<", x, _floats(-80)), ZEROS, result)


@primitive(vector, INDEX, INDEX, vector)
def kept(builder: Any, seed: Any, offset: Any, rate: Any) -> Any:
    """Dropout's factors, 0 or 1 / (1 - rate), as a hash of the offset: the backward pass needs no mask."""
    x = builder.add(
        emit_spread(builder, builder.trunc(offset, _I32)), ir.Constant(_INTEGERS, list(range(LANES)))
    )
    x = builder.add(builder.mul(x, _integers(0x61C88647)), emit_spread(builder, builder.trunc(seed, _I32)))
    for shift, factor in (16, 0x7FEB352D), (15, 0x2C1B3C6D):
        x = builder.mul(builder.xor(x, builder.lshr(x, _integers(shift))), _integers(factor))
    draw = builder.sitofp(builder.lshr(x, _integers(8)), _FLOATS)
    dropped = builder.fcmp_ordered("<", draw, builder.fmul(rate, _floats(2**24)))
    return builder.select(dropped, _floats(0), builder.fdiv(_floats(1), builder.fsub(_floats(1), rate)))
