"""Training samples: at a close decision, each move is played out on the very same cards."""

import math
from typing import Any

import numpy as np

from ginsim.core.cards import count
from ginsim.core.compiler.jit import HOT, NOT_FROM_PYTHON, jit
from ginsim.core.masks import DECK
from ginsim.core.rng import advance, branch, random_below, random_fraction
from ginsim.engine import steps
from ginsim.engine.deal import deal, seat_players
from ginsim.engine.state import DISCARD, MAX_PLAYERS, TAKE, Array, Record, blank
from ginsim.engine.table import Tables, copy_table, mover_of, new_table, seat_at, table_at
from ginsim.engine.view import View
from ginsim.engine.view_type import seat_of, table_of, view_of
from ginsim.inputs.rules import Rules
from ginsim.strategies.judgement import moves
from ginsim.strategies.judgement.network import ROW, blank_row
from ginsim.strategies.lookahead import rollouts
from ginsim.strategies.lookahead.memo import ENTRY, forget

MOVES = 3  # compared at a discard
SAMPLE = np.dtype(
    [
        ("question", np.int32),
        ("moves", np.int32),
        ("worth", np.float32, MOVES),
        ("rows", np.float32, (MOVES, ROW)),
    ],
    align=True,
)
# How the opponents play.
EXPERT, SIMPLE, ANY_GREEDY = range(3)
SAMPLER = np.dtype(
    [
        *((name, np.int64) for name in ("spare", "filled", "stream")),  # `spare` is an address
        ("manners", rollouts.MANNER, MAX_PLAYERS),
        ("memo", ENTRY, 256),
    ],
    align=True,
)
_ROOM_FOR_A_ROUND = 1200


def _compiled(function: Any) -> Any:
    return jit(function, cache=False, **{**HOT, "forceinline": False}, **NOT_FROM_PYTHON)


@_compiled
def _chance(sampler: Record) -> float:
    sampler.stream = advance(sampler.stream)
    return random_fraction(sampler.stream)


@_compiled
def _worth_trying(sampler: Record, gap: float) -> bool:
    """Close decisions teach the most."""
    return _chance(sampler) < max(math.exp(-abs(gap) / 2), 0.06)


@_compiled
def _worth(view: View, sampler: Record, move: int) -> float:
    table, spare, me = table_of(view), table_at(sampler.spare), seat_of(view).player
    copy_table(table, spare)
    rollouts.play_out(table, spare, sampler.manners, sampler.memo[:], move, rollouts.UNORDERED)
    return rollouts.chance_after(spare, me) / rollouts.chance_a_point(table, me)


@_compiled
def _sample_discards(view: View, sampler: Record, sample: Record, weights: int) -> int:
    cards, worths, row = moves.plausible_discards(view), blank_row(), blank_row()
    if count(cards) == 1:
        return cards
    best = moves.weigh_discards(view, cards, weights, row, worths)
    most, second = -moves.CERTAIN, -moves.CERTAIN
    for place in range(count(cards)):
        second, most = max(second, min(most, worths[place])), max(most, worths[place])
        # Gumbel noise, so that the moves tried are a sample that favours the better ones.
        worths[place] -= 0.7 * math.log(1e-12 - math.log(_chance(sampler) + 1e-300))
    if not _worth_trying(sampler, most - second):
        return best
    sample.moves = min(count(cards), MOVES)
    base = 0.0
    for move in range(sample.moves):
        top = 0
        for place in range(count(cards)):
            top = place if worths[place] > worths[top] else top
        worths[top], left = -moves.CERTAIN, cards
        for _ in range(top):
            left &= left - 1
        moves.weigh_discards(view, left & -left, weights, row, blank_row())
        for index in range(ROW):
            sample.rows[move, index] = row[index]
        worth = _worth(view, sampler, left & -left)
        base = base if move else worth
        sample.worth[move] = worth - base
    sampler.filled += 1
    return best


@_compiled
def _ask_and_sample(view: View, question: int, sampler: Record, sample: Record) -> int:
    manner = sampler.manners[seat_of(view).player]
    weights = manner.weights
    if not weights:
        return rollouts.answer_for_deadwood(manner, view, question)
    sample.question = question
    if question == DISCARD:
        return _sample_discards(view, sampler, sample, weights)
    row = blank_row()
    if question == TAKE:
        gap = moves.take_worth(view, weights, row)
    else:
        gap = moves.knock_worth(view, weights, row)
    leeway = 2 if question == TAKE else 4  # these gaps run wider than those between discards
    if abs(gap) < moves.CERTAIN and _worth_trying(sampler, gap / leeway):
        for index in range(ROW):
            sample.rows[0, index] = row[index]
        sample.worth[0] = _worth(view, sampler, 1) - _worth(view, sampler, 0)
        sampler.filled += 1
    return int(gap > 0)


def _fill(
    table: Record, sampler: Record, samples: Array, wanted: int, weights: int, opponents: int
) -> None:
    while sampler.filled < wanted:
        sampler.stream = key = branch(sampler.stream, 0)
        table.dealer = random_below(branch(key, 10), table.rules.players)
        forget(sampler.memo[:])
        seat_players(table)
        deal(table, branch(key, 11), DECK)
        opening = _chance(sampler) < 0.25
        for player in range(table.rules.players):
            seat, manner = seat_at(table, player), sampler.manners[player]
            # Low scores are the more common ones in a game.
            seat.score = 0 if opening else int(table.rules.target * _chance(sampler) ** 1.4)
            if player == 0 or opponents == EXPERT:
                rollouts.play_as(manner, rollouts.Judge(weights, 0))
            elif opponents == SIMPLE:
                rollouts.play_for_deadwood(manner, rollouts.ONLY_MELDS, 10)
            else:
                gain, knock_at = 4 + int(6 * _chance(sampler)), int(12 * _chance(sampler))
                rollouts.play_for_deadwood(manner, gain, knock_at)
        while steps.is_asking(table):
            view, sample = view_of(table, mover_of(table)), samples[sampler.filled]
            steps.apply(table, _ask_and_sample(view, steps.question(table), sampler, sample))


_fill_samples = jit(_fill, cache=False, **{**HOT, "forceinline": False, "nogil": True})


def draw_samples(rules: Rules, weights: Array, opponents: int, wanted: int, key: int) -> Array:
    """At least `wanted` samples from rounds under rules whose `max_turns` is the default."""
    samples, sampler = np.zeros(wanted + _ROOM_FOR_A_ROUND, SAMPLE), blank(SAMPLER)
    tables = Tables(new_table(rules), 2)
    sampler["spare"], sampler["stream"] = tables.addresses[1], key
    _fill_samples(tables[0], sampler, samples, wanted, weights.ctypes.data, opponents)
    return samples[: sampler["filled"]]
