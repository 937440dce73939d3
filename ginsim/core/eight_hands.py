"""The searches of `melds`, for eight hands at once, in vector lanes.

Every lane steps through the subsets of its own contested cards. Those with fewer go round again
until the one with most has finished, which changes no minimum.
"""

from typing import Any

from ginsim.core.cards import in_runs, in_sets, neighbours, ranks
from ginsim.core.compiler.jit import internal
from ginsim.core.compiler.octets import any_set, bit_lengths, is_below, popcounts, total, where
from ginsim.core.masks import WORTH_1, WORTH_2, WORTH_4, WORTH_8
from ginsim.core.melds import UNREACHED, fourths, least_after_discard, loose_cards, next_subset

Octet = Any  # of `compiler.octets`


@internal
def _lesser(one: Octet, other: Octet) -> Octet:
    return where(is_below(one, other), one, other)


@internal
def values(cards: Octet) -> Octet:
    low = popcounts(cards & WORTH_1) + 2 * popcounts(cards & WORTH_2)
    return low + 4 * (popcounts(cards & WORTH_4) + 2 * popcounts(cards & WORTH_8))


@internal
def least_deadwood(hands: Octet) -> Octet:
    contested = in_sets(hands) & in_runs(hands)
    # Both ends first, with no branch: they are all there is to try with one contested card.
    least = _lesser(values(loose_cards(hands, 0)), values(loose_cards(hands, contested)))
    if any_set(contested & contested - 1):
        given_up = next_subset(0, contested)
        while any_set(given_up ^ contested):
            least = _lesser(least, values(loose_cards(hands, given_up)))
            given_up = next_subset(given_up, contested)
    return least


@internal
def unmelded(hands: Octet) -> Octet:
    """What `melds.arrangement` leaves over, with its choice among equals."""
    sets, runs = in_sets(hands), in_runs(hands)
    contested = sets & runs
    if not any_set(contested):
        return hands ^ (sets | runs)
    least, best = _arranged(hands, 0)
    given_up = next_subset(0, contested)
    while any_set(given_up):
        cost, loose = _arranged(hands, given_up)
        least, best = _lesser(cost, least), where(is_below(cost, least), loose, best)
        given_up = next_subset(given_up, contested)
    return best


@internal
def _arranged(hands: Octet, given_up: Octet) -> tuple[Octet, Octet]:
    sets = in_sets(hands ^ given_up)
    runs = in_runs(hands ^ sets)
    loose, openings = hands ^ sets ^ runs, (neighbours(runs) | fourths(sets)) & ~hands
    return 16 * values(loose) + popcounts(openings), loose


@internal
def _without_highest(loose: Octet) -> Octet:
    """-1 where no card is loose, since a meld must then be broken."""
    return where(loose, values(loose) - _lesser(bit_lengths(ranks(loose)), 10), -1)


@internal
def deadwood_after_draws(hand: int, cards: Octet) -> Octet:
    """The least deadwood after drawing each card and discarding any. UNREACHED for no card."""
    hands = hand | cards
    contested = in_sets(hands) & in_runs(hands)
    least = _without_highest(loose_cards(hands, 0))
    least = _lesser(least, _without_highest(loose_cards(hands, contested)))
    if any_set(contested & contested - 1):
        given_up = next_subset(0, contested)
        while any_set(given_up ^ contested):
            least = _lesser(least, _without_highest(loose_cards(hands, given_up)))
            given_up = next_subset(given_up, contested)
    all_melded = total(cards & is_below(least, 0))
    while all_melded:
        card = all_melded & -all_melded
        all_melded ^= card
        least = where(cards & card, least_after_discard(hand | card, hand | card)[0], least)
    return where(cards, least, UNREACHED)
