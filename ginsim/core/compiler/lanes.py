"""Short vectors of floats held in registers, for compiled code only.

They take `+` and `*`. Nothing is fused or reordered, so every CPU gives the same bits.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numba.np.arrayobj import populate_array

from ginsim.core.compiler.bits import I64


class Lanes(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype = dtype
        self.width = width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, offset: Any, lanes: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), context.get_value_type(lanes).as_pointer())


def _spread(builder: Any, vector: Any, value: Any) -> Any:
    first = builder.insert_element(vector(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, offset: Any, width: Any) -> Any:
    """`width` elements of a contiguous array, from a flat offset. No bounds are checked."""
    lanes = Lanes(array.dtype, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, array, args[0], args[1], lanes), align=4)

    return lanes(array, types.int64, width), emit


@intrinsic
def store(typing: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, array, args[0], args[1], lanes), align=4)

    return types.void(array, types.int64, lanes), emit


@intrinsic
def spread(typing: Any, value: Any, like: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(builder, context.get_value_type(like), args[0])

    return like(like.dtype, like), emit


@intrinsic
def positive_part(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = args[0].type(None)
        return builder.select(builder.fcmp_ordered(">", args[0], zero), args[0], zero)

    return lanes(lanes), emit


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the lanes, whose number must be a power of two."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0]
        while (half := vector.type.count // 2) > 0:
            picks = ir.VectorType(cgutils.int32_t, half)
            low = builder.shuffle_vector(vector, vector, picks(list(range(half))))
            high = builder.shuffle_vector(vector, vector, picks(list(range(half, 2 * half))))
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, cgutils.int32_t(0))

    return lanes.dtype(lanes), emit


def room_on_stack(size: int) -> Any:
    """A function that gives room for so many float32. It must not outlive the one that asks."""

    @intrinsic
    def room(typing: Any) -> Any:
        kind = types.float32[::1]

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            array = context.make_array(kind)(context, builder)
            data = cgutils.alloca_once(builder, context.get_data_type(kind.dtype), size=size)
            populate_array(array, data, [I64(size)], [I64(4)], I64(4), meminfo=None)
            return array._getvalue()

        return kind(), emit

    return room


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        return left(left, left), lambda _, builder, __, args: getattr(builder, instruction)(*args)

    @overload(operation, strict=False, jit_options={"forceinline": True})
    def choose(left: Any, right: Any) -> Any:
        if not isinstance(left, Lanes):
            return None
        if isinstance(right, Lanes):
            return lambda left, right: apply(left, right)
        return lambda left, right: apply(left, spread(right, left))


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
