"""What a function's bytecode says that it reads."""

import dis
import functools
import types
from collections.abc import Iterator
from typing import Any


def code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_objects(constant)


@functools.lru_cache(maxsize=1024)
def steps_of(code: types.CodeType) -> tuple[dis.Instruction, ...]:
    """Remembered, because each cell of a sweep or a check reads the same functions again."""
    padding = ("PUSH_NULL", "EXTENDED_ARG")
    return tuple(step for step in dis.get_instructions(code) if step.opname not in padding)


def place_of(code: types.CodeType, step: dis.Instruction) -> str:
    line = step.positions and step.positions.lineno
    return f"{code.co_filename}:{line or code.co_firstlineno}"


def globals_read(function: Any) -> list[str]:
    loads = ("LOAD_GLOBAL", "LOAD_NAME")  # the second in the body of a class
    steps = (step for code in code_objects(function.__code__) for step in steps_of(code))
    return list(dict.fromkeys(step.argval for step in steps if step.opname in loads))


def names_used(function: Any) -> list[str]:
    """Of globals and attributes alike."""
    codes = code_objects(function.__code__)
    return list(dict.fromkeys(name for code in codes for name in code.co_names))


def imports_of(function: Any) -> Iterator[tuple[str, Any, int]]:
    """For each import within the function: the module, the names taken from it, and its dots."""
    for code in code_objects(function.__code__):
        steps = steps_of(code)
        for level, taken, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                yield step.argval, taken.argval, level.argval


def closure_of(function: Any) -> dict[str, Any]:
    held = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        if cell != types.CellType():
            held[name] = cell.cell_contents
    return held


def defaults_of(function: Any) -> dict[str, Any]:
    code, last = function.__code__, function.__defaults__ or ()
    names = code.co_varnames[code.co_argcount - len(last) : code.co_argcount]
    return dict(zip(names, last, strict=False)) | (function.__kwdefaults__ or {})
