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
def deposit(context: Any, builder: Any, bits: Any, mask: Any) -> Any:
    """The low bits, spread over the set ones of the mask. Only where `can_deposit()`."""
    if "+bmi2" not in context.codegen().magic_tuple()[2]:
        return I64(0)
    kind = ir.FunctionType(I64, [I64, I64])
    pdep = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pdep.64")
    return builder.call(pdep, [bits, mask])


@intrinsic
def rarely(typing: Any, condition: Any) -> Any:
    """The condition, with a hint to lay out the code and its registers for its being false."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bit = ir.IntType(1)
        kind = ir.FunctionType(bit, [bit, bit])
        expect = cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1")
        return builder.call(expect, [args[0], bit(0)])

    return types.boolean(types.boolean), emit


@intrinsic
def can_deposit(typing: Any) -> Any:
    """A constant: the CPU has `pdep`, and it is not AMD's before Zen 3, which is very slow."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _, cpu, features = context.codegen().magic_tuple()
        return ir.IntType(1)("+bmi2" in features and cpu not in ("bdver4", "znver1", "znver2"))

    return types.boolean(), emit
