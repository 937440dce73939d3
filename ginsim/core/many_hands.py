"""`melds.least_after_discard` for many hands at once, in loops that LLVM turns into vector code.

Those loops have no branch and no table, and run on to a whole number of vectors.
"""

from typing import Any

import numpy as np

from ginsim.core.cards import in_runs, in_sets, ranks, value
from ginsim.core.compiler.bits import bit_length
from ginsim.core.compiler.jit import internal, outlined
from ginsim.core.melds import least_after_discard, loose_cards

MOST_HANDS = 64
_VECTOR = 8  # hands

# `owner` is the caller's, to tell whose each hand is. The last five fields are for the work.
_FIELDS = "owner hand allowed least best hard hard_hand hard_allowed hard_least hard_best"
HANDS = np.dtype([(name, np.int64, MOST_HANDS) for name in _FIELDS.split()], align=True)


@internal
def _whole_vectors(count: int) -> range:
    return range(np.uint64(count + _VECTOR - 1 & -_VECTOR))


@internal
def _after_highest(loose: int, allowed: int) -> tuple[int, int]:
    """The deadwood without the highest loose card allowed, and the cards that tie for that."""
    spare = loose & allowed
    top = min(bit_length(ranks(spare)), 10)
    lower = (1 << top) - 1 >> 1
    lower |= lower << 13
    return value(loose) - top, spare & ~(lower | lower << 26)


@internal
def _better(one: tuple[int, int], other: tuple[int, int]) -> tuple[int, int]:
    """There is no best discard if either has none: breaking a meld may then be best."""
    (least, best), (other_least, other_best) = one, other
    either = best & -(least <= other_least) | other_best & -(other_least <= least)
    return min(least, other_least), either & -((best != 0) & (other_best != 0))


@outlined
def weigh_discards(hands: Any, count: int) -> None:
    """Fills in `least` and `best` for the first `count` of the HANDS."""
    for place in _whole_vectors(count):
        hand = hands.hand[place]
        sets, runs = in_sets(hand), in_runs(hand)
        hands.least[place], best = _after_highest(hand ^ (sets | runs), hands.allowed[place])
        hands.best[place] = best & -(sets & runs == 0)

    hard = 0
    for place in range(np.uint64(count)):
        hands.hard[np.uint64(hard)] = place
        hard += hands.best[place] == 0
    for place in range(np.uint64(hard)):
        source = np.uint64(hands.hard[place])
        hands.hard_hand[place], hands.hard_allowed[place] = (
            hands.hand[source],
            hands.allowed[source],
        )

    # One or two contested cards, which is nearly all the rest: each way of giving them up.
    for place in _whole_vectors(hard):
        hand, allowed = hands.hard_hand[place], hands.hard_allowed[place]
        contested = in_sets(hand) & in_runs(hand)
        first = contested & -contested
        others = contested ^ first
        found = _after_highest(loose_cards(hand, 0), allowed)
        found = _better(found, _after_highest(loose_cards(hand, first), allowed))
        found = _better(found, _after_highest(loose_cards(hand, others), allowed))
        found = _better(found, _after_highest(loose_cards(hand, contested), allowed))
        hands.hard_least[place] = found[0]
        hands.hard_best[place] = found[1] & -(others & others - 1 == 0)

    for place in range(np.uint64(hard)):
        least, best = hands.hard_least[place], hands.hard_best[place]
        if not best:
            least, best = least_after_discard(hands.hard_hand[place], hands.hard_allowed[place])
        source = np.uint64(hands.hard[place])
        hands.least[source], hands.best[source] = least, best
