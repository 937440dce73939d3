"""Playing a round out on a spare table, by the engine itself, to see what a move leads to.

A seat at such a table keeps its orders in its memory: how it plays, and its next moves.
"""

import math

from ginsim.core.calls import address_of
from ginsim.core.cards import in_runs, in_sets
from ginsim.core.jit import internal, outlined
from ginsim.core.melds import least_after_discard
from ginsim.engine.state import (
    DISCARD,
    DISCARDING,
    DRAWING,
    KNOCK,
    MAX_PLAYERS,
    NOBODY,
    OFFERED,
    PARTNERS,
    TAKE,
    Record,
)
from ginsim.engine.turns import play_round
from ginsim.engine.view import View
from ginsim.engine.view_type import VIEW, seat_at, seat_of
from ginsim.strategies.judgement.moves import choose_discard, judge_knock, judge_take

# Slots of a seat's memory. The first three hold a move to make, plus one, for each question.
WEIGHTS, TAKE_GAIN, KNOCK_AT = 3, 4, 5
ONLY_MELDS = 100  # a TAKE_GAIN


@internal
def play_as_expert(seat: Record, weights: int) -> None:
    seat.memory[WEIGHTS] = weights


@internal
def play_for_deadwood(seat: Record, take_gain: int, knock_at: int) -> None:
    """As `simple` does, or with other thresholds as `greedy` does."""
    seat.memory[WEIGHTS], seat.memory[TAKE_GAIN], seat.memory[KNOCK_AT] = 0, take_gain, knock_at


@internal
def follow_orders(view: View, question: int) -> int:
    if question > KNOCK:
        return 0
    orders = seat_of(view).memory
    if orders[question]:
        move, orders[question] = orders[question] - 1, 0
        return move
    weights = orders[WEIGHTS]
    if question == DISCARD:
        return choose_discard(view, weights) if weights else view.pick(view.best_discards)
    if question == KNOCK:
        return int(judge_knock(view, weights) > 0 if weights else view.deadwood <= orders[KNOCK_AT])
    if weights:
        return int(judge_take(view, weights) > 0)
    with_top = view.hand | view.top
    if orders[TAKE_GAIN] == ONLY_MELDS:
        return int((in_sets(with_top) | in_runs(with_top)) & view.top != 0)
    return int(view.deadwood - least_after_discard(with_top, view.hand)[0] >= orders[TAKE_GAIN])


@internal
def copy_public(source: Record, spare: Record) -> None:
    """All that everyone knows and that a round changes."""
    spare.top, spare.pile, spare.turns = source.top, source.pile, source.turns
    spare.drawn, spare.took, spare.passes = source.drawn, source.took, source.passes
    spare.discard = source.discard
    for player in range(MAX_PLAYERS):
        seat, copy = seat_at(source, player), seat_at(spare, player)
        copy.known, copy.discarded, copy.passed = seat.known, seat.discarded, seat.passed


@outlined
def copy_setting(source: Record, spare: Record) -> None:
    """All that everyone knows and that the rest of a round leaves alone."""
    spare.rules = source.rules
    spare.seated, spare.first, spare.upcard = source.seated, source.first, source.upcard
    spare.knock_limit, spare.multiplier = source.knock_limit, source.multiplier
    for turn in range(source.turns):
        spare.discards[turn] = source.discards[turn]
    for player in range(MAX_PLAYERS):
        seat, copy = seat_at(source, player), seat_at(spare, player)
        copy.player, copy.next, copy.score = player, seat.next, seat.score
        copy.playing = seat.playing


@outlined
def play_out(world: Record, spare: Record, me: int, question: int, move: int, knock: int) -> None:
    """Copies `world`, in which player `me` is asked `question`, answers `move`, and plays on.

    After a discard, `knock` is 1 or 0 to order that too, or -1 to leave it to the player.
    `copy_setting` must have been called.
    """
    copy_public(world, spare)
    spare.stock, spare.stream = world.stock, world.stream
    for player in range(MAX_PLAYERS):
        seat, copy = seat_at(world, player), seat_at(spare, player)
        copy.hand, copy.deadwood, copy.stream = seat.hand, seat.deadwood, seat.stream
        for slot in range(KNOCK_AT + 1):
            copy.memory[slot] = seat.memory[slot] if slot > KNOCK else 0
    seat = seat_at(spare, me)
    spare.mover, spare.phase = me, DISCARDING
    if question == TAKE:
        spare.phase = OFFERED if spare.rules.first_offer and spare.turns == 0 else DRAWING
    if question == KNOCK:
        seat.hand |= world.discard
        seat.memory[DISCARD], spare.discard = world.discard + 1, 0
    seat.memory[KNOCK] = knock + 1
    seat.memory[question] = move + 1
    play_round(spare, address_of(follow_orders, VIEW))


@internal
def points_for(table: Record, me: int) -> float:
    """What the finished round gave the player, less what it gave anyone else."""
    return float(table.points if table.winner == me else -table.points)


@outlined
def _chance_to_win(table: Record, me: int, winner: int, points: int) -> float:
    """A race to the target between near equals, in steps of about 20 points."""
    target, partners = table.rules.target, table.rules.table == PARTNERS
    need = target - seat_at(table, me).score - points * (winner == me)
    odds_against = 0.0
    for player in range(table.rules.players):
        if player == me or (partners and player != seat_at(table, me).next):
            continue
        their_need = target - seat_at(table, player).score - points * (winner == player)
        if min(need, their_need) <= 0:
            return 1.0 if need <= 0 else 0.0
        spread = math.sqrt(31 * (need + their_need + 20))
        odds_against += math.exp(-1.7 * ((their_need - need) / spread + spread / 300))
    return 1 / (1 + odds_against)


@internal
def chance_a_point(table: Record, me: int) -> float:
    """What a point is worth at this score, to put changes in the chance of winning in points."""
    rival = seat_at(table, me).next
    return max(_chance_to_win(table, me, me, 20) - _chance_to_win(table, me, rival, 20), 1e-12) / 40


@internal
def chance_after(table: Record, me: int) -> float:
    """The player's chance of winning the game, after the finished round."""
    return _chance_to_win(table, me, table.winner if table.points else NOBODY, table.points)
