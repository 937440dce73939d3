"""A user's function of one card, compiled again to take eight at once in vector lanes.

That is safe because the copy reaches nothing but numbers, the view's readings and the helpers of
`in_lanes`, so it has no effects, and because an octet supports only what a number would do alike.
A branch on the card, for one, does not compile, and the function is then called a card at a time.
"""

import dis
import functools
from collections.abc import Callable, Sequence
from types import CodeType, FunctionType, ModuleType
from typing import Any

from numba import types
from numba.extending import overload

from ginsim.core.compiler.jit import CHECKED, NOT_FROM_PYTHON, jit
from ginsim.core.compiler.octets import FLOATS, WORDS, return_type
from ginsim.engine.view import View
from ginsim.engine.view_type import VIEW
from ginsim.sense.in_lanes import IN_LANES

_READINGS = {name for name, member in vars(View).items() if isinstance(member, property)}
_READINGS = _READINGS - {"memory", "game_memory"} | {"known_by", "discarded_by", "passed_by"}
# `view.count` shares its name with a helper, and is known by the text that it takes.
_EFFECTS = vars(View).keys() - _READINGS - {"count"}


def widened(merit: Any, args: Sequence[Any]) -> Any:
    """A compiled `merit(cards, *args)` that takes an octet and gives one, or None if none can.

    Both arguments are numba's types.
    """
    if not isinstance(merit, types.Dispatcher):
        return None
    function = merit.dispatcher.py_func
    code, defaults = function.__code__, function.__defaults__
    namespace = _harmless(function.__globals__, code.co_names, deeper=True)
    if not (
        all(isinstance(each, types.Number | types.Boolean) or each == VIEW for each in args)
        and all(isinstance(each, int | float) for each in defaults or ())
        and _stays_within(code, namespace)
    ):
        return None
    copy = FunctionType(code, namespace | {"__name__": __name__}, argdefs=defaults)
    compiled = jit(copy, cache=False, **CHECKED, **NOT_FROM_PYTHON)
    return compiled if return_type(compiled, (WORDS, *args)) in (WORDS, FLOATS) else None


def _harmless(members: dict[str, Any], names: Sequence[str], deeper: bool) -> dict[str, Any]:
    """Those of a module's members, by these names, that the copy may use."""
    found: dict[str, Any] = {}
    for name in members.keys() & set(names):
        member = members[name]
        if isinstance(member, int | float):
            found[name] = member
        elif any(member is helper for helper in IN_LANES):
            found[name] = _for_either(member)
        elif isinstance(member, ModuleType) and deeper:
            found[name] = ModuleType(name)
            vars(found[name]).update(_harmless(vars(member), names, deeper=False))
    return found


def _stays_within(code: CodeType, namespace: dict[str, Any]) -> bool:
    steps = list(dis.get_instructions(code))
    constants = [step.argval for step in steps if step.opcode in dis.hasconst]
    modules = [vars(each) for each in namespace.values() if isinstance(each, ModuleType)]
    return (
        not code.co_freevars
        and all(isinstance(each, int | float) for each in constants)
        # numba would find Python's own, such as `print`, without the namespace.
        and all(step.argval in namespace for step in steps if step.opname == "LOAD_GLOBAL")
        and not set(code.co_names).difference(namespace, _READINGS, *modules)
        and _EFFECTS.isdisjoint(code.co_names)
    )


@functools.cache
def _for_either(helper: Any) -> Callable[..., Any]:
    """Stands in for a helper, and takes octets as well as numbers."""

    def stand_in(*args: Any) -> Any: ...

    @overload(stand_in, strict=False, jit_options={"forceinline": True})
    def choose(*args: Any) -> Any:
        chosen = IN_LANES[helper] if WORDS in args else helper
        return lambda *args: chosen(*args)

    return stand_in
