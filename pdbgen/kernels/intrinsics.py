"""Bit counts, raw pointers, prefetching and a clock, for kernels. LLVM provides them on every processor.

Kernels compute in int64 throughout, because Numba makes a float of a uint64 mixed with a signed integer.
"""

import time
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

Pointer = Any
"""Indexed like a flat array, but without the test for a negative index that an array pays on every access."""

widened = cast(Callable[[Any], int], np.int64)
"""Any integer or truth value as an int64. Numba's `int` leaves an unsigned one unsigned."""

_I32, _I64 = ir.IntType(32), ir.IntType(64)


def has_feature(context: Any, name: str) -> bool:
    """Of the processor that Numba compiles for."""
    return f"+{name}" in context.codegen().magic_tuple()[2].split(",")


def instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's `intrinsic`: the definition returns a signature, and a function that emits the code."""
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(definition))


@instruction
def count_bits(typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@instruction
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.true_bit)


@instruction
def highest_bit(typing: Any, word: Any) -> Any:
    """The position of the highest set bit of a word that is not zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.xor(builder.ctlz(args[0], cgutils.true_bit), _I64(63))

    return types.int64(types.int64), emit


@instruction
def scrambled(typing: Any, word: Any) -> Any:
    """A hash whose every bit depends on all of the word's: the two halves of a wide product, combined."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        offset = builder.xor(args[0], _I64(0x2545F4914F6CDD1D))
        product = builder.mul(builder.zext(offset, wide), wide(0x9E3779B97F4A7C15))
        return builder.xor(builder.trunc(product, _I64), builder.trunc(builder.lshr(product, wide(64)), _I64))

    return types.int64(types.int64), emit


@instruction
def pointer(typing: Any, array: Any) -> Any:
    """A pointer to the first element of a contiguous array, or of an array in a record."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), emit


@instruction
def pointer_at(typing: Any, address: Any, dtype: Any) -> Any:
    """A pointer to elements of a NumPy type at an address. Python must keep that memory alive."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(signature.return_type))

    return types.CPointer(dtype.instance_type)(types.int64, dtype), emit


@instruction
def record_at(typing: Any, address: Any, dtype: Any) -> Any:
    """The record of a structured NumPy type at an address."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(signature.return_type))

    return dtype.dtype(types.int64, dtype), emit


@instruction
def on_stack(typing: Any, count: Any) -> Any:
    """A pointer to a constant number of int64, which last until the calling function returns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, _I64, size=count.literal_value)

    return (types.CPointer(types.int64)(count), emit) if isinstance(count, types.IntegerLiteral) else None


@instruction
def address_of(typing: Any, start: Any) -> Any:
    return types.int64(start), lambda context, builder, signature, args: builder.ptrtoint(args[0], _I64)


@instruction
def shifted(typing: Any, start: Any, elements: Any) -> Any:
    """The pointer that many elements further on."""
    return start(start, types.int64), lambda context, builder, signature, args: builder.gep(args[0], [args[1]])


@instruction
def prefetch(typing: Any, start: Any) -> Any:
    """Asks for the cache line at a pointer, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_in_all_caches, as_data = _I32(0), _I32(3), _I32(1)
        builder.call(function, [builder.bitcast(args[0], cgutils.voidptr_t), for_reading, keep_in_all_caches, as_data])
        return context.get_dummy_value()

    return types.void(start), emit


@instruction
def nanoseconds(typing: Any) -> Any:
    """The monotonic clock."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        timespec = cgutils.alloca_once(builder, ir.LiteralStructType([_I64, _I64]))
        kind = ir.FunctionType(_I32, [_I32, timespec.type])
        function = cgutils.get_or_insert_function(builder.module, kind, "clock_gettime")
        builder.call(function, [_I32(time.CLOCK_MONOTONIC), timespec])
        seconds, rest = cgutils.unpack_tuple(builder, builder.load(timespec), 2)
        return builder.add(builder.mul(seconds, _I64(10**9)), rest)

    return types.int64(), emit


@instruction
def extract_bits(typing: Any, word: Any, mask: Any) -> Any:
    """The word's bits at the mask's set positions, packed at the low end."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not has_feature(context, "bmi2"):
            return context.compile_internal(builder, _extract_bit_by_bit, signature, args)
        kind = ir.FunctionType(_I64, [_I64, _I64])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pext.64"), args)

    return types.int64(types.int64, types.int64), emit


def _extract_bit_by_bit(word: int, mask: int) -> int:
    packed, place = 0, 1
    while mask:
        packed |= place if word & mask & -mask else 0
        mask, place = mask & mask - 1, place << 1
    return packed
