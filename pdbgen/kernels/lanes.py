"""Thirty-two unsigned bytes as one value, for kernels. LLVM maps it to the vector registers that there are."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from pdbgen.kernels.intrinsics import instruction

LANE_COUNT = 32
Lanes = Any

_BYTE, _MASK = ir.IntType(8), ir.IntType(LANE_COUNT)
_VECTOR, _FLAGS = ir.VectorType(_BYTE, LANE_COUNT), ir.VectorType(ir.IntType(1), LANE_COUNT)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), builder.trunc(value, _BYTE), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANE_COUNT)(None))


@instruction
def filled_lanes(typing: Any, value: Any) -> Any:
    return _LANES(types.int64), lambda context, builder, signature, args: _broadcast(builder, args[0])


@instruction
def load_lanes(typing: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.bitcast(args[0], _VECTOR.as_pointer()), align=1)

    return _LANES(start), emit


@instruction
def store_lanes(typing: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[1], builder.bitcast(args[0], _VECTOR.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.void(start, _LANES), emit


@instruction
def add_where(typing: Any, lanes: Any, mask: Any, value: Any) -> Any:
    """Adds `value`, modulo 256, to the lanes whose bit is set in `mask`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.bitcast(builder.trunc(args[1], _MASK), _FLAGS)
        return builder.select(chosen, builder.add(args[0], _broadcast(builder, args[2])), args[0])

    return _LANES(_LANES, types.int64, types.int64), emit


@instruction
def lanes_above(typing: Any, lanes: Any, value: Any) -> Any:
    """A mask of the lanes that exceed `value`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        above = builder.icmp_unsigned(">", args[0], _broadcast(builder, args[1]))
        return builder.zext(builder.bitcast(above, _MASK), ir.IntType(64))

    return types.int64(_LANES, types.int64), emit


@instruction
def union(typing: Any, lanes: Any, other: Any) -> Any:
    """The bits set in either."""
    return _LANES(_LANES, _LANES), lambda context, builder, signature, args: builder.or_(*args)


@instruction
def without(typing: Any, lanes: Any, other: Any) -> Any:
    """The bits set in the first and not in the second."""
    return _LANES(_LANES, _LANES), lambda context, builder, _, args: builder.and_(args[0], builder.not_(args[1]))
