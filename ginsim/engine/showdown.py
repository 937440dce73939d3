"""Scoring a round once someone has knocked."""

from ginsim.core.compiler.jit import internal, kernel, outlined
from ginsim.core.melds import UNREACHED, arrangement, chained, defend, least_deadwood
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


@kernel
def knocking_discards(hand: int, allowed: int, limit: int) -> int:
    found = 0
    while allowed:
        card = allowed & -allowed
        allowed ^= card
        if least_deadwood(hand ^ card) <= limit:
            found |= card
    return found


@outlined
def show_down(table: Record, knocker: Record, big_gin: bool) -> None:
    sets, runs = arrangement(knocker.hand)
    score_melds(table, knocker, big_gin, sets, runs)


@internal
def score_melds(table: Record, knocker: Record, big_gin: bool, sets: int, runs: int) -> None:
    """The knocker has laid these cards in sets and in runs, which leave its `deadwood`."""
    rules = table.rules
    lowest, lowest_player, differences = UNREACHED, 0, 0
    seat = knocker
    for place in range(table.seated - 1):
        seat = seat_at(table, seat.next)
        may_lay_off = rules.layoffs == ANYONE or (rules.layoffs == NEXT_PLAYER and place == 0)
        if may_lay_off and knocker.deadwood | rules.layoffs_on_gin:
            seat.deadwood, seat.layoffs = defend(seat.hand, sets, runs, rules.melds_first != 0)
            if table.seated > 2:
                runs |= chained(runs, seat.layoffs)
        differences += seat.deadwood - knocker.deadwood
        if seat.deadwood < lowest:
            lowest, lowest_player = seat.deadwood, seat.player

    outcome, winner, points = KNOCKED, knocker.player, differences + rules.knock_bonus
    if big_gin:
        outcome, points = BIG_GIN, differences + rules.big_gin_bonus
    elif knocker.deadwood == 0:
        outcome, points = GIN, differences + rules.gin_bonus
    elif lowest < knocker.deadwood + rules.undercut_on_tie:
        outcome, winner = UNDERCUT, lowest_player
        points = knocker.deadwood - lowest + rules.undercut_bonus
    table.outcome, table.knocker, table.winner = outcome, knocker.player, winner
    table.points = (points + rules.win_bonus) * table.multiplier
