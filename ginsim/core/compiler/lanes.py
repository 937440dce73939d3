"""Short vectors of numbers held in registers, for compiled code only.

Floats take `+` and `*`. Nothing is fused or reordered, so every CPU gives the same bits. Integers
take the operators that int64 does, but for division, and `min` and `max`; a comparison gives 1 or
0 in each lane. So a function of shifts and masks serves lanes unchanged. A plain number on either
side stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numba.np.arrayobj import populate_array

from ginsim.core.compiler.bits import I64

# How many int64 are worth putting in lanes. Without a vector popcount, plain registers are faster.
WORDS = 8 if "+avx512vpopcntdq" in cpu_target.target_context.codegen().magic_tuple()[2] else 1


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


def pointer_to(context: Any, builder: Any, kind: Any, array: Any, offset: Any, lanes: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), context.get_value_type(lanes).as_pointer())


def spread_over(builder: Any, vector: Any, value: Any) -> Any:
    first = builder.insert_element(vector(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, offset: Any, width: Any) -> Any:
    """`width` elements of a contiguous array, from a flat offset. No bounds are checked."""
    lanes = Lanes(array.dtype, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(pointer_to(context, builder, array, args[0], args[1], lanes), align=4)

    return lanes(array, types.int64, width), emit


@intrinsic
def store(typing: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(
            args[2], pointer_to(context, builder, array, args[0], args[1], lanes), align=4
        )

    return types.void(array, types.int64, lanes), emit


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
            vector = (builder.add if lanes.dtype in types.integer_domain else builder.fadd)(
                low, high
            )
        return builder.extract_element(vector, cgutils.int32_t(0))

    return lanes.dtype(lanes), emit


def room_on_stack(size: int, dtype: type = np.float32) -> Any:
    """A function that gives room for so many numbers. It must not outlive the one that asks."""

    @intrinsic
    def room(typing: Any) -> Any:
        kind = from_dtype(np.dtype(dtype))[::1]

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            array = context.make_array(kind)(context, builder)
            data = cgutils.alloca_once(builder, context.get_data_type(kind.dtype), size=size)
            step = I64(kind.dtype.bitwidth // 8)
            data.align = 64  # a line of the CPU's cache, and the widest vector
            populate_array(array, data, [I64(size)], [step], step, meminfo=None)
            return array._getvalue()

        return kind(), emit

    return room


@intrinsic
def lane_numbers(typing: Any) -> Any:
    """0, 1, 2 and so on, in WORDS lanes."""
    return Lanes(types.int64, WORDS)(), lambda *_: ir.VectorType(I64, WORDS)(list(range(WORDS)))


@intrinsic
def lane(typing: Any, lanes: Any, number: Any) -> Any:
    return lanes.dtype(lanes, types.int64), lambda _, builder, __, a: builder.extract_element(*a)


@intrinsic
def lanes_set(typing: Any, lanes: Any) -> Any:
    """A bit for each lane that is not zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.icmp_signed("!=", args[0], args[0].type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(lanes.width)), I64)

    return types.int64(lanes), emit


@intrinsic
def as_floats(typing: Any, lanes: Any) -> Any:
    floats = Lanes(types.float32, lanes.width)
    return floats(lanes), lambda c, builder, _, a: builder.sitofp(a[0], c.get_value_type(floats))


@intrinsic
def as_int32(typing: Any, lanes: Any) -> Any:
    narrow = Lanes(types.int32, lanes.width)
    return narrow(lanes), lambda c, builder, _, a: builder.trunc(a[0], c.get_value_type(narrow))


def _count_bits(builder: Any, name: str, vector: Any, *flags: Any) -> Any:
    kind = ir.FunctionType(vector.type, [each.type for each in (vector, *flags)])
    name = f"llvm.{name}.v{vector.type.count}i64"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, name), [vector, *flags]
    )


@intrinsic
def popcounts(typing: Any, lanes: Any) -> Any:
    return lanes(lanes), lambda _, builder, __, args: _count_bits(builder, "ctpop", args[0])


@intrinsic
def bit_lengths(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = _count_bits(builder, "ctlz", args[0], cgutils.false_bit)
        return builder.sub(zeros.type([64] * lanes.width), zeros)

    return lanes(lanes), emit


def _define(operation: Any, on_integers: Callable[..., Any], on_floats: Any = None) -> None:
    """An operation of two operands, from what emits its instructions."""

    def result(left: Any, right: Any) -> Any:
        lanes, other = (left, right) if isinstance(left, Lanes) else (right, left)
        if not isinstance(lanes, Lanes):
            return None
        if isinstance(lanes.dtype, types.Float):
            return lanes if on_floats and (other == lanes or other in types.real_domain) else None
        return lanes if other == lanes or isinstance(other, types.Integer) else None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = signature.return_type
        vector = context.get_value_type(lanes)
        operands = [
            value
            if kind == lanes
            else spread_over(builder, vector, context.cast(builder, value, kind, lanes.dtype))
            for value, kind in zip(args, signature.args, strict=True)
        ]
        return (on_floats if isinstance(lanes.dtype, types.Float) else on_integers)(
            builder, *operands
        )

    in_place = getattr(operator, f"i{operation.__name__.rstrip('_')}", None)
    for each in filter(None, (operation, in_place)):
        type_callable(each)(lambda _: result)
    for kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(operation, *kinds)(emit)


def _define_unary(operation: Any, emit: Callable[..., Any]) -> None:
    type_callable(operation)(lambda _: lambda lanes: lanes if isinstance(lanes, Lanes) else None)
    lower_builtin(operation, Lanes)(lambda _, builder, __, args: emit(builder, args[0]))


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.zext(builder.icmp_signed(sign, a, b), a.type)


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.icmp_signed(sign, a, b), a, b)


_define(operator.add, ir.IRBuilder.add, ir.IRBuilder.fadd)
_define(operator.mul, ir.IRBuilder.mul, ir.IRBuilder.fmul)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.rshift, ir.IRBuilder.ashr)
_define(operator.eq, _comparison("=="))
_define(operator.ne, _comparison("!="))
_define(operator.le, _comparison("<="))
_define(operator.gt, _comparison(">"))
_define(min, _extreme("<"))
_define(max, _extreme(">"))
_define_unary(operator.neg, lambda builder, lanes: builder.sub(lanes.type(None), lanes))
_define_unary(operator.invert, ir.IRBuilder.not_)
