"""Public helpers: inlined into compiled strategies, and forgiving when called from Python."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ginsim.core.compiler.jit import HOT, Kernel, jit
from ginsim.engine.view import View
from ginsim.inputs import notation, values
from ginsim.inputs.errors import InputError, quoted, warn

# An argument's name says what it is. All others are cards.
_NUMBERS = ("limit", "points", "rank", "suit")
_LARGEST = 1 << 63


class Helper(Kernel):
    """From Python, cards may be text, and an array of masks gives an array of answers."""

    @functools.cached_property
    def _parameters(self) -> inspect.Signature:
        return inspect.signature(self.py_func)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        names = self._parameters.parameters
        try:
            if kwargs or len(args) != len(names):
                args = self._parameters.bind(*args, **kwargs).args
        except TypeError as error:
            raise InputError(f"gs.{self.__name__}({', '.join(names)}): {error}") from None
        if any(getattr(each, "ndim", 0) for each in args):
            return self._of_arrays(args)
        try:
            return super().__call__(*map(plain, names, args))
        except ValueError as error:
            raise InputError(f"gs.{self.__name__}: {error}") from None

    def _of_arrays(self, args: tuple[Any, ...]) -> Any:
        arrays = []
        for name, given in zip(self._parameters.parameters, args, strict=True):
            if getattr(given, "ndim", 0):
                arrays.append(np.asarray(given))
                if name not in _NUMBERS:
                    notation.warn_if_one_hand(arrays[-1], of_hands=name == "hand")
            elif values.is_several(given) and name not in _NUMBERS:
                warn(
                    f"gs.{self.__name__}: beside an array, the list {name} is read as one item for "
                    f"each of its places: for one set of cards, pass gs.hand({name})"
                )
                arrays.append(np.array(values.in_order(name, given), object))
            else:
                arrays.append(np.asarray(given))
        try:
            np.broadcast_shapes(*(each.shape for each in arrays))
        except ValueError:
            shapes = " and ".join(str(each.shape) for each in arrays if each.ndim)
            raise InputError(
                f"gs.{self.__name__}: arrays of shapes {shapes} do not pair up: give equal lengths"
            ) from None
        return np.array(np.frompyfunc(self, len(args), 1)(*arrays).tolist())


def plain(name: str, given: Any) -> Any:
    """An argument as compiled code would hold it."""
    if name == "view":
        if not isinstance(given, View):
            raise InputError(f"needs the view that a strategy is given, not {quoted(given)}")
        return given
    if isinstance(given, int | np.integer) and not values.is_bool(given):
        if not -_LARGEST <= int(given) < _LARGEST:
            raise InputError(f"{name} must fit 64 bits, and {quoted(given)} does not")
        return int(given)
    if name in _NUMBERS:
        raise InputError(f"{name} must be a whole number, not {quoted(given)}")
    return notation.hand(given)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    return jit(function, cache=True, kind=Helper, **HOT)


def large_helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Called, not inlined, so that a strategy which uses it compiles quickly."""
    return jit(function, cache=True, kind=Helper, **{**HOT, "forceinline": False})
