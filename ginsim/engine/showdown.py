"""Scoring a round once someone has knocked."""

from ginsim.core.compiler.jit import outlined
from ginsim.core.melds import UNREACHED, arrangement, chained, defend
from ginsim.engine.state import (
    ANYONE,
    BIG_GIN,
    GIN,
    KNOCKED,
    NEXT_PLAYER,
    UNDERCUT,
    Record,
)
from ginsim.engine.table import seat_at


@outlined
def show_down(table: Record, knocker: Record, big_gin: bool) -> None:
    rules = table.rules
    sets, runs = arrangement(knocker.hand)
    lowest, lowest_player, differences = UNREACHED, 0, 0
    seat = knocker
    for place in range(table.seated - 1):
        seat = seat_at(table, seat.next)
        may_lay_off = rules.layoffs == ANYONE or (rules.layoffs == NEXT_PLAYER and place == 0)
        if may_lay_off and knocker.deadwood:
            seat.deadwood, seat.layoffs = defend(seat.hand, sets, runs, rules.melds_first != 0)
            if table.seated > 2:
                runs |= chained(runs, seat.layoffs)
        differences += seat.deadwood - knocker.deadwood
        if seat.deadwood < lowest:
            lowest, lowest_player = seat.deadwood, seat.player

    outcome, winner, points = KNOCKED, knocker.player, differences
    if big_gin:
        outcome, points = BIG_GIN, differences + rules.big_gin_bonus
    elif knocker.deadwood == 0:
        outcome, points = GIN, differences + rules.gin_bonus
    elif lowest < knocker.deadwood + rules.undercut_on_tie:
        outcome, winner = UNDERCUT, lowest_player
        points = knocker.deadwood - lowest + rules.undercut_bonus
    table.outcome, table.knocker, table.winner = outcome, knocker.player, winner
    table.points = points * table.multiplier
