"""How ginsim compiles: the one place that holds numba's options."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from ginsim.core.compiler.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

# No reference counts and no division checks: nothing is allocated or raised in a turn.
HOT: dict[str, Any] = {"forceinline": True, "error_model": "numpy", "_nrt": False}
# What strategies get: mistakes raise, as they would in Python.
CHECKED: dict[str, Any] = {
    "forceinline": True,
    "error_model": "python",
    "_nrt": True,
    "boundscheck": True,
}
NOT_FROM_PYTHON: dict[str, Any] = {"no_cpython_wrapper": True}

one_at_a_time = global_compiler_lock  # a decorator, for functions that compile


class Kernel(CPUDispatcher):
    """A compiled function that is not compiled anew for each constant argument."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        plain = {name: types.unliteral(kind) for name, kind in kws.items()}
        return super().get_call_template(tuple(map(types.unliteral, args)), plain)


class _PlainInPython(Kernel):
    def __call__(self, *args: Any) -> Any:
        return self.py_func(*args)


def jit(
    function: Callable[..., Any], *, cache: bool, kind: type[Kernel] = Kernel, **options: Any
) -> Any:
    options = {"nopython": True, "no_cfunc_wrapper": True, "boundscheck": False, **options}
    compiled = kind(py_func=function, locals={}, targetoptions=options)
    if cache:
        compiled._cache = KernelCache(function.__module__, function.__qualname__)
    return compiled


def kernel(function: F) -> F:
    """Inlined into compiled callers, and callable from Python."""
    return cast(F, jit(function, cache=True, **HOT))


def either_way(function: F) -> F:
    """Inlined into compiled callers, and plain in Python, from where passing a record is slow."""
    return cast(F, jit(function, cache=True, kind=_PlainInPython, **HOT, **NOT_FROM_PYTHON))


def internal(function: F) -> F:
    """Inlined into compiled callers only, which is quicker to compile."""
    return cast(F, jit(function, cache=True, **HOT, **NOT_FROM_PYTHON))


def outlined(function: F) -> F:
    """Called, not inlined: for what is rare or large."""
    return cast(F, jit(function, cache=True, **{**HOT, "forceinline": False}))


def batch(function: F) -> F:
    """Called from Python for a lot of work at once, with the GIL released."""
    return cast(F, jit(function, cache=True, nogil=True, error_model="numpy", _nrt=False))


def allocating(function: F) -> F:
    """For the few kernels that make arrays."""
    return cast(F, jit(function, cache=True, nogil=True, error_model="numpy", _nrt=True))
