"""Checking a history's lines against the rules, since anyone can edit the file."""

from collections.abc import Sequence

from ginsim.engine.game import close_round, total_of
from ginsim.engine.state import NOBODY, Record
from ginsim.engine.table import new_table
from ginsim.inputs import notation, values
from ginsim.inputs.errors import InputError, quoted
from ginsim.inputs.notation import hand_text
from ginsim.inputs.position import Position
from ginsim.inputs.rules import Rules
from ginsim.sense.arranging import arrange
from ginsim.storage.history import Line, ending_of, player_or_none
from ginsim.tools.retracing import Retracing


def check_round(line: Line, rules: Rules, start: Position | None) -> None:
    """Follows the moves, and scores the end again. `start` is where the round began."""
    order = line["order"]
    _check_seats(order, line["dealer"], rules)
    if start:
        _require_same(line, {"upcard": hand_text(start.past()[1])}, "the starting position has")
    retracing = Retracing(line, rules, start)
    list(retracing.answers())
    table, players = retracing.table, [*order, NOBODY]
    row = {name: players[table[name]] for name in ("knocker", "winner")}
    row |= {name: int(table[name]) for name in ("outcome", "points")}
    hands, deadwood, layoffs = (
        dict(zip(order, table.seats[name].tolist(), strict=False))
        for name in ("hand", "deadwood", "layoffs")
    )
    right = ending_of(row | {"deadwood": deadwood}, hands, layoffs, order, rules.player_count)
    del right["melds"]  # any others will do that leave the same deadwood
    _require_same(line, right, "the moves give")
    for player, hand in hands.items():
        melds = [arrange(meld) for meld in line["melds"][player]]
        shown, kept = notation.hand(line["melds"][player]), hand ^ layoffs[player]
        loose = sum(arrange(card).deadwood for card in notation.card_list(kept & ~shown))
        if shown & ~kept or any(meld.deadwood for meld in melds) or loose != deadwood[player]:
            raise InputError(
                f"its melds for player {player} are {quoted(line['melds'][player])}, but the "
                f"moves give {arrange(kept)}"
            )


def _require_same(line: Line, right: Line, source: str) -> None:
    for key, value in right.items():
        said = line[key]
        if key == "layoffs":
            said = [None if each is None else hand_text(notation.hand(each)) for each in said]
        if said != value:
            raise InputError(f"it has {key} {quoted(line[key])}, but {source} {quoted(value)}")


def _check_seats(order: list[int], dealer: int, rules: Rules) -> None:
    players = rules.player_count
    possible = [[(dealer + 1 + place) % players for place in range(rules.players_in_round)]]
    if rules.seating == "partners":
        possible = [[(dealer + step) % players, dealer] for step in (1, 3)]
    if order not in possible:
        raise InputError(f"it has order {quoted(order)}, but player {quoted(dealer)} deals")


def add_up(game: int, rounds: Sequence[Line], rules: Rules, header: Line) -> Record:
    """A table on which the engine has booked a game's rounds, from its first."""
    players, table = range(rules.player_count), new_table(rules)
    begun = header.get("scores") or [0] * len(players)
    shift = game % 2 if header.get("mirrored") else 0  # a score goes with its seat
    scores = table.seats["score"][: len(players)]
    scores[:] = [values.whole("a score", begun[p - shift], 0, rules.target) for p in players]
    table.plays_games = True
    for each in rounds:  # compiled code checks no bounds, and these lines may be anything
        winner = NOBODY if each["winner"] is None else players[each["winner"]]
        points = 0 if winner == NOBODY else each["points"][winner]
        table.winner, table.points = winner, values.whole("points", points, 0, 10**9)
        close_round(table)
    return table


def check_game(line: Line, rounds: Sequence[Line], rules: Rules, header: Line) -> None:
    """Has the engine add up all the rounds of a game again."""
    players, table = range(rules.player_count), add_up(line["game"], rounds, rules, header)
    right = {
        "game": rounds[-1]["game"],
        "scores": table.seats["score"][: len(players)].tolist(),
        "winner": player_or_none(int(table.winner)),
        "totals": [total_of(table, player) for player in players],
    }
    try:
        _require_same(line, right, "its rounds give")
    except InputError as error:
        raise InputError(f"the game that it ends does not add up: {error}") from None
