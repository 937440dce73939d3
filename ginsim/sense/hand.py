"""What a hand is worth, and what could improve it."""

from ginsim.core.cards import above, below, in_runs, in_sets
from ginsim.core.jit import kernel
from ginsim.core.masks import ACES, SUIT
from ginsim.core.melds import arrangement, least_after_discard
from ginsim.sense.deadwood import as_hand


@kernel
def in_melds(cards: int) -> int:
    """Those of the cards that are part of some set or run among them."""
    return in_sets(cards) | in_runs(cards)


@kernel
def unmelded(hand: int) -> int:
    """The cards left over in the hand's best arrangement."""
    sets, runs = arrangement(as_hand(hand))
    return hand ^ sets ^ runs


@kernel
def best_discards(hand: int, allowed: int) -> int:
    """Those of the allowed cards whose discard leaves the least deadwood."""
    return least_after_discard(as_hand(hand), allowed & hand)[1]


@kernel
def deadwood_after_draw(hand: int, card: int) -> int:
    """The least deadwood after drawing the card and discarding another."""
    return least_after_discard(as_hand(hand | card), hand & ~card)[0]


@kernel
def melding_cards(cards: int) -> int:
    """The other cards of the deck that would each make a set or a run with some of these."""
    both, either = cards & cards >> 26, cards | cards >> 26
    pairs = (both | both >> 13 | either & either >> 13) & SUIT
    up, down = above(cards), below(cards)
    runs = up & down | above(up & cards) | below(down & cards)
    return (pairs * ACES | runs) & ~cards
