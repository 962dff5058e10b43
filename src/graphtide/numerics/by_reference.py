"""Named tuples that kernels pass to each other as one pointer.

numba spreads a tuple over an argument for each field of each array, some hundreds for a
simulator's state. Writing and optimising those calls is most of the time that compiling takes.
"""

from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

Record = TypeVar("Record", bound=type)


def by_reference(record: Record) -> Record:
    """Kernels may read this ``NamedTuple``'s fields by name, but not make, unpack or return one."""

    @typeof_impl.register(record)  # type: ignore[untyped-decorator]
    def _(value: tuple[Any, ...], context: Any) -> Any:
        fields = [typeof_impl(field, context) for field in value]
        return None if None in fields else _Reference(types.NamedTuple(fields, record))

    return record


class _Reference(types.Type):  # type: ignore[misc]
    def __init__(self, record: Any) -> None:
        self.record = record
        super().__init__(f"&{record}")

    @property
    def key(self) -> Any:
        return self.record


@register_model(_Reference)
class _Pointer(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, reference: _Reference) -> None:
        super().__init__(manager, reference, ir.IntType(8).as_pointer())


@unbox(_Reference)  # type: ignore[untyped-decorator]
def _unbox(reference: _Reference, value: Any, call: Any) -> Any:
    """The fields lie on the stack of the call from Python, which outlives every reader."""
    native = call.unbox(reference.record, value)
    place = cgutils.alloca_once_value(call.builder, native.value)

    def release() -> None:
        if native.cleanup:
            native.cleanup()
        if call.context.enable_nrt:
            call.context.nrt.decref(call.builder, reference.record, call.builder.load(place))

    return NativeValue(call.builder.bitcast(place, cgutils.voidptr_t), native.is_error, release)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        return dict(zip(reference.record.fields, reference.record, strict=True)).get(name)


@lower_getattr_generic(_Reference)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, reference: _Reference, pointer: Any, name: str) -> Any:
    record, place = reference.record, reference.record.fields.index(name)
    fields = builder.bitcast(pointer, context.get_value_type(record).as_pointer())
    field = builder.load(cgutils.gep_inbounds(builder, fields, 0, place))
    # No kernel can change a field, so its load may be moved out of a loop.
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    return impl_ret_borrowed(context, builder, record[place], field)
