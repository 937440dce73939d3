"""Single machine instructions on int64, for compiled code only."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I64 = ir.IntType(64)
I128 = ir.IntType(128)
_ZERO_IS_DEFINED = ir.IntType(1)(0)


def _unary(emit: Callable[..., Any]) -> Any:
    def typed(typing: Any, bits: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, args: emit(builder, *args)

    typed.__name__ = emit.__name__
    return intrinsic(typed)


def _binary(emit: Callable[..., Any]) -> Any:
    def typed(typing: Any, left: Any, right: Any) -> Any:
        signature = types.int64(types.int64, types.int64)
        return signature, lambda context, builder, _, args: emit(context, builder, *args)

    typed.__name__ = emit.__name__
    return intrinsic(typed)


@_unary
def popcount(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@_unary
def trailing_zeros(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, _ZERO_IS_DEFINED)


@_unary
def bit_length(builder: Any, bits: Any) -> Any:
    return builder.sub(I64(64), builder.ctlz(bits, _ZERO_IS_DEFINED))


@_binary
def shift_right(context: Any, builder: Any, bits: Any, places: Any) -> Any:
    """Shifts zeros in, where `>>` on an int64 copies the sign."""
    return builder.lshr(bits, places)


@_binary
def times(context: Any, builder: Any, left: Any, right: Any) -> Any:
    """A product that may wrap. numba lets LLVM assume that `*` and `+` never do."""
    return builder.mul(left, right)


@_binary
def plus(context: Any, builder: Any, left: Any, right: Any) -> Any:
    """A sum that may wrap."""
    return builder.add(left, right)


@_binary
def high_product(context: Any, builder: Any, left: Any, right: Any) -> Any:
    """The upper half of the unsigned 128-bit product."""
    product = builder.mul(builder.zext(left, I128), builder.zext(right, I128))
    return builder.trunc(builder.lshr(product, I128(64)), I64)


@_binary
def nth_bit(context: Any, builder: Any, bits: Any, n: Any) -> Any:
    """The set bit with n set bits below it, or 0 if there is none."""
    if "+bmi2" in context.codegen().magic_tuple()[2]:
        kind = ir.FunctionType(I64, [I64, I64])
        deposit = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64")
        return builder.call(deposit, [builder.shl(I64(1), n), bits])
    left = cgutils.alloca_once_value(builder, bits)
    with cgutils.for_range(builder, n):
        rest = builder.load(left)
        builder.store(builder.and_(rest, builder.sub(rest, I64(1))), left)
    rest = builder.load(left)
    return builder.and_(rest, builder.neg(rest))
