"""Compiling decisions into entry points for the engine, and loops specialised for a line-up."""

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numba.core.compiler_lock import global_compiler_lock

from ginsim.authoring import parameters
from ginsim.authoring.faults import compile_or_explain, require_jit
from ginsim.authoring.ownership import is_built_in
from ginsim.authoring.strategy import Strategy
from ginsim.authoring.translation import translate
from ginsim.core import calls
from ginsim.core.jit import HOT, NOT_FROM_PYTHON, internal, jit
from ginsim.engine.loop import play_deals
from ginsim.engine.state import DECISIONS, DISCARD
from ginsim.engine.view import View
from ginsim.engine.view_type import VIEW, seat_of


@dataclass(frozen=True)
class Entry:
    """A compiled function of a view and a question."""

    function: Any
    key: str
    built_in: bool

    @functools.cached_property
    def address(self) -> int:
        return calls.address_for(self.function, VIEW)


_entries: dict[str, Entry] = {}
_loops: dict[str, Any] = {}


@internal
def ask_python(view: View, question: int) -> int:
    return calls.call_python(seat_of(view).parameters[question])


_PYTHON = Entry(ask_python, "python", built_in=True)


def _generate(name: str, source: str, built_in: bool, options: Any, **names: Any) -> Any:
    """Compiles generated source. What holds only built-ins is cached on disk, under `name`."""
    namespace = {"__name__": "ginsim.strategies", "seat_of": seat_of, "VIEW": VIEW, **names}
    namespace |= {"call": calls.call, "address_of": calls.address_of, "parameter": calls.parameter}
    exec(source.replace("NAME", name), namespace)
    return jit(namespace[name], cache=built_in, **options)


@global_compiler_lock
def entry_for(strategy: Strategy, question: int) -> Entry:
    """Compiles one decision, unless the same code has been, whatever its parameters' values."""
    decision = strategy.decisions[question]
    if not decision.compiled:
        return _PYTHON
    values = strategy.values_for(decision)
    kinds = [parameters.numba_type(value) for value in values]
    translation = translate(decision.function)
    key = hashlib.sha256(f"{translation.digest} {question} {kinds}".encode()).hexdigest()[:24]
    if key in _entries:
        return _entries[key]

    built_in = is_built_in(decision.function)
    if not built_in:
        compile_or_explain(strategy, question, translation, kinds)
    arguments, slot = "view", 0
    for index, value in enumerate(values):
        arguments += f", parameter(seat_of(view).parameters[{question}], {slot}, kind_{index})"
        slot += len(parameters.slots_of(value))
    answer = f"decide({arguments})" if question == DISCARD else f"1 if decide({arguments}) else 0"
    function = _generate(
        f"entry_{key}",
        f"def NAME(view, question): return {answer}",
        built_in,
        {**HOT, **NOT_FROM_PYTHON},
        decide=translation.function,
        **{f"kind_{index}": kind for index, kind in enumerate(kinds)},
    )
    try:
        calls.compiled_for(function, VIEW)
    except Exception:
        require_jit()  # only now, since what is in the cache plays without it
        raise
    _entries[key] = Entry(function, key, built_in)
    return _entries[key]


@global_compiler_lock
def specialised_loop(lineup: Sequence[Sequence[Entry]]) -> Any:
    """The engine with each player's three entries inlined. It keeps no record of turns."""
    keys = " ".join(entry.key for entries in lineup for entry in entries)
    key = hashlib.sha256(keys.encode()).hexdigest()[:24]
    if key not in _loops:
        built_in = all(entry.built_in for entries in lineup for entry in entries)
        lines, names = ["def NAME(view, question):"], {}
        for question in range(len(DECISIONS)):
            lines.append(f" if question == {question}:")
            last = lineup[-1][question]
            for player, entries in enumerate(lineup):
                entry = entries[question]
                names[f"entry_{entry.key}"] = entry.function
                answer = f"return call(address_of(entry_{entry.key}, VIEW), view, question)"
                if entry.key != last.key:
                    lines.append(f"  if seat_of(view).player == {player}: {answer}")
            lines.append(f"  {answer}")
        source = "\n".join([*lines, " return 0"])
        ask = _generate(f"ask_{key}", source, built_in, {**HOT, **NOT_FROM_PYTHON}, **names)
        _loops[key] = _generate(
            f"loop_{key}",
            "def NAME(table, rounds, games, counts):\n"
            " play_deals(table, rounds, games, counts, address_of(ask, VIEW))",
            built_in,
            {**HOT, "forceinline": False, "nogil": True},
            play_deals=play_deals,
            ask=ask,
        )
    return _loops[key]
