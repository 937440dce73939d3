"""A view in compiled code: a pointer to the table and one to a seat, which only ginsim opens."""

import functools
import hashlib
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import (
    NativeValue,
    intrinsic,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
    typeof_impl,
    unbox,
)

from ginsim.engine.state import (
    SEAT,
    TABLE,
    Array,
    Record,
)

TABLE_TYPE, SEAT_TYPE = numba.from_dtype(TABLE), numba.from_dtype(SEAT)
_INLINED = {"forceinline": True, "error_model": "numpy", "no_cpython_wrapper": True}


def table_of(view: Any) -> Record:
    return view._table


def seat_of(view: Any) -> Record:
    return view._seat


def read_only(array: Array) -> Array:
    copy = array.copy()
    copy.flags.writeable = False
    return copy


def counter_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7]) + 1


class ViewType(types.Type):
    def __init__(self) -> None:
        super().__init__("view")


VIEW = ViewType()


@register_model(ViewType)
class _ViewModel(models.StructModel):
    def __init__(self, manager: Any, kind: ViewType) -> None:
        super().__init__(manager, kind, [("table", TABLE_TYPE), ("seat", SEAT_TYPE)])


@unbox(ViewType)
def _unbox_view(kind: ViewType, view: Any, c: Any) -> Any:
    records = []
    for name, record in (("_table", TABLE_TYPE), ("_seat", SEAT_TYPE)):
        held = c.pyapi.object_getattr_string(view, name)
        native = c.unbox(record, held)
        records.append(native.value)
        native.cleanup()  # the view keeps the memory alive
        c.pyapi.decref(held)
    return NativeValue(cgutils.make_anonymous_struct(c.builder, records))


@intrinsic
def view_of(typing: Any, table: Any, seat: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.make_anonymous_struct(builder, args)

    return VIEW(TABLE_TYPE, SEAT_TYPE), emit


@numba.extending.type_callable(table_of)
def _type_table_of(context: Any) -> Any:
    return lambda view: TABLE_TYPE


@numba.extending.type_callable(seat_of)
def _type_seat_of(context: Any) -> Any:
    return lambda view: SEAT_TYPE


@numba.extending.type_callable(read_only)
def _type_read_only(context: Any) -> Any:
    return lambda array: array.copy(readonly=True)


_lower = numba.extending.lower_builtin
_lower(table_of, ViewType)(lambda _, builder, __, args: builder.extract_value(args[0], 0))
_lower(seat_of, ViewType)(lambda _, builder, __, args: builder.extract_value(args[0], 1))
_lower(read_only, types.Array)(lambda _, builder, __, args: args[0])


@overload(counter_key, strict=False, prefer_literal=True)
def _compile_counter_key(name: Any) -> Any:
    if not isinstance(name, types.StringLiteral):
        raise numba.TypingError('view.count takes a name in quotes, as in view.count("waited")')
    key = counter_key(name.literal_value)
    return lambda name: key


def _as_python(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def plain(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        return result.item() if isinstance(result, np.generic) else result

    return plain


def _publish(view_class: type, name: str) -> None:
    """Makes a member work in compiled code, and give Python its own ints and bools."""
    member = vars(view_class)[name]
    if isinstance(member, property):
        assert member.fget is not None
        register = overload_attribute(ViewType, name, jit_options=_INLINED, strict=False)
        register(lambda self: member.fget)
        setattr(view_class, name, property(_as_python(member.fget)))
    else:
        register = overload_method(
            ViewType, name, jit_options=_INLINED, strict=False, prefer_literal=name == "count"
        )
        register(functools.wraps(member)(lambda *args, **kwargs: member))
        setattr(view_class, name, _as_python(member))


def compile_view(view_class: type) -> tuple[str, ...]:
    """Gives compiled code the public members of the class, and no others. Returns their names."""
    typeof_impl.register(view_class)(lambda value, context: VIEW)
    members = tuple(name for name in vars(view_class) if not name.startswith("_"))
    for name in members:
        _publish(view_class, name)
    return members
