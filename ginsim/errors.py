"""The errors that users are meant to read. Each is one line with the cause and the fix."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator
from typing import Any


class InputError(ValueError):
    """Something asked for cannot be done as given."""

    keys: tuple[str, ...] = ()  # the setting at fault, where known: a file's reader finds its line


class StrategyError(InputError):
    """A strategy does not compile, raised, or broke the rules."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `result` holds what was finished, or None if nothing was."""

    def __init__(self, result: Any = None) -> None:
        super().__init__()
        self.result = result


@contextlib.contextmanager
def about(*keys: str) -> Iterator[None]:
    """Marks an error raised within as being about this setting, unless it is already marked."""
    try:
        yield
    except InputError as error:
        error.keys = error.keys or keys
        raise


def unknown(kind: str, name: object, known: Iterable[str], where: str = "") -> InputError:
    """The error for a name that is not among `known`, with the nearest that is."""
    choices = list(known)
    start = f"unknown {kind} {name!r}{where}"
    if not choices:
        return InputError(f"{start}: there are none")
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}? " if nearest else ""
    return InputError(f"{start}: {hint}Choose from {', '.join(choices)}")
