"""Playing a round out on a spare table, by the engine's own steps, to see what a move leads to."""

import math
from typing import NamedTuple

import numpy as np

from ginsim.core.cards import completes_meld
from ginsim.core.compiler.calls import call
from ginsim.core.compiler.jit import internal, kernel, outlined
from ginsim.core.melds import least_after_discard
from ginsim.engine.state import DISCARD, KNOCK, KNOCKING, NOBODY, PARTNERS, TAKE, Array, Record
from ginsim.engine.steps import apply, is_asking, question
from ginsim.engine.table import copy_play, mover_of, seat_at
from ginsim.engine.view import View
from ginsim.engine.view_type import view_of
from ginsim.strategies.judgement import moves
from ginsim.strategies.judgement.network import blank_row
from ginsim.strategies.lookahead.memo import entry_for, holds, key_of, remember


class Judge(NamedTuple):
    """The player on whom a search stands, as addresses."""

    weights: int
    answer: int  # of a function of the view and the weights; 0 for `expert`


# How a player plays out: as a judge; or else for the least deadwood, taking a card that gains so
# much and knocking at so little.
MANNER = np.dtype(
    [(name, np.int64) for name in (*Judge._fields, "take_gain", "knock_at")], align=True
)
ONLY_MELDS = 100  # a `take_gain`: as `simple` takes
UNORDERED = moves.UNDECIDED


@kernel
def expert_as_judge(weights: Array) -> Judge:
    return Judge(moves.address_of_weights(weights), 0)


@internal
def play_as(manner: Record, judge: Judge) -> None:
    manner.weights, manner.answer = judge


@internal
def play_for_deadwood(manner: Record, take_gain: int, knock_at: int) -> None:
    """As `simple` does, or with other thresholds as `greedy` does."""
    manner.weights, manner.take_gain, manner.knock_at = 0, take_gain, knock_at


@internal
def _answer_as_expert(view: View, asked: int, weights: int, memo: Array) -> tuple[int, int]:
    """The move, and perhaps the answer about knocking that follows it."""
    if asked == KNOCK:
        return int(moves.judge_knock(view, weights) > 0), UNORDERED
    worth = moves.obvious_take(view) if asked == TAKE else 0.0
    if worth:
        return int(worth > 0), UNORDERED
    key = key_of(view, asked)
    entry = entry_for(memo, key)
    if holds(entry, key):
        return entry.move, entry.knock
    if asked == TAKE:
        move, knock = int(moves.weigh_take(view, weights, blank_row()) > 0), UNORDERED
    else:
        move, knock = moves.discard_and_knock(view, weights)
    remember(entry, key, move, knock)
    return move, knock


@internal
def answer_for_deadwood(manner: Record, view: View, asked: int) -> int:
    if asked == DISCARD:
        return view.pick(view.best_discards)
    if asked == KNOCK:
        return int(view.deadwood <= manner.knock_at)
    if manner.take_gain == ONLY_MELDS:
        return int(completes_meld(view.top, view.hand))
    after = least_after_discard(view.hand | view.top, view.hand)[0]
    return int(view.deadwood - after >= manner.take_gain)


@outlined
def play_out(
    world: Record, spare: Record, manners: Array, memo: Array, move: int, knock: int
) -> None:
    """Gives `move` as the answer that `world` waits for, and plays on, all on the spare table.

    If the move is a discard that allows a knock, `knock` is that answer too, or UNORDERED. The
    spare table must hold the world's log, and the memo only answers from this round.
    """
    copy_play(world, spare)
    while True:
        apply(spare, move)
        if not is_asking(spare):
            return
        manner, view = manners[np.uint64(spare.mover)], view_of(spare, mover_of(spare))
        if knock != UNORDERED and spare.phase == KNOCKING:
            move, knock = knock, UNORDERED
        elif not manner.weights:
            move, knock = answer_for_deadwood(manner, view, question(spare)), UNORDERED
        elif manner.answer:
            move, knock = call(manner.answer, view, manner.weights), UNORDERED
        else:
            move, knock = _answer_as_expert(view, question(spare), manner.weights, memo)


@internal
def points_for(table: Record, me: int) -> float:
    """What the finished round gave the player, less what it gave anyone else."""
    return float(table.points if table.winner == me else -table.points)


@outlined
def _chance_to_win(table: Record, me: int, winner: int, points: int) -> float:
    """A race to the target between near equals, in steps of about 20 points."""
    target, teams = table.rules.target, table.rules.table >= PARTNERS
    need = target - seat_at(table, me).score - points * (winner == me)
    odds_against = 0.0
    for player in range(table.rules.players):
        if player == me or (teams and player != seat_at(table, me).next):
            continue
        their_need = target - seat_at(table, player).score - points * (winner == player)
        if min(need, their_need) <= 0:
            return 1.0 if need <= 0 else 0.0
        # The normal curve as a logistic (hence 1.7). Its variance grows with the way to go.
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
