"""Turns a plain function, and the plain functions that it calls, into compiled ones."""

import contextlib
import contextvars
import dis
import enum
import functools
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
_LONGEST_TUPLE = 32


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


def code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_objects(constant)


@functools.lru_cache(maxsize=1024)
def _steps(code: types.CodeType) -> tuple[dis.Instruction, ...]:
    """Remembered, because each job of a sweep or a check reads the same functions again."""
    return tuple(dis.get_instructions(code))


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
        self.unnamed_counters: list[str] = []  # the places where `view.count` has no plain name
        self.sources: list[types.FunctionType] = []
        self.function = self._function(function)
        self.digest = self._hash.hexdigest()[:24]

    def _function(self, function: Any) -> Any:
        if id(function) in self._done:
            self._note(self.sources.index(function))
            return self._done[id(function)]
        self.sources.append(function)
        codes = list(code_objects(function.__code__))
        names = list(dict.fromkeys(name for code in codes for name in code.co_names))
        for code in codes:
            self._read(code)
            self._find_counters(code, function)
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
            if not _is_empty(original):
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
        return _frozen(value)

    def _namespace(self, owner: Any, names: list[str], depth: int) -> Any:
        """A stand-in for a module or a strategy, if anything read from it needs compiling."""
        if isinstance(owner, Decides):
            names = [name for name in names if name in ("take", "discard", "knock")]
        elif not (owner.__name__ + ".").startswith("ginsim.") and str(
            getattr(owner, "__file__", _LIBRARIES[0])
        ).startswith(_LIBRARIES):
            self._note(owner.__name__)
            return owner
        stand_in = types.ModuleType(getattr(owner, "__name__", "strategy"))
        for name in names:
            if hasattr(owner, name):
                setattr(stand_in, name, self._value(getattr(owner, name), names, depth + 1))
        return stand_in

    def _read(self, code: types.CodeType) -> None:
        self._hash.update(code.co_code + code.co_exceptiontable)
        self._note((code.co_names, code.co_varnames, code.co_consts))

    def _find_counters(self, code: types.CodeType, function: Any) -> None:
        outer = dict(function.__globals__)
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            outer[name] = None if _is_empty(cell) else cell.cell_contents
        views = ("view", *self.sources[0].__code__.co_varnames[:1])
        padding = ("PUSH_NULL", "EXTENDED_ARG")
        steps = [step for step in _steps(code) if step.opname not in padding]
        for owner, step, argument in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname not in ("LOAD_METHOD", "LOAD_ATTR") or step.argval != "count":
                continue
            name = argument.argval if argument.opname == "LOAD_CONST" else None
            if argument.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                name = outer.get(argument.argval)
            if isinstance(name, str) and owner.opname != "LOAD_GLOBAL":  # `gs.count` is another
                self.counters += [name] * (name not in self.counters)
            elif owner.opname != "LOAD_GLOBAL" and owner.argval in views:
                self.unnamed_counters.append(place_of(code, step))

    def _note(self, value: Any) -> None:
        self._hash.update(digest_of(value).encode())


def translate(function: Any) -> Translation:
    """A user's function is read anew each time, since the globals that it uses may have changed."""
    if is_built_in(function):
        return _translate_built_in(function)
    remembered = _remembered.get({})
    if function not in remembered:
        remembered[function] = Translation(function)
    return remembered[function]


_translate_built_in = functools.lru_cache(maxsize=256)(Translation)


_remembered: contextvars.ContextVar[dict[Any, Translation]] = contextvars.ContextVar("remembered")


@contextlib.contextmanager
def translating_once() -> Iterator[None]:
    """For setting up many jobs. Only within it, since a function's globals may change later."""
    token = _remembered.set({})
    try:
        yield
    finally:
        _remembered.reset(token)


def place_of(code: types.CodeType, step: dis.Instruction) -> str:
    line = step.positions and step.positions.lineno
    return f"{code.co_filename}:{line or code.co_firstlineno}"


def _is_empty(cell: types.CellType) -> bool:
    try:
        cell.cell_contents  # noqa: B018
    except ValueError:
        return True
    return False


def _frozen(value: Any) -> Any:
    """A list or set as a constant that numba can hold, and index by a variable."""
    if isinstance(value, set | frozenset):
        value = list(value)
    if not isinstance(value, list):
        return value
    kinds = set(map(type, value))
    if len(value) > _LONGEST_TUPLE or len(kinds) > 1 or list in kinds:
        with contextlib.suppress(ValueError):  # rows of unequal length
            if (array := np.array(value)).dtype.kind in "biuf":
                return array
    return tuple(map(_frozen, value))


def _globals_read(codes: list[types.CodeType]) -> list[str]:
    steps = (step for code in codes for step in _steps(code))
    return list(dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL"))


def digest_of(value: Any) -> str:
    """Text that changes when a constant does, and not from one process to the next."""
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()[:16]}"
    if isinstance(value, tuple | list):
        return f"{getattr(value, '_fields', '')}({','.join(map(digest_of, value))})"
    if isinstance(value, set | frozenset):
        return str(sorted(map(digest_of, value)))
    if isinstance(value, dict):
        return digest_of(list(value.items()))
    if isinstance(value, numbers.Number | np.generic | str | bytes | enum.Enum | np.ufunc | None):
        return repr(value)
    return str(getattr(value, "__qualname__", type(value).__name__))
