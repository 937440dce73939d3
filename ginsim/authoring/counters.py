"""Finding the counters that a strategy's code names, so that each has a column before any play."""

from collections.abc import Iterator, Sequence
from typing import Any

from ginsim.authoring import bytecode
from ginsim.engine.view import View
from ginsim.engine.view_type import counter_key, seat_of, table_of
from ginsim.inputs.errors import InputError

PLAIN_NAME = 'takes a name in quotes, as in view.count("waited"). To count cards, use gs.count'


def calls_of_count(function: Any, views: Sequence[str]) -> Iterator[tuple[str | None, str, bool]]:
    """Each call's counter, or None if that is worked out; its place; and if it is on a view."""
    outer = function.__globals__ | bytecode.closure_of(function)
    for code in bytecode.code_objects(function.__code__):
        steps = bytecode.steps_of(code)
        for owner, step, given, after in zip(*(steps[at:] for at in range(4)), strict=False):
            is_count = step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval == "count"
            if not is_count or owner.opname == "LOAD_GLOBAL":  # `gs.count` is another
                continue
            name = given.argval if given.opname == "LOAD_CONST" else None
            if given.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                name = outer.get(given.argval)
            # From Python 3.13 one step may handle two variables.
            variable = owner.argval[-1] if owner.opname.count("FAST") == 2 else owner.argval
            on_view = variable in views
            alone = (
                "CALL" in after.opname or after.opname == "KW_NAMES" or after.argval == ("name",)
            )
            plain = isinstance(name, str) and (alone or not on_view)
            if plain or on_view:
                yield name if plain else None, bytecode.place_of(code, step), on_view


class CountingView(View):
    """For Python, where a name can be made in ways that reading the code does not find."""

    __slots__ = ()

    def count(self, name: str) -> None:
        keys = table_of(self)["notebooks"]["counter_keys"][seat_of(self)["player"]]
        if not isinstance(name, str) or counter_key(name) not in keys:
            raise InputError(f"view.count {PLAIN_NAME}")
        super().count(name)
