"""Finding one round in a history file, however the file has been saved."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ginsim.errors import InputError
from ginsim.files.history import FORMAT, Line
from ginsim.files.manifest import check_format
from ginsim.rules import Rules

_LONGEST_LINE = 1 << 22
# Lines of other rounds are passed over without parsing, which is many times faster.
_ROUND_NUMBER = re.compile(r'"round"\s*:\s*(\d{1,18})\s*[,}]')
_AGAIN = "write it again with --history"


def find_round(path: Path, number: int) -> tuple[Rules, Line, list[Line]]:
    """The rules, the header, and the round's lines, with the game's line if it ended one."""
    try:
        with path.open("rb") as file:
            wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as text:
            every = enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1)
            lines = ((place, line) for place, line in every if line.strip())
            rules, header = _read_header(path, next(lines, (1, ""))[1])
            tables = 2 if rules.seating == "partners" else 1
            return rules, header, _scan(path, lines, number, tables)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None


def _parse(text: str) -> Line | None:
    try:
        line = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return line if isinstance(line, dict) else None


def _read_header(path: Path, text: str) -> tuple[Rules, Line]:
    header = _parse(text)
    if header is None and '"header"' in text:
        raise InputError(f"{path}: its header is cut short or damaged; {_AGAIN}")
    if header is None or header.get("type") != "header":
        raise InputError(
            f"{path} is not a history file, which starts with a header on one line: give a file "
            "made by --history, or a folder made by --out"
        )
    check_format(path, header, FORMAT)
    names: Any = header.get("strategies")
    try:
        if not isinstance(names, list) or not isinstance(header.get("rules"), dict):
            raise InputError("it needs rules and a list of strategies")
        return Rules().replace(**header["rules"] | {"players": len(names)}), header
    except InputError as error:
        raise InputError(f"{path}: its header is damaged: {error}") from None


def _scan(path: Path, lines: Iterator[tuple[int, str]], number: int, tables: int) -> list[Line]:
    found: list[Line] = []
    numbers: list[int] = []  # the first and the last of the whole lines
    broken = None
    for place, text in lines:
        match = _ROUND_NUMBER.search(text)
        if match and int(match[1]) != number and text.rstrip().endswith("}") and not found:
            numbers[1:] = [int(match[1])] * (2 - bool(numbers))
            continue
        line = _parse(text)
        if len(found) == tables:
            return [*found, line] if line and line.get("type") == "game" else found
        if line is None:
            broken = place
            if match and int(match[1]) == number:
                break
        elif line.get("type") == "round" and line.get("round") == number:
            found.append(line)
    if len(found) == tables:
        return found
    if broken:
        raise InputError(
            f"{path} has no whole round {number}: line {broken} is cut short or damaged; {_AGAIN}"
        )
    if found:
        raise InputError(f"{path} has only one table of round {number}: {_AGAIN}")
    held = f"its rounds run from {numbers[0]:,} to {numbers[-1]:,}" if numbers else "it has none"
    raise InputError(f"{path} has no round {number}: {held}")
