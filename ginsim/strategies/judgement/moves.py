"""The worth of each move, in points. `weights` is the address of the three networks.

Each function leaves its last move's features in `row`, which is how training reads them.
"""

from ginsim.core.cards import count, highest_value, in_runs, in_sets, neighbours, same_rank
from ginsim.core.compiler.calls import record_at
from ginsim.core.compiler.jit import kernel, outlined
from ginsim.core.melds import least_after_discard, loose_cards
from ginsim.engine.state import DISCARD, KNOCK, TAKE, Array
from ginsim.engine.view import View
from ginsim.sense.hand import in_melds, melding_cards
from ginsim.strategies.judgement import features
from ginsim.strategies.judgement.features import EXTRAS_AT, HAND_AT, KNOCK_END, TAKE_END
from ginsim.strategies.judgement.network import (
    NETWORK,
    WEIGHT_COUNT,
    blank_row,
    first_sums,
    output,
    weigh,
)

CERTAIN = 1000.0  # the worth of a move that needs no thought


@kernel
def address_of_weights(weights: Array) -> int:
    if weights.size != WEIGHT_COUNT:
        raise ValueError("weights must have the size of those that ginsim.training writes")
    return int(weights.ctypes.data)


@outlined
def take_worth(view: View, weights: int, row: Array) -> float:
    """Of taking the upcard, over drawing."""
    hand, top = view.hand, view.top
    after, discards = least_after_discard(hand | top, hand)
    if after >= view.deadwood:
        return -CERTAIN
    if after == 0:
        return CERTAIN
    slight = view.deadwood - after < 5 and after > view.knock_limit + 10
    if slight and not in_melds(hand | top) & top:
        return -CERTAIN
    # Of equal discards, one with no partner in the hand if there is one.
    lonely = discards & ~neighbours(hand | top) & ~same_rank(melding_cards(hand | top)) or discards
    card = lonely & -lonely
    seen = features.read_table(view, row)
    features.describe_hand(hand ^ top ^ card, seen, row, HAND_AT)
    features.describe_card(card, seen, row)
    features.describe_take(view, after, seen, row)
    network = record_at(weights, TAKE, NETWORK)
    return output(network, first_sums(network, row, TAKE_END), row)


@outlined
def knock_worth(view: View, weights: int, row: Array) -> float:
    """Of knocking, over playing on."""
    if view.deadwood == 0:
        return CERTAIN
    seen = features.read_table(view, row)
    features.describe_hand(view.hand, seen, row, HAND_AT)
    features.describe_card(view.discard, seen, row)
    features.describe_knock(view.hand, seen, row)
    network = record_at(weights, KNOCK, NETWORK)
    return output(network, first_sums(network, row, KNOCK_END), row)


@kernel
def plausible_discards(view: View) -> int:
    """The loose cards, but for those far lower than one that has no prospects."""
    if view.deadwood == 0:
        return view.best_discards & -view.best_discards
    hand = view.hand
    loose = loose_cards(hand, 0) | loose_cards(hand, in_sets(hand) & in_runs(hand))
    junk = loose & ~in_melds(loose | melding_cards(loose) & view.unseen) & view.allowed
    reach = 3 if count(loose) > 5 else 6 if view.knock_limit > 3 else 10
    loose &= ~features.up_to(highest_value(junk) - reach)
    return loose & view.allowed | view.best_discards


@outlined
def weigh_discards(view: View, cards: int, weights: int, row: Array, worths: Array) -> int:
    """Writes the worth of each of the cards, lowest bit first, and returns the best card.

    Only the differences between them mean anything.
    """
    seen = features.read_table(view, row)
    network = record_at(weights, DISCARD, NETWORK)
    shared = first_sums(network, row, HAND_AT)
    best, most, place = cards & -cards, -CERTAIN, 0
    while cards:
        card = cards & -cards
        cards ^= card
        features.describe_hand(view.hand ^ card, seen, row, HAND_AT)
        features.describe_card(card, seen, row)
        worth = output(network, weigh(shared, network.first, row, HAND_AT, EXTRAS_AT, 0), row)
        worths[place] = worth
        place += 1
        best = card if worth > most else best
        most = max(most, worth)
    return best


@kernel
def judge_take(view: View, weights: int) -> float:
    return take_worth(view, weights, blank_row())


@kernel
def judge_knock(view: View, weights: int) -> float:
    return knock_worth(view, weights, blank_row())


@kernel
def choose_discard(view: View, weights: int) -> int:
    cards = plausible_discards(view)
    if count(cards) == 1:
        return cards
    return weigh_discards(view, cards, weights, blank_row(), blank_row())
