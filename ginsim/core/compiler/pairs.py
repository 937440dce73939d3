"""Two int16 in an int32, and their products with weights, for compiled code only.

One instruction multiplies a vector of int16 and adds them in pairs. Whole numbers give the same
sums on every CPU.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from ginsim.core.compiler.jit import internal
from ginsim.core.compiler.lanes import Lanes, pointer_to, spread_over

I16, I32 = ir.IntType(16), ir.IntType(32)
_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]
# How many pairs are multiplied at once, and by which instruction.
_AT_ONCE, _INSTRUCTION = 8, "llvm.x86.avx2.pmadd.wd" * ("+avx2" in _FEATURES)
if "+avx512bw" in _FEATURES:
    _AT_ONCE, _INSTRUCTION = 16, "llvm.x86.avx512.pmaddw.d.512"


@internal
def pair(low: int, high: int) -> int:
    return low & 0xFFFF | high << 16


def _picked(builder: Any, left: Any, right: Any, places: range) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(I32, len(places))(list(places)))


def _multiply_and_add(builder: Any, left: Any, right: Any) -> Any:
    if _INSTRUCTION:
        kind = ir.FunctionType(ir.VectorType(I32, _AT_ONCE), [left.type, right.type])
        instruction = cgutils.get_or_insert_function(builder.module, kind, _INSTRUCTION)
        return builder.call(instruction, [left, right])
    wide = ir.VectorType(I32, 2 * _AT_ONCE)
    each = builder.mul(builder.sext(left, wide), builder.sext(right, wide))
    return builder.add(*(_picked(builder, each, each, range(k, wide.count, 2)) for k in (0, 1)))


@intrinsic(prefer_literal=True)
def weighted(typing: Any, inputs: Any, weights: Any, offset: Any, width: Any) -> Any:
    """`low * w[2k] + high * w[2k + 1]` in lane k, for the int16 weights from a flat offset."""
    sums, halves = Lanes(types.int32, width.literal_value), Lanes(types.int16, 2 * _AT_ONCE)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both = spread_over(builder, ir.VectorType(I32, _AT_ONCE), args[0])
        both = builder.bitcast(both, context.get_value_type(halves))
        first = pointer_to(context, builder, weights, args[1], args[2], halves)
        parts = [
            _multiply_and_add(builder, both, builder.load(builder.gep(first, [k]), align=2))
            for k in map(I32, range(sums.width // _AT_ONCE))
        ]
        while len(parts) > 1:
            joined = range(2 * parts[0].type.count)
            parts = [
                _picked(builder, parts[k], parts[k + 1], joined) for k in range(0, len(parts), 2)
            ]
        return parts[0]

    return sums(types.int32, weights, types.int64, width), emit


@intrinsic
def in_pairs(typing: Any, lanes: Any) -> Any:
    """Lanes that fit an int16, two to a lane."""
    pairs = Lanes(types.int32, lanes.width // 2)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        narrow = builder.trunc(args[0], ir.VectorType(I16, lanes.width))
        return builder.bitcast(narrow, context.get_value_type(pairs))

    return pairs(lanes), emit
