"""The loop over games and rounds, which writes a row for each."""

from ginsim.core.bits import trailing_zeros
from ginsim.core.calls import address_of, call
from ginsim.core.jit import batch, internal
from ginsim.core.rng import branch
from ginsim.engine.deal import deal, deal_position, seat_players
from ginsim.engine.scoring import begin_game, score_deal, write_game
from ginsim.engine.state import (
    FAILED,
    MAX_PLAYERS,
    NOBODY,
    PARTNERS,
    ROUND_OVER,
    TURN_OVER,
    Array,
    Record,
)
from ginsim.engine.trace import trace_showdown, trace_turn
from ginsim.engine.turns import play_round
from ginsim.engine.view import View
from ginsim.engine.view_type import VIEW, seat_at, seat_of, table_of, view_of


@internal
def _write_round(table: Record, row: Record, which: int, dealer: int) -> None:
    row.number, row.table, row.dealer, row.first = table.number, which, dealer, table.first
    row.upcard = trailing_zeros(table.upcard)
    row.knock_limit, row.multiplier = table.knock_limit, table.multiplier
    row.outcome, row.knocker, row.winner = table.outcome, table.knocker, table.winner
    row.points, row.turns = table.points, table.turns
    for player in range(MAX_PLAYERS):
        seat = seat_at(table, player)
        absent = seat.playing - 1
        row.start_deadwood[player] = seat.start_deadwood | absent
        row.deadwood[player] = seat.deadwood | absent


@internal
def _write_counts(table: Record, counts: Array) -> None:
    for player in range(table.rules.players):
        seat = seat_at(table, player)
        for slot in range(table.output.counters):
            counts[table.output.rounds, player, slot] = seat.counts[slot]
            seat.counts[slot] = 0


@internal
def play_deals(table: Record, rounds: Array, games: Array, counts: Array, ask: int) -> None:
    """Plays until `table.end`, a strategy fails, or the next deal might not fit the output.

    All progress is in the table, so another call goes on from there.
    """
    output = table.output
    tables = 2 if table.rules.table == PARTNERS else 1
    output.rounds = output.games = output.turns = 0
    while table.number < table.end and output.rounds + tables <= len(rounds):
        most_turns = tables * table.rules.max_turns
        if output.turn_address and output.turns + most_turns > output.turn_capacity:
            return
        if table.deal == 0:
            begin_game(table)
        even_lead, decided = 0, False
        for which in range(tables):
            dealer = seat_players(table, which)
            key = branch(table.game_key, 2 * table.deal + which)
            if table.start.given and table.deal == 0:
                deal_position(table, key)
            else:
                deal(table, key)
            play_round(table, ask)
            if table.outcome == FAILED:
                return
            _write_round(table, rounds[output.rounds], which, dealer)
            if output.counters:
                _write_counts(table, counts)
            call(ask, view_of(table, seat_at(table, 0)), ROUND_OVER)
            output.rounds += 1
            even_lead += table.points * (1 - 2 * (table.winner & 1))
            decided |= table.winner != NOBODY
        if not table.plays_games:
            table.number += 1
        elif score_deal(table, even_lead, decided):
            write_game(table, games[output.games])
            output.games += 1
            table.number += 1
            table.deal = 0


@internal
def ask_by_address(view: View, question: int) -> int:
    """Asks whichever strategy is seated, and keeps the record of turns if it is wanted."""
    if question < TURN_OVER:
        return call(seat_of(view).entries[question], view, question)
    if table_of(view).output.turn_address:
        if question == TURN_OVER:
            trace_turn(view)
        else:
            trace_showdown(view)
    return 0


@batch
def play_any(table: Record, rounds: Array, games: Array, counts: Array) -> None:
    """The engine for all strategies and rules, compiled once."""
    play_deals(table, rounds, games, counts, address_of(ask_by_address, VIEW))
