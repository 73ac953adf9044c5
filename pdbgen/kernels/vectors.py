"""Short vectors of unsigned integers as values in kernels. LLVM maps them to the registers that there are.

Arithmetic wraps around, and a plain integer beside a vector stands for every lane. A comparison gives a *mask*:
an int64 with a bit for each lane.
"""

import operator
from collections.abc import Callable, Sequence
from itertools import batched
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from pdbgen.kernels.intrinsics import has_feature, instruction

Vector = Any
LANES = 64
"""The length of the byte vectors that `permute` and `lanes_in` work on."""

_I1, _I8, _I32, _I64 = (ir.IntType(bits) for bits in (1, 8, 32, 64))
_BYTES = ir.VectorType(_I8, LANES)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int, count: int) -> None:
        self.bits, self.count = bits, count
        super().__init__(f"Vector{bits}x{count}")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(ir.IntType(self.bits), self.count)


register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def _resize(builder: Any, value: Any, kind: Any) -> Any:
    bits, new_bits = (getattr(each, "element", each).width for each in (value.type, kind))
    return value if bits == new_bits else (builder.zext if bits < new_bits else builder.trunc)(value, kind)


def _as_vector(builder: Any, value: Any, kind: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(kind(None), _resize(builder, value, kind.element), _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, kind.count)(None))


def _flags(builder: Any, mask: Any, count: int) -> Any:
    return builder.bitcast(_resize(builder, mask, ir.IntType(count)), ir.VectorType(_I1, count))


def _loaded(builder: Any, start: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(start, kind.as_pointer()), align=1)


def _lanes(builder: Any, first: Any, second: Any, numbers: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(numbers))(list(numbers)))


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _common_type(*kinds: Any) -> Any:
    """The one vector type among operands that are otherwise integers, or None."""
    vectors = {kind for kind in kinds if not isinstance(kind, types.Integer)}
    return vectors.pop() if len(vectors) == 1 and all(isinstance(kind, _VectorType) for kind in vectors) else None


def _define(functions: list[Callable[..., Any]], emit: Callable[[Any, Any, Any], Any], is_test: bool = False) -> None:
    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, args: Any, keywords: Any) -> Any:
            kind = _common_type(*args) if len(args) == 2 else None
            operands = [types.int64 if isinstance(each, types.Integer) else each for each in args]
            return None if kind is None else (types.int64 if is_test else kind)(*operands)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = _common_type(*signature.args).llvm
        result = emit(builder, *(_as_vector(builder, value, kind) for value in args))
        return _resize(builder, builder.bitcast(result, ir.IntType(kind.count)), _I64) if is_test else result

    for function in functions:
        infer_global(function)(Typing)
        for operands in ((_VectorType, _VectorType), (_VectorType, types.Integer), (types.Integer, _VectorType)):
            lower_builtin(function, *operands)(lower)


def _arithmetic(name: str, method: str) -> None:
    _define([getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")], getattr(ir.IRBuilder, method))


def _comparison(function: Callable[..., Any], symbol: str) -> None:
    _define([function], lambda builder, left, right: builder.icmp_unsigned(symbol, left, right), is_test=True)


_METHODS = {"and": "and_", "or": "or_", "lshift": "shl", "rshift": "lshr"}
for _name in ("add", "sub", "mul", "xor", *_METHODS):
    _arithmetic(_name, _METHODS.get(_name, _name))
for _function, _symbol in ((operator.eq, "=="), (operator.ne, "!="), (operator.lt, "<"), (operator.gt, ">")):
    _comparison(_function, _symbol)


@instruction
def load(typing: Any, start: Any, count: Any) -> Any:
    """`count`, a constant, elements from a pointer that need not be aligned."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    kind = _VectorType(start.dtype.bitwidth, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _loaded(builder, args[0], kind.llvm)

    return kind(start, count), emit


@instruction
def store(typing: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[1], builder.bitcast(args[0], vector.llvm.as_pointer()), align=1)
        return context.get_dummy_value()

    return (types.void(start, vector), emit) if start.dtype.bitwidth == vector.bits else None


@instruction
def filled(typing: Any, dtype: Any, count: Any, value: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None
    kind = _VectorType(dtype.instance_type.bitwidth, count.literal_value)
    return kind(dtype, count, types.int64), lambda context, builder, _, args: _as_vector(builder, args[2], kind.llvm)


@instruction
def converted(typing: Any, vector: Any, dtype: Any) -> Any:
    """Each lane widened with zeros, or cut, to the size of a NumPy type."""
    kind = _VectorType(dtype.instance_type.bitwidth, vector.count)
    return kind(vector, dtype), lambda context, builder, signature, args: _resize(builder, args[0], kind.llvm)


@instruction
def reinterpreted(typing: Any, vector: Any, dtype: Any) -> Any:
    """The same bits, as lanes of another size."""
    bits = dtype.instance_type.bitwidth
    kind = _VectorType(bits, vector.bits * vector.count // bits)
    return kind(vector, dtype), lambda context, builder, signature, args: builder.bitcast(args[0], kind.llvm)


@instruction
def leading(typing: Any, vector: Any, count: Any) -> Any:
    """The first `count`, a constant, of its lanes. On narrow registers, the work for the others is then left out."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    kind = _VectorType(vector.bits, count.literal_value)
    return kind(vector, count), lambda context, builder, _, args: _lanes(builder, args[0], args[0], range(kind.count))


@instruction
def where(typing: Any, mask: Any, when_set: Any, otherwise: Any) -> Any:
    kind = _common_type(when_set, otherwise)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choices = (_as_vector(builder, value, kind.llvm) for value in args[1:])
        return builder.select(_flags(builder, args[0], kind.count), *choices)

    return kind(types.int64, when_set, otherwise), emit


@instruction
def gather(typing: Any, addresses: Any, dtype: Any) -> Any:
    """The element of a NumPy type at each of a vector of addresses."""
    kind = _VectorType(dtype.instance_type.bitwidth, addresses.count)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = builder.inttoptr(args[0], ir.VectorType(kind.llvm.element.as_pointer(), kind.count))
        name = f"llvm.masked.gather.v{kind.count}i{kind.bits}.v{kind.count}p0"
        return _call(
            builder, name, kind.llvm, pointers, _I32(1), _flags(builder, _I64(-1), kind.count), kind.llvm(None)
        )

    return kind(addresses, dtype), emit


@instruction
def lanes_in(typing: Any, mask: Any) -> Any:
    """The numbers of a mask's set bits in rising order, as the first of 64 bytes. The rest are any lanes' numbers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not has_feature(context, "avx512vbmi2"):
            return _lanes_by_bytes(builder, args[0])
        numbers, flags = _BYTES(list(range(LANES))), _flags(builder, args[0], LANES)
        return _call(builder, "llvm.experimental.vector.compress.v64i8", _BYTES, numbers, flags, _BYTES(None))

    return _VectorType(8, LANES)(types.int64), emit


def _lanes_by_bytes(builder: Any, mask: Any) -> Any:
    """Each byte of the mask appends its lanes from a table. That makes a tile search 2% quicker than LLVM's own."""
    words = [int.from_bytes(bytes(bit for bit in range(8) if byte >> bit & 1), "little") for byte in range(256)]
    table = cgutils.global_constant(builder, "lanes_of_bytes", ir.ArrayType(_I64, len(words))(words))
    found, count = cgutils.alloca_once(builder, _BYTES), _I64(0)
    builder.store(_BYTES(None), found)
    for first in range(0, LANES, 8):
        byte = builder.and_(builder.lshr(mask, _I64(first)), _I64(255))
        lanes = builder.add(builder.load(builder.gep(table, [_I64(0), byte])), _I64(first * 0x0101010101010101))
        builder.store(lanes, cgutils.pointer_add(builder, found, count, _I64.as_pointer()), align=1)
        count = builder.add(count, builder.ctpop(byte))
    return builder.load(found)


@instruction
def permute(typing: Any, table: Any, indices: Any) -> Any:
    """`table[indices % 64]`, for a vector of 64 bytes and a pointer to as many."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if has_feature(context, "avx512vbmi"):
            return _call(builder, "llvm.x86.avx512.permvar.qi.512", _BYTES, _loaded(builder, args[0], _BYTES), args[1])
        if has_feature(context, "avx2"):
            return _permute_by_halves(builder, *args)
        return _permute_by_quarters(builder, _loaded(builder, args[0], _BYTES), args[1])

    is_typed = isinstance(table, types.CPointer) and indices == _VectorType(8, LANES)
    return (indices(table, indices), emit) if is_typed else None


def _permute_by_halves(builder: Any, table: Any, indices: Any) -> Any:
    """AVX2 looks up 32 bytes in 16. So each quarter of the table is tried, and bits 4 and 5 choose among them."""
    half_type, pairs_type = ir.VectorType(_I8, 32), ir.VectorType(ir.IntType(16), 16)

    def call(name: str, *operands: Any) -> Any:
        return _call(builder, f"llvm.x86.avx2.{name}", half_type, *operands)

    start = builder.bitcast(table, ir.VectorType(_I8, 16).as_pointer())
    loaded = (builder.load(builder.gep(start, [_I32(number)]), align=1) for number in range(4))
    quarters = [_lanes(builder, each, each, range(32)) for each in loaded]
    halves = []
    for chosen in (_lanes(builder, indices, indices, range(first, first + 32)) for first in (0, 32)):
        within = builder.and_(chosen, half_type([15] * 32))
        found = [call("pshuf.b", quarter, within) for quarter in quarters]
        for bit in (4, 5):
            # Not a `select`: LLVM takes its flags apart one by one if it lifts them out of a loop.
            at_top = builder.shl(builder.bitcast(chosen, pairs_type), pairs_type([7 - bit] * 16))
            found = [
                call("pblendvb", *two, builder.bitcast(at_top, half_type)) for two in batched(found, 2, strict=True)
            ]
        halves += found
    return _lanes(builder, halves[0], halves[1], range(LANES))


def _permute_by_quarters(builder: Any, table: Any, indices: Any) -> Any:
    """Spelt as lookups in 16 bytes, a pattern that LLVM turns into one shuffle instruction on x86 and Arm."""
    quarter_type = ir.VectorType(_I8, 16)
    tables, wanted = (cgutils.alloca_once(builder, _BYTES) for _ in range(2))
    builder.store(table, tables)
    builder.store(indices, wanted)

    def quarter(slot: Any, number: Any) -> Any:
        return builder.gep(builder.bitcast(slot, quarter_type.as_pointer()), [number])

    with cgutils.for_range(builder, _I32(4)) as output:
        chosen, result = builder.load(quarter(wanted, output.index)), quarter(wanted, output.index)
        within = builder.and_(chosen, quarter_type([15] * 16))
        part = builder.and_(builder.lshr(chosen, quarter_type([4] * 16)), quarter_type([3] * 16))
        with cgutils.for_range(builder, _I8(4)) as source:
            values, found = builder.load(quarter(tables, source.index)), quarter_type(None)
            for lane in map(_I32, range(16)):
                value = builder.extract_element(values, builder.extract_element(within, lane))
                found = builder.insert_element(found, value, lane)
            is_here = builder.icmp_unsigned("==", part, _as_vector(builder, source.index, quarter_type))
            builder.store(builder.select(is_here, found, builder.load(result)), result)
    return builder.load(wanted)
