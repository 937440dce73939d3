"""Making a table for the engine from Python."""

from typing import TYPE_CHECKING

import numpy as np

from ginsim.core.jit import outlined
from ginsim.core.masks import DECK
from ginsim.engine import state
from ginsim.engine.deal import give_hand, seat_players, turn_up
from ginsim.engine.showdown import show_down
from ginsim.engine.state import Record
from ginsim.engine.view_type import seat_at

if TYPE_CHECKING:
    from ginsim.rules import Rules


def blank_table() -> Record:
    return np.zeros(1, (np.record, state.TABLE))[0]


def new_table(rules: "Rules") -> Record:
    """An empty table under these rules."""
    reshuffle = rules.stock_end == "reshuffle"
    coded = rules.to_dict() | {
        "table": state.TABLES.index(rules.seating),
        "hand_size": rules.cards_in_hand,
        "knock_limit": state.FROM_UPCARD if rules.knock_limit == "upcard" else rules.knock_limit,
        "reshuffle": reshuffle,
        "wall": 0 if reshuffle else rules.wall,
        "big_gin_bonus": state.OFF if rules.big_gin_bonus == "off" else rules.big_gin_bonus,
        "layoffs": state.LAYOFFS.index(rules.layoffs),
        "melds_first": rules.defence == "melds-first",
        "next_dealer": state.NEXT_DEALERS.index(rules.next_dealer),
    }
    table = blank_table()
    table.rules = tuple(coded[field] for field in state.RULES.names or ())
    table.seats["player"] = range(state.MAX_PLAYERS)
    table.upcards = DECK
    return table


@outlined
def settle_table(table: Record, upcard: int, big_gin: bool) -> None:
    """Player 0 knocks with the hands as they stand."""
    seat_players(table, 0)
    turn_up(table, upcard)
    for player in range(table.seated):
        give_hand(seat_at(table, player), seat_at(table, player).hand, 0)
    show_down(table, seat_at(table, 0), big_gin)
