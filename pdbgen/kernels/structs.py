"""Mutable records that kernels pass by address, for recursive searches and linked structures.

A NamedTuple of arrays is copied at every call that is not inlined, and cannot change. A struct is one pointer. Its
fields are numbers, pointers, routines and other structs. One at address 0 is false, and stands for "none".
"""

import ctypes
from annotationlib import Format, ForwardRef, get_annotations
from typing import Annotated, Any, ClassVar, Protocol, Self, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model, type_callable, typeof_impl

from pdbgen.kernels.intrinsics import instruction

Int32 = Annotated[int, types.int32]
"""Stored in four bytes, and read as an int64 like any other integer."""
Int32s = Annotated[Any, types.CPointer(types.int32)]
UInt8s = Annotated[Any, types.CPointer(types.uint8)]
Float64s = Annotated[Any, types.CPointer(types.float64)]
Int64s = Annotated[Any, types.CPointer(types.int64)]


class Struct(ctypes.Structure):
    """Python reads and writes the same memory, and sees each field that is not a number as an address."""

    field_types: ClassVar[dict[str, Any]]

    @classmethod
    def of(cls, **fields: Any) -> Self:
        """Other fields are 0. The arrays, structs and routines given here live as long as the result."""
        made = cls()
        made.__dict__["referents"] = fields
        for name, value in fields.items():
            assert name in cls.field_types, name
            setattr(
                made, name, value.ctypes.data if isinstance(value, np.ndarray) else getattr(value, "address", value)
            )
        return made

    @property
    def address(self) -> int:
        return ctypes.addressof(self)


def struct[Layout: Struct](layout: type[Layout]) -> type[Layout]:
    """Lays out the annotated fields. One may have the struct's own type."""

    def kernel_type(annotation: Any) -> Any:
        if annotation in (int, float):
            return types.int64 if annotation is int else types.float64
        if isinstance(annotation, ForwardRef) and annotation.__forward_arg__ == layout.__name__:
            return _StructType(layout)
        return _StructType(annotation) if isinstance(annotation, type) else annotation.__metadata__[0]

    annotations = get_annotations(layout, format=Format.FORWARDREF)
    layout.field_types = {name: kernel_type(each) for name, each in annotations.items()}
    stored: dict[Any, Any] = {types.int32: ctypes.c_int32, types.float64: ctypes.c_double}
    layout._fields_ = [(name, stored.get(kind, ctypes.c_int64)) for name, kind in layout.field_types.items()]
    return layout


def function_pointer(signature: Any) -> Any:
    """The type of a field that holds a `compiling.routine`, and that kernels can call."""
    return types.ExternalFunctionPointer(signature, get_pointer=None)


class _StructType(types.Type):  # type: ignore[misc]
    def __init__(self, layout: type[Struct]) -> None:
        self.layout = layout
        super().__init__(f"{layout.__module__}.{layout.__name__}")


register_model(_StructType)(models.OpaqueModel)
_typeof_other_class = typeof_impl.dispatch(type)


@typeof_impl.register(type(Struct))  # type: ignore[untyped-decorator]
def _typeof_layout(value: Any, context: Any) -> Any:
    return types.TypeRef(_StructType(value)) if issubclass(value, Struct) else _typeof_other_class(value, context)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, owner: _StructType, name: str) -> Any:
        kind = owner.layout.field_types.get(name)
        return types.int64 if kind == types.int32 else kind


def _field(context: Any, builder: Any, owner: _StructType, start: Any, name: str) -> Any:
    stored = context.get_value_type(owner.layout.field_types[name])
    return builder.bitcast(
        builder.gep(start, [ir.IntType(64)(getattr(owner.layout, name).offset)]), stored.as_pointer()
    )


@lower_getattr_generic(_StructType)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, owner: _StructType, start: Any, name: str) -> Any:
    value = builder.load(_field(context, builder, owner, start, name))
    return builder.sext(value, ir.IntType(64)) if owner.layout.field_types[name] == types.int32 else value


@lower_setattr_generic(_StructType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    owner, given = signature.args
    value = context.cast(builder, args[1], given, owner.layout.field_types[name])
    builder.store(value, _field(context, builder, owner, args[0], name))


@type_callable(bool)  # type: ignore[untyped-decorator]
def _type_truth(context: Any) -> Any:
    return lambda value: types.boolean if isinstance(value, _StructType) else None


@lower_builtin(bool, _StructType)  # type: ignore[untyped-decorator]
def _truth(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.is_not_null(builder, args[0])


def _define_struct_at(typing: Any, layout: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[1], cgutils.voidptr_t)

    return layout.instance_type(layout, types.int64), emit


class _Caster(Protocol):
    def __call__[Layout: Struct](self, layout: type[Layout], address: int) -> Layout: ...


struct_at = cast(_Caster, instruction(_define_struct_at))
"""For kernels: the struct of this layout at an address. `intrinsics.address_of` is the inverse."""
