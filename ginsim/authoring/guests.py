"""Reading a player that is given whole: a policy, an agent or a command."""

import functools
import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ginsim.authoring.callables import as_function
from ginsim.inputs import values
from ginsim.inputs.errors import InputError, quoted

CLOCK = 10.0
_LONGEST_CLOCK = 86_400
_WORDS = 'a list of words, as in ["python3", "bot.py"]'


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    folder: str  # where it starts
    clock: float  # seconds for each reply

    @classmethod
    def read(cls, given: Any, clock: Any) -> "Command":
        words = list(given) if isinstance(given, list | tuple) else []
        words = [os.fspath(each) if isinstance(each, os.PathLike) else each for each in words]
        words = [str(each) if isinstance(each, int | float) else each for each in words]
        if not words or not all(isinstance(each, str) and "\0" not in each for each in words):
            raise InputError(f"no shell reads a command, so give {_WORDS}, not {quoted(given)}")
        seconds = CLOCK if clock is None else values.real("clock", clock)
        if not 0 < seconds <= _LONGEST_CLOCK:
            raise InputError(
                f"clock must be seconds, above 0 and up to {_LONGEST_CLOCK:,}, not {quoted(clock)}"
            )
        return cls(tuple(words), os.getcwd(), seconds)

    def as_function(self) -> Callable[[], tuple[str, ...]]:
        """All that a fingerprint can read of it."""
        words = self.words
        return lambda: words


def function_of(given: Any, leading: tuple[str, ...]) -> Any:
    """As `as_function`, for any callable: a class, say, or a function written in C."""
    function = as_function(given, leading)
    if inspect.isfunction(function) or not callable(function):
        return function
    return as_function(functools.partial(_called, function), leading)


def _called(function: Any, /, *arguments: Any) -> Any:
    return function(*arguments)
