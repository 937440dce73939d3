"""Playing a round to its end, from any point in it.

`ask` is the address of a function of a view and a question. It is the engine's only way to a
strategy, and every answer is checked.
"""

from ginsim.core.bits import popcount
from ginsim.core.calls import RAISED, call
from ginsim.core.jit import internal
from ginsim.core.melds import least_after_discard, least_deadwood
from ginsim.core.rng import advance, random_card
from ginsim.engine.showdown import show_down
from ginsim.engine.state import (
    DEAD,
    DISCARD,
    DISCARDING,
    DRAWING,
    FAILED,
    KNOCK,
    NOBODY,
    OFF,
    OFFERED,
    STALLED,
    STOCK_ONLY,
    TAKE,
    TURN_OVER,
    Record,
)
from ginsim.engine.view_type import seat_at, view_of


@internal
def _end_unscored(table: Record, outcome: int) -> None:
    table.outcome = outcome
    table.knocker = table.winner = NOBODY
    table.points = 0


@internal
def _fail(table: Record, seat: Record, question: int, answer: int) -> None:
    table.outcome = FAILED
    table.mover, table.question, table.answer = seat.player, question, answer


@internal
def _draw(table: Record, seat: Record, takes: int) -> None:
    if takes:
        card = table.top
        table.pile ^= card
        seat.known |= card
    else:
        card = random_card(table.stream, table.stock)
        table.stream = advance(table.stream)
        table.stock ^= card
        seat.passed |= table.top
    table.drawn, table.took = card, takes
    seat.hand |= card


@internal
def _offer_discards(table: Record, seat: Record) -> None:
    barred = table.drawn & -table.took & (table.rules.rediscard - 1)
    table.allowed = seat.hand ^ barred
    seat.deadwood, table.best = least_after_discard(seat.hand, table.allowed)


@internal
def _hold_out(table: Record, seat: Record, card: int) -> None:
    seat.hand ^= card
    table.discard = card
    if not card & table.best:
        seat.deadwood = least_deadwood(seat.hand)


@internal
def _finish_turn(table: Record, seat: Record) -> None:
    card, turn = table.discard, table.turns
    table.discards[turn], table.draws[turn] = card, table.drawn
    table.turns = turn + 1
    table.pile |= card
    table.top = card
    table.drawn = table.discard = 0
    seat.known &= ~card
    seat.discarded |= card


@internal
def play_round(table: Record, ask: int) -> None:
    """Plays on from `table.mover` in `table.phase`, and leaves the result in the table."""
    rules = table.rules
    seat, phase = seat_at(table, table.mover), table.phase
    while True:
        view = view_of(table, seat)
        if phase != DISCARDING:
            takes = 0 if phase == STOCK_ONLY else call(ask, view, TAKE)
            if takes == RAISED:
                return _fail(table, seat, TAKE, takes)
            if phase == OFFERED and not takes:
                seat.passed |= table.top
                table.passes += 1
                phase = STOCK_ONLY if table.passes == table.seated else OFFERED
                seat = seat_at(table, seat.next)
                continue
            _draw(table, seat, takes)
        phase = DRAWING
        _offer_discards(table, seat)

        knocks = 0
        if rules.big_gin_bonus != OFF and least_deadwood(seat.hand) == 0:
            least, seat.deadwood = seat.deadwood, 0
            knocks = call(ask, view, KNOCK)
            seat.deadwood = 0 if knocks else least
        big_gin = knocks != 0
        if not big_gin:
            card = call(ask, view, DISCARD)
            if popcount(card) != 1 or not card & table.allowed:
                return _fail(table, seat, DISCARD, card)
            _hold_out(table, seat, card)
            if seat.deadwood <= table.knock_limit:
                knocks = call(ask, view, KNOCK)
        if knocks == RAISED:
            return _fail(table, seat, KNOCK, knocks)
        table.answer = knocks
        call(ask, view, TURN_OVER)
        _finish_turn(table, seat)

        if knocks:
            return show_down(table, seat, big_gin)
        if popcount(table.stock) <= rules.wall:
            if not rules.reshuffle:
                return _end_unscored(table, DEAD)
            table.stock, table.pile = table.pile ^ table.top, table.top
        if table.turns >= rules.max_turns:
            return _end_unscored(table, STALLED)
        seat = seat_at(table, seat.next)
