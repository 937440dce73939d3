"""Eight int64, or eight float64, held in vector registers, for compiled code only.

Operators work lane by lane, and a plain number beside an octet stands in every lane. So a kernel
made of operators alone, such as `cards.in_runs`, takes eight hands as it takes one. Nothing is
fused or reordered, so a lane has the bits that plain code would give, on every CPU.

Users' code meets octets too, so an operator is defined only where a lane behaves as a number
does. That leaves out comparisons, truth and division.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import NumbaError
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ginsim.core.compiler.bits import I64

WIDTH = 8
_WORDS = ir.VectorType(I64, WIDTH)
_LANE = cgutils.int32_t


class Octet(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Octet({dtype})")


@register_model(Octet)
class _OctetModel(models.PrimitiveModel):
    def __init__(self, manager: Any, octet: Octet) -> None:
        element = manager.lookup(octet.dtype).get_value_type()
        super().__init__(manager, octet, ir.VectorType(element, WIDTH))


WORDS, FLOATS = Octet(types.int64), Octet(types.float64)


def _words(each: int) -> Any:
    return _WORDS([each] * WIDTH)


def _common(*kinds: Any) -> Octet:
    floats = any(kind == FLOATS or isinstance(kind, types.Float) for kind in kinds)
    return FLOATS if floats else WORDS


def _widened(context: Any, builder: Any, value: Any, kind: Any, octet: Octet) -> Any:
    vector = context.get_value_type(octet)
    if isinstance(kind, Octet):
        return value if kind == octet else builder.sitofp(value, vector)
    value = context.cast(builder, value, kind, octet.dtype)
    first = builder.insert_element(vector(ir.Undefined), value, _LANE(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_LANE, WIDTH)(None))


def _llvm(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    kind = ir.FunctionType(returns, [each.type for each in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), args)


def _define(name: str, of_words: Callable[..., Any], of_floats: Any = None) -> None:
    def typer(left: Any, right: Any) -> Octet | None:
        kinds = {types.unliteral(left), types.unliteral(right)}
        if not kinds & {WORDS, FLOATS} or not kinds <= {WORDS, FLOATS, types.int64, types.float64}:
            return None
        return _common(*kinds) if of_floats or _common(*kinds) == WORDS else None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        octet = signature.return_type
        pairs = zip(args, signature.args, strict=True)
        left, right = (_widened(context, builder, *pair, octet) for pair in pairs)
        return (of_words if octet == WORDS else of_floats)(builder, left, right)

    for operation in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")):
        type_callable(operation)(lambda context: typer)
        for kinds in ((Octet, Octet), (Octet, types.Number), (types.Number, Octet)):
            lower_builtin(operation, *kinds)(emit)


def _define_unary(operation: Any, of_words: Callable[..., Any]) -> None:
    type_callable(operation)(lambda context: lambda words: WORDS if words == WORDS else None)
    lower_builtin(operation, Octet)(lambda _, builder, __, args: of_words(builder, *args))


def _shift(instruction: Callable[..., Any]) -> Callable[..., Any]:
    """By the count's low six bits, as CPUs shift one number."""
    return lambda builder, bits, by: instruction(builder, bits, builder.and_(by, _words(63)))


_define("and", ir.IRBuilder.and_)
_define("or", ir.IRBuilder.or_)
_define("xor", ir.IRBuilder.xor)
_define("lshift", _shift(ir.IRBuilder.shl))
_define("rshift", _shift(ir.IRBuilder.ashr))
_define("add", ir.IRBuilder.add, ir.IRBuilder.fadd)
_define("sub", ir.IRBuilder.sub, ir.IRBuilder.fsub)
_define("mul", ir.IRBuilder.mul, ir.IRBuilder.fmul)
_define_unary(operator.invert, lambda builder, words: builder.xor(words, _words(-1)))
_define_unary(operator.neg, lambda builder, words: builder.sub(_words(0), words))


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """A number in every lane. An octet stays as it is."""
    octet = _common(value)
    return octet(value), lambda context, b, _, args: _widened(context, b, args[0], value, octet)


@intrinsic
def is_below(typing: Any, left: Any, right: Any) -> Any:
    """All bits set in the lanes where `left < right`, and none in the others."""
    octet = _common(left, right)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        compare = builder.icmp_signed if octet == WORDS else builder.fcmp_ordered
        holds = compare("<", *(_widened(context, builder, *pair, octet) for pair in pairs))
        return builder.sext(holds, _WORDS)

    return WORDS(left, right), emit


@intrinsic
def where(typing: Any, test: Any, if_set: Any, if_zero: Any) -> Any:
    """Lane by lane, `if_set if test else if_zero`."""
    octet = _common(if_set, if_zero)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args[1:], signature.args[1:], strict=True)
        choices = [_widened(context, builder, *pair, octet) for pair in pairs]
        return builder.select(builder.icmp_signed("!=", args[0], _WORDS(None)), *choices)

    return octet(WORDS, if_set, if_zero), emit


def _of_words(returns: Any) -> Callable[..., Any]:
    def define(emit: Callable[..., Any]) -> Any:
        def typed(typing: Any, words: Any) -> Any:
            return returns(WORDS), lambda _, builder, __, args: emit(builder, *args)

        typed.__name__ = emit.__name__
        return intrinsic(typed)

    return define


@_of_words(WORDS)
def popcounts(builder: Any, words: Any) -> Any:
    return _llvm(builder, "ctpop.v8i64", _WORDS, words)


@_of_words(WORDS)
def bit_lengths(builder: Any, words: Any) -> Any:
    zeros = _llvm(builder, "ctlz.v8i64", _WORDS, words, cgutils.false_bit)
    return builder.sub(_words(64), zeros)


@_of_words(types.int64)
def total(builder: Any, words: Any) -> Any:
    return _llvm(builder, "vector.reduce.add.v8i64", I64, words)


@_of_words(types.int64)
def union(builder: Any, words: Any) -> Any:
    return _llvm(builder, "vector.reduce.or.v8i64", I64, words)


@_of_words(types.boolean)
def any_set(builder: Any, words: Any) -> Any:
    lanes = builder.icmp_signed("!=", words, _WORDS(None))
    return _llvm(builder, "vector.reduce.or.v8i1", cgutils.bool_t, lanes)


@intrinsic
def greatest(typing: Any, floats: Any) -> Any:
    """The greatest lane, in every lane. None may be NaN."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        most = args[0]
        for apart in (1, 2, 4):
            swap = ir.VectorType(_LANE, WIDTH)([place ^ apart for place in range(WIDTH)])
            other = builder.shuffle_vector(most, most, swap)
            most = builder.select(builder.fcmp_ordered(">", most, other), most, other)
        return most

    return FLOATS(FLOATS), emit


@intrinsic
def lane(typing: Any, octet: Any, index: Any) -> Any:
    return octet.dtype(octet, types.int64), lambda _, b, __, args: b.extract_element(*args)


@intrinsic
def octet_at(typing: Any, array: Any, index: Any) -> Any:
    """The octet of that number in a contiguous array. No bounds are checked."""
    octet = Octet(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        octets = builder.bitcast(data, context.get_value_type(octet).as_pointer())
        return builder.load(builder.gep(octets, [args[1]]), align=8)

    return octet(array, types.int64), emit


@intrinsic
def lowest_bits(typing: Any, bits: Any) -> Any:
    """The eight lowest set bits, one to a lane and then zeros; and the bits that are left."""
    both = types.Tuple((WORDS, types.int64))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words, left = _WORDS(ir.Undefined), args[0]
        for place in range(WIDTH):
            words = builder.insert_element(words, left, _LANE(place))
            left = builder.and_(left, builder.sub(left, I64(1)))
        lowest = builder.and_(words, builder.sub(_WORDS(None), words))
        return context.make_tuple(builder, both, (lowest, left))

    return both(types.int64), emit


def return_type(function: Any, arguments: tuple[Any, ...]) -> Any:
    """What a compiled function gives for arguments of these types; None if it cannot take them."""
    try:
        return function.typingctx.resolve_function_type(
            types.Dispatcher(function), arguments, {}
        ).return_type
    except (NumbaError, TypeError):
        return None
