"""Reading numbers, switches and names as people type them."""

import decimal
import math
import numbers
import re
from collections.abc import Iterable
from typing import Any

from ginsim.errors import InputError, unknown

_SUFFIXES = {"k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_SWITCHES = {
    **dict.fromkeys(["true", "yes", "on", "1"], True),
    **dict.fromkeys(["false", "no", "off", "0"], False),
}
MOST_TRIALS = 10**12


def is_bool(given: Any) -> bool:
    return isinstance(given, bool) or type(given).__name__ == "bool"  # numpy's is named so too


def as_whole(given: Any) -> int | None:
    """The whole number meant by 12, 12.0, "1e6", "1_000", "1,000" or "1M", if there is one."""
    if is_bool(given):
        return None
    if isinstance(given, numbers.Integral):
        return int(given)
    text, scale = str(given).strip().lower(), 1
    if text[-1:] in _SUFFIXES:
        text, scale = text[:-1], _SUFFIXES[text[-1]]
    if re.fullmatch(r"-?\d{1,3}(,\d{3})+", text):
        text = text.replace(",", "")
    try:
        number = decimal.Decimal(text) * scale
        return int(number) if number.adjusted() < 100 and number == int(number) else None
    except (ArithmeticError, ValueError):
        return None


def whole(name: str, given: Any, low: int, high: int, or_else: str = "") -> int:
    number = as_whole(given)
    if number is None or not low <= number <= high:
        choices = f"a whole number from {low:,} to {high:,}" + (or_else and f", or {or_else!r}")
        nearest = "" if number is None else f" (the nearest is {min(max(number, low), high):,})"
        raise InputError(f"{name} must be {choices}, not {given!r}{nearest}")
    return number


def how_many(name: str, given: Any) -> int:
    """A count of rounds or games."""
    if as_whole(given) is None:
        raise InputError(f"{name} must be a count such as 5000, 1e6 or 1M, not {given!r}")
    return whole(name, given, 1, MOST_TRIALS)


def real(name: str, given: Any) -> float:
    try:
        number = float(given)
    except (TypeError, ValueError):
        number = math.nan
    if math.isnan(number) or is_bool(given):
        raise InputError(f"{name} must be a number, not {given!r}")
    return number


def switch(name: str, given: Any) -> bool:
    try:
        return _SWITCHES[str(given).strip().lower()]
    except KeyError:
        raise InputError(f"{name} must be true or false, not {given!r}") from None


def choice(kind: str, given: Any, choices: Iterable[str], where: str = "") -> str:
    """The one of `choices` that is meant, in any letter case, with hyphens or underscores."""
    names = list(choices)
    if isinstance(given, str) and given in names:
        return given
    for name in names:
        if folded(name) == folded(given):
            return name
    raise unknown(kind, given, names, where)


def folded(name: Any) -> str:
    return str(name).strip().lower().replace("-", "_")
