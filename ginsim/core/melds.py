"""The exact deadwood minimiser, with the best discard, the arrangement and lay-offs.

Melding everything that can be melded is best, unless a card is *contested*: wanted by both
a set and a run. Each search here therefore tries every subset of the contested cards as the
ones given up by their sets, forms the sets that remain, and then the runs. Most hands have no
contested card, and take one pass of bit operations.
"""

from ginsim.core.cards import (
    highest,
    highest_value,
    in_runs,
    in_sets,
    neighbours,
    same_rank,
    value,
)
from ginsim.core.compiler.bits import popcount
from ginsim.core.compiler.jit import internal, kernel, outlined
from ginsim.core.masks import ACES, DECK, KINGS

UNREACHED = 1 << 20


@internal
def next_subset(subset: int, whole: int) -> int:
    """Steps through the subsets of `whole`, from 0 round to 0 again."""
    return (subset - whole) & whole


@internal
def loose_cards(hand: int, given_up: int) -> int:
    rest = hand ^ in_sets(hand ^ given_up)
    return rest ^ in_runs(rest)


@kernel
def least_deadwood(hand: int) -> int:
    sets, runs = in_sets(hand), in_runs(hand)
    contested = sets & runs
    if not contested:
        return value(hand ^ sets ^ runs)
    least = value(loose_cards(hand, 0))
    given_up = next_subset(0, contested)
    while given_up:
        least = min(least, value(loose_cards(hand, given_up)))
        given_up = next_subset(given_up, contested)
    return least


@outlined
def _try_each_discard(hand: int, allowed: int) -> tuple[int, int]:
    least, best = UNREACHED, 0
    while allowed:
        card = allowed & -allowed
        allowed ^= card
        left = least_deadwood(hand ^ card)
        if left < least:
            least, best = left, 0
        if left == least:
            best |= card
    return least, best


@kernel
def least_after_discard(hand: int, allowed: int) -> tuple[int, int]:
    """The least deadwood that an allowed discard leaves, and the discards that leave it.

    In any one arrangement the highest loose card is the one to drop. Only when some
    arrangement has no loose card to spare can breaking a meld be best.
    """
    sets, runs = in_sets(hand), in_runs(hand)
    contested = sets & runs
    loose = hand ^ (sets | runs)
    if not contested and loose & allowed:
        return value(loose) - highest_value(loose & allowed), highest(loose & allowed)
    least, best, given_up = UNREACHED, 0, 0
    while True:
        loose = loose_cards(hand, given_up)
        spare = loose & allowed
        if not spare:
            return _try_each_discard(hand, allowed)
        left = value(loose) - highest_value(spare)
        best = best & -(left >= least) | highest(spare) & -(left <= least)
        least = min(least, left)
        given_up = next_subset(given_up, contested)
        if not given_up:
            return least, best


@kernel
def fourths(sets: int) -> int:
    """The cards that would make these sets four."""
    return same_rank(sets) ^ sets


@kernel
def arrangement(hand: int) -> tuple[int, int]:
    """The cards in sets and those in runs, for the least deadwood.

    Of equals, the one that takes the fewest outside cards directly, then the first found.
    """
    contested = in_sets(hand) & in_runs(hand)
    if not contested:
        return in_sets(hand), in_runs(hand)
    least, best_sets, best_runs, given_up = UNREACHED, 0, 0, 0
    while True:
        sets = in_sets(hand ^ given_up)
        runs = in_runs(hand ^ sets)
        openings = (neighbours(runs) | fourths(sets)) & ~hand
        cost = 16 * value(hand ^ sets ^ runs) + popcount(openings)
        if cost < least:
            least, best_sets, best_runs = cost, sets, runs
        given_up = next_subset(given_up, contested)
        if not given_up:
            return best_sets, best_runs


@kernel
def chained(runs: int, cards: int) -> int:
    """Those of the cards that extend the runs, directly or one after another."""
    rising, falling = cards & (DECK ^ ACES), cards & (DECK ^ KINGS)
    starts = runs << 1 & rising
    up = (rising + starts ^ rising | starts) & rising  # a carry runs up each stretch
    down = runs
    for doubling in range(4):
        down |= falling & down >> (1 << doubling)
        falling &= falling >> (1 << doubling)
    return (up | down) & cards


@kernel
def defend(hand: int, sets: int, runs: int, melds_first: bool) -> tuple[int, int]:
    """A defender's deadwood against the melds on the table, and the cards laid off."""
    open_fourths = fourths(sets)
    wanted = in_runs(hand)
    if not melds_first:
        wanted |= chained(runs, hand)
    contested = in_sets(hand) & wanted
    least, best_layoffs, given_up = UNREACHED, 0, 0
    while True:
        rest = hand ^ in_sets(hand ^ given_up)
        loose = rest ^ in_runs(rest)
        # A chain is one stretch of a suit, so it holds a whole run of the defender's or none.
        layoffs = (chained(runs, loose) | open_fourths) & loose
        cost = value(loose ^ layoffs) + (128 * value(loose) if melds_first else 0)
        if cost < least:
            least, best_layoffs = cost, layoffs
        given_up = next_subset(given_up, contested)
        if not given_up:
            return least & 127, best_layoffs
