"""What figures call things."""

import re

from ginsim.experiments.result import Result
from ginsim.experiments.simulate import Run
from ginsim.inputs.errors import InputError
from ginsim.plots.look import short
from ginsim.results import metrics
from ginsim.results.cell import Cell

_COLUMNS = {
    "knock_limit": "Knock limit (deadwood points; 0 is gin only)",
    "turns": "Turns in the round, by all players",
    "points": "Points scored in the round",
    "upcard": "First upcard",
    "first": "First player",
    "start_deadwood": "Deadwood dealt (points)",
    "deadwood": "Deadwood at the end (points)",
}


def require(result: object, kind: type, made_by: str) -> None:
    if not isinstance(result, kind):
        raise InputError(f"this plot takes the result of {made_by}, not {type(result).__name__}")


def require_run(result: object) -> None:
    require(result, Run, "gs.simulate or gs.compare")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def spaced(names: tuple[str, ...]) -> str:
    """Columns as words: "deadwood_1" is "player 1's deadwood"."""
    owned = (re.sub(r"^(.+)_(\d)$", r"player \2's \1", name) for name in names)
    return " and ".join(owned).replace("_", " ")


def player(cell: Cell, number: int) -> str:
    """The strategy's name, with the player's number where two have the same."""
    name = cell.labels[number]
    shown = short(name, 40)
    return f"{shown} (player {number})" if cell.labels.count(name) > 1 else shown


def column(cell: Cell, name: str) -> str:
    if own := re.fullmatch(r"((?:start_)?deadwood)_(\d)", name):
        return f"{_COLUMNS[own[1]]}: {player(cell, int(own[2]))}"
    return _COLUMNS.get(name, capital(spaced((name,))))


def key(name: str) -> str:
    """What a sweep varies."""
    seat, _, parameter = name.partition(".")
    if seat.isdigit():
        return f"Player {seat}'s {parameter or 'strategy'}"
    return capital(spaced((name,)))


def metric(cell: Cell, name: str) -> str:
    """A figure with its unit, and whose it is."""
    figure = metrics.metrics_of(cell)[name]
    if name[-1].isdigit():
        return f"{capital(figure.title)}: {player(cell, int(name[-1]))}"
    if "margin" in name or name.endswith("_share"):
        unit = ", points a round" if name.startswith("margin_") else ""
        return f"{capital(figure.title)}{unit}: {player(cell, 0)}"
    if figure.is_share and " " not in figure.title.replace("big ", ""):
        return f"Share of rounds: {figure.title}"
    return capital(figure.title)


def size(result: Result) -> str:
    return f"{result.size:,} {result.unit}"


def sample(run: Run, intervals: str = "95% intervals") -> str:
    rounds = f"{run.round_count:,} rounds in " if run.cell.plays_games else ""
    return f"{rounds}{size(run)}; {intervals}"
