"""The record of every turn and showdown, kept only for `turns=True` and histories."""

from ginsim.core.calls import record_at
from ginsim.core.jit import outlined
from ginsim.core.melds import least_deadwood
from ginsim.engine.state import MAX_PLAYERS, SHOWDOWN_ROW, TURN_ROW
from ginsim.engine.view import View
from ginsim.engine.view_type import seat_at, seat_of, table_of


@outlined
def trace_turn(view: View) -> None:
    """Called when the player has decided everything, before the discard reaches the pile."""
    table = table_of(view)
    output = table.output
    row = record_at(output.turn_address, output.turns, TURN_ROW)
    output.turns += 1
    row.row, row.player, row.turn = output.rounds, seat_of(view).player, view.turn
    row.hand = (view.hand | view.discard) ^ view.drawn
    row.deadwood = least_deadwood(row.hand)
    row.top, row.pile, row.known = view.top, view.pile | view.top, view.known
    row.stock = view.stock + 1 - view.took
    row.score, row.opponent_score = view.score, view.opponent_score
    row.took, row.drawn, row.discard = view.took, view.drawn, view.discard
    row.deadwood_after = view.deadwood
    row.could_knock, row.knocked = view.deadwood <= view.knock_limit, table.answer != 0


@outlined
def trace_showdown(view: View) -> None:
    table = table_of(view)
    output = table.output
    row = record_at(output.showdown_address, output.rounds, SHOWDOWN_ROW)
    row.passes = table.passes
    for player in range(MAX_PLAYERS):
        seat = seat_at(table, player)
        row.start_hand[player] = seat.start_hand * seat.playing
        row.hand[player] = seat.hand * seat.playing
        row.layoffs[player] = seat.layoffs * seat.playing
