"""Turns a plain function, and the plain functions that it calls, into compiled ones."""

import dis
import hashlib
import numbers
import sysconfig
import types
from collections.abc import Iterator
from typing import Any

import numpy as np
from numba.extending import is_jitted

from ginsim.core.jit import CHECKED, NOT_FROM_PYTHON, Kernel, jit

_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))


class Decides:
    """Marks an object whose `take`, `discard` and `knock` compiled code may call."""


def is_built_in(function: Any) -> bool:
    return str(function.__module__).startswith("ginsim.strategies.")


def _is_strategy_code(function: Any) -> bool:
    if not isinstance(function, types.FunctionType):
        return False
    if str(function.__module__).startswith("ginsim."):
        return is_built_in(function)
    return not function.__code__.co_filename.startswith(_LIBRARIES)


def _code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _code_objects(constant)


def with_defaults(function: Any, defaults: tuple[Any, ...], **parts: Any) -> Any:
    """A copy in which every argument is positional, as numba wants, with these defaults."""
    code = function.__code__
    code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
    namespace = parts.get("namespace", function.__globals__)
    closure = parts.get("closure", function.__closure__)
    copy = types.FunctionType(code, namespace, function.__name__, defaults, closure)
    copy.__module__, copy.__qualname__ = function.__module__, function.__qualname__
    return copy


class Translation:
    """`function` is ready to compile. `digest` covers its code and every value frozen into it."""

    def __init__(self, function: Any) -> None:
        self._hash = hashlib.sha256()
        self._done: dict[int, Any] = {}
        self.counters: list[str] = []
        self.sources: list[types.FunctionType] = []
        self.function = self._function(function)
        self.digest = self._hash.hexdigest()[:24]

    def _function(self, function: Any) -> Any:
        if id(function) in self._done:
            return self._done[id(function)]
        self.sources.append(function)
        codes = list(_code_objects(function.__code__))
        names = list(dict.fromkeys(name for code in codes for name in code.co_names))
        for code in codes:
            self._read(code)
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        for default in defaults:
            self._note(default)
        namespace = dict(function.__globals__)
        cells = tuple(types.CellType() for _ in function.__closure__ or ())
        copy = with_defaults(function, defaults, namespace=namespace, closure=cells)
        cacheable = is_built_in(function) and not cells
        compiled = self._done[id(function)] = jit(
            copy, cache=cacheable, **CHECKED, **NOT_FROM_PYTHON
        )
        for name in _globals_read(codes):
            if name in namespace:
                namespace[name] = self._value(namespace[name], names)
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self._value(original.cell_contents, names)
        return compiled

    def _value(self, value: Any, names: list[str], depth: int = 0) -> Any:
        if is_jitted(value) and not isinstance(value, Kernel):
            value = value.py_func  # compiled again, with bounds checks
        if _is_strategy_code(value):
            return self._function(value)
        if isinstance(value, types.ModuleType | Decides) and depth < 3:
            return self._namespace(value, names, depth)
        self._note(value)
        return tuple(value) if isinstance(value, list) else value

    def _namespace(self, owner: Any, names: list[str], depth: int) -> Any:
        """A stand-in for a module or a strategy, if anything read from it needs compiling."""
        if isinstance(owner, Decides):
            names = [name for name in names if name in ("take", "discard", "knock")]
        elif not (owner.__name__ + ".").startswith("ginsim.") and str(
            getattr(owner, "__file__", _LIBRARIES[0])
        ).startswith(_LIBRARIES):
            return owner
        stand_in = types.ModuleType(getattr(owner, "__name__", "strategy"))
        for name in names:
            if hasattr(owner, name):
                setattr(stand_in, name, self._value(getattr(owner, name), names, depth + 1))
        return stand_in

    def _read(self, code: types.CodeType) -> None:
        self._hash.update(code.co_code + repr(code.co_names).encode())
        self._note(code.co_consts)
        steps = [step for step in dis.get_instructions(code) if step.opname != "PUSH_NULL"]
        for step, following in zip(steps, steps[1:], strict=False):  # noqa: RUF007
            counts = step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval == "count"
            named = following.opname == "LOAD_CONST" and isinstance(following.argval, str)
            if counts and named and following.argval not in self.counters:
                self.counters.append(following.argval)

    def _note(self, value: Any) -> None:
        self._hash.update(digest_of(value).encode())


def _globals_read(codes: list[types.CodeType]) -> list[str]:
    steps = (step for code in codes for step in dis.get_instructions(code))
    return list(dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL"))


def digest_of(value: Any) -> str:
    """Text that changes when a constant does, and not from one process to the next."""
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()[:16]}"
    if isinstance(value, tuple | list):
        return f"({','.join(map(digest_of, value))})"
    if isinstance(value, frozenset):
        return str(sorted(map(digest_of, value)))
    if isinstance(value, dict):
        return digest_of(list(value.items()))
    if isinstance(value, numbers.Number | np.generic | str | bytes | None):
        return repr(value)
    return str(getattr(value, "__qualname__", type(value).__name__))
