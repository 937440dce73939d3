"""A position as numbers, from what the player can see.

A row has four blocks: the table, the hand that a move leaves, the card that it discards, and
extras that depend on the decision.
"""

from typing import NamedTuple

from ginsim.core.cards import (
    above,
    below,
    count,
    highest,
    highest_value,
    in_runs,
    in_sets,
    neighbours,
    same_rank,
    value,
)
from ginsim.core.compiler.jit import internal
from ginsim.core.masks import ACES, DECK, TENS_AND_FACES
from ginsim.core.melds import arrangement, fourths
from ginsim.engine.state import Array
from ginsim.engine.view import View
from ginsim.engine.view_type import table_of
from ginsim.sense.hand import melding_cards

HAND_AT, CARD_AT, EXTRAS_AT = 24, 56, 68
KNOCK_END, TAKE_END = 72, 104


class Reading(NamedTuple):
    """What the opponents' play suggests, as sets of cards."""

    unseen: int
    known: int
    shed: int  # discarded or passed over by the next player
    flowing: int  # as high as their recent discards: unlikely to be held loose, or to be kept
    set_fourths: int  # would fit a set that they may have built on a known card
    run_ends: int  # the same for a run
    held: int  # may well be in those melds
    limit: int


@internal
def up_to(points: int) -> int:
    """The cards worth at most this much."""
    return DECK if points >= 10 else ACES * ((1 << max(points, 0)) - 1)


@internal
def _without_highest(cards: int) -> int:
    top = highest(cards)
    return cards ^ top & -top


@internal
def _recent_discard(view: View, turns_ago: int) -> int:
    """The value of one of the previous player's discards; 11 before there was one."""
    table = table_of(view)
    turn = table.turns - 1 - turns_ago * table.seated
    return highest_value(table.log[turn]) if turn >= 0 else 11


@internal
def read_table(view: View, row: Array) -> Reading:
    unseen, known, discarded = view.unseen, view.known, view.discarded_by(0)
    last, second, third = (
        _recent_discard(view, 0),
        _recent_discard(view, 1),
        _recent_discard(view, 2),
    )
    possible = unseen | known
    sets = in_sets(possible) & same_rank(known)
    runs = in_runs(possible) & (known | neighbours(known | neighbours(known)))
    draws_left = view.stock - max(view.wall, 0)

    row[0] = min(view.turn, 25)
    row[1] = 1 / (2 + view.turn)
    row[2] = draws_left if view.wall >= 0 else 30
    row[3] = 1 / (1 + draws_left) if view.wall >= 0 else 0
    row[4] = view.knock_limit
    row[5] = view.knock_limit == 0
    row[6] = view.opponents
    row[7] = min(10 - table_of(view).rules.hand_size, 4)
    row[8] = count(known)
    row[9] = value(known)
    row[10] = count(same_rank(known))
    row[11] = last
    row[12] = second
    row[13] = third
    row[14] = 10 * count(discarded) - value(discarded)
    row[15] = count(discarded & up_to(5))
    row[16] = 1 / (20 + (view.target - view.score) / view.multiplier)
    row[17] = 1 / (20 + (view.target - view.opponent_score) / view.multiplier)
    row[18] = min(max(view.score - view.opponent_score, -100), 100)
    row[19] = min(view.gin_bonus, 60)
    row[20] = min(view.undercut_bonus, 60)
    row[21] = view.undercut_on_tie
    row[22] = count(unseen & up_to(3))
    row[23] = count(unseen & TENS_AND_FACES)
    return Reading(
        unseen,
        known,
        discarded | view.passed_by(0),
        DECK ^ up_to(min(last, second, 10) - 1),
        fourths(sets),
        neighbours(runs),
        sets | runs & neighbours(known),
        view.knock_limit,
    )


@internal
def describe_hand(hand: int, seen: Reading, row: Array, at: int) -> None:
    """Its deadwood, and what each card that could come next would do for it."""
    unseen, limit = seen.unseen, seen.limit
    sets, runs = in_sets(hand), in_runs(hand)
    if sets & runs:
        sets, runs = arrangement(hand)
    loose = hand ^ sets ^ runs
    deadwood, top = value(loose), highest_value(loose)
    lower = _without_highest(loose)
    base = deadwood - top
    extending = (fourths(sets) | neighbours(runs)) & unseen
    melding = melding_cards(loose) & unseen

    knocking = extending & -(base <= limit)
    ginning = extending & -(base == 0)
    gain = flowing_gain = held_gain = closeness = paired = twice_paired = 0
    least, outs = base, melding
    while outs:
        card = outs & -outs
        outs ^= card
        in_set, in_run = in_sets(loose | card), in_runs(loose | card)
        meld = in_run if value(in_run) > value(in_set) else in_set
        rest = loose & ~meld
        after = value(rest) - highest_value(rest)
        gain += deadwood - after
        flowing_gain += (deadwood - after) * (card & seen.flowing != 0)
        held_gain += (deadwood - after) * (card & seen.held != 0)
        closeness += max(limit + 6 - after, 0)
        knocking |= card & -(after <= limit)
        ginning |= card & -(after == 0)
        twice_paired |= paired & meld
        paired |= (in_set | in_run) & loose
        least = min(least, after)
    junk = loose & ~paired
    outs, lighter = melding | extending, unseen & up_to(top - 1)
    near = neighbours(loose)

    row[at + 0] = deadwood
    row[at + 1] = min(deadwood, 12)
    row[at + 2] = deadwood <= limit
    row[at + 3] = count(loose)
    row[at + 4] = top
    row[at + 5] = highest_value(lower)
    row[at + 6] = highest_value(_without_highest(lower))
    row[at + 7] = min(base, 16)
    row[at + 8] = count(melding)
    row[at + 9] = count(extending)
    row[at + 10] = gain
    row[at + 11] = flowing_gain
    row[at + 12] = held_gain
    row[at + 13] = count(knocking)
    row[at + 14] = count(unseen & up_to(limit - base) & ~knocking)
    row[at + 15] = count(ginning)
    row[at + 16] = closeness
    row[at + 17] = top * count(lighter) - value(lighter)
    row[at + 18] = value(junk)
    row[at + 19] = count(junk)
    row[at + 20] = highest_value(junk)
    row[at + 21] = count(twice_paired)
    row[at + 22] = count(same_rank(loose) & unseen)
    row[at + 23] = count(near & unseen & neighbours(unseen))
    row[at + 24] = value(loose & seen.set_fourths)
    row[at + 25] = value(loose & seen.run_ends)
    row[at + 26] = count(melding_cards(hand) & unseen & ~outs)
    row[at + 27] = min(least, 40)
    row[at + 28] = count(outs & seen.flowing)
    row[at + 29] = count(outs & seen.held)
    row[at + 30] = count(knocking & seen.flowing)
    row[at + 31] = count(outs & (same_rank(seen.shed) | neighbours(seen.shed)))


@internal
def _run_ways(card: int, cards: int) -> int:
    """In how many ways two of the cards make a run with this one."""
    up, down = above(cards), below(cards)
    return (
        count(card & up & down)
        + count(card & above(up & cards))
        + count(card & below(down & cards))
    )


@internal
def describe_card(card: int, seen: Reading, row: Array) -> None:
    """How much use a discard may be to the next player."""
    possible, rank, near = seen.unseen | seen.known, same_rank(card) ^ card, neighbours(card)
    of_rank, ways = count(rank & possible), _run_ways(card, possible)
    row[CARD_AT + 0] = highest_value(card)
    row[CARD_AT + 1] = of_rank * (of_rank - 1)
    row[CARD_AT + 2] = count(rank & seen.known) * (of_rank > 1)
    row[CARD_AT + 3] = ways
    row[CARD_AT + 4] = ways - _run_ways(card, seen.unseen)
    row[CARD_AT + 5] = card & melding_cards(seen.known) != 0
    row[CARD_AT + 6] = (rank & seen.shed != 0) * (of_rank > 1)
    row[CARD_AT + 7] = _run_ways(card, possible & ~neighbours(seen.shed))
    row[CARD_AT + 8] = count(near & seen.shed)
    row[CARD_AT + 9] = card & seen.flowing != 0
    row[CARD_AT + 10] = card & seen.set_fourths != 0
    row[CARD_AT + 11] = card & seen.run_ends != 0


@internal
def describe_knock(hand: int, seen: Reading, row: Array) -> None:
    """What could be laid off, and the deadwood on a finer scale."""
    sets, runs = arrangement(hand)
    openings = (neighbours(runs) | fourths(sets)) & (seen.unseen | seen.known)
    deadwood = value(hand ^ sets ^ runs)
    row[EXTRAS_AT + 0] = count(openings & ~seen.flowing)
    row[EXTRAS_AT + 1] = value(openings)
    row[EXTRAS_AT + 2] = max(deadwood, 7)
    row[EXTRAS_AT + 3] = min(deadwood, 4)


@internal
def describe_take(view: View, after: int, seen: Reading, row: Array) -> None:
    """The hand as it is without the upcard, and the upcard."""
    with_top = view.hand | view.top
    describe_hand(view.hand, seen, row, EXTRAS_AT)
    row[TAKE_END - 4] = highest_value(view.top)
    row[TAKE_END - 3] = (in_sets(with_top) | in_runs(with_top)) & view.top != 0
    row[TAKE_END - 2] = view.deadwood - after
    row[TAKE_END - 1] = view.first_offer
