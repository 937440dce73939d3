"""What a hand is worth, and what could improve it."""

from ginsim.core.cards import above, below, completes_meld, count, in_runs, in_sets
from ginsim.core.compiler.jit import outlined
from ginsim.core.masks import ACES, DECK, SUIT
from ginsim.core.melds import arrangement, least_after_discard, least_deadwood
from ginsim.engine.view import View
from ginsim.sense.cards import as_card
from ginsim.sense.deadwood import as_hand
from ginsim.sense.each import each
from ginsim.sense.helper import helper, large_helper


@helper
def in_melds(cards: int) -> int:
    """Those of the cards that are part of some set or run among them."""
    return in_sets(cards & DECK) | in_runs(cards & DECK)


@helper
def unmelded(hand: int) -> int:
    """The cards left over in the hand's best arrangement."""
    sets, runs = arrangement(as_hand(hand))
    return hand ^ sets ^ runs


@helper
def best_discards(hand: int, allowed: int) -> int:
    """Those of the allowed cards whose discard leaves the least deadwood."""
    return least_after_discard(as_hand(hand), allowed & hand)[1]


@helper
def deadwood_after_draw(hand: int, card: int) -> int:
    """The least deadwood after drawing the card and discarding another."""
    if not hand & ~card:
        raise ValueError("the hand has no other card to discard")
    return least_after_discard(as_hand(hand | as_card(card)), hand & ~card)[0]


@helper
def melding_cards(cards: int) -> int:
    """The other cards of the deck that would each make a set or a run with some of these."""
    cards &= DECK
    both, either = cards & cards >> 26, cards | cards >> 26
    pairs = (both | both >> 13 | either & either >> 13) & SUIT
    up, down = above(cards), below(cards)
    runs = up & down | above(up & cards) | below(down & cards)
    return (pairs * ACES | runs) & ~cards


@helper
def makes_meld(card: int, cards: int) -> bool:
    """The card would be part of a set or a run with some of these."""
    return completes_meld(as_card(card), cards & DECK)


@helper
def live(cards: int, pool: int) -> int:
    """Those of the cards that could still be melded, with each other and cards of the pool."""
    return cards & in_melds(cards | pool)


@outlined
def _least_with(hand: int, card: int) -> int:
    """The least deadwood after a draw from the stock, which may itself be thrown."""
    return least_after_discard(as_hand(hand | card), hand | card)[0]


@large_helper
def outs(hand: int, pool: int) -> int:
    """The cards of the pool that would meld with cards of the hand, and lower its deadwood."""
    now, found = least_deadwood(as_hand(hand)), 0
    for card in each(melding_cards(hand) & pool):
        if _least_with(hand, card) < now:
            found |= card
    return found


@large_helper
def knock_draws(hand: int, pool: int, limit: int) -> int:
    """The cards of the pool whose draw, and the best discard, leave `limit` or less."""
    found = 0
    for card in each(pool & ~as_hand(hand)):
        if _least_with(hand, card) <= limit:
            found |= card
    return found


@large_helper
def expected_deadwood(hand: int, pool: int) -> float:
    """The mean deadwood after drawing a card of the pool and making the best discard."""
    pool &= DECK & ~as_hand(hand)
    if not pool:
        return float(least_deadwood(hand))
    total = 0
    for card in each(pool):
        total += _least_with(hand, card)
    return total / count(pool)


@large_helper
def spare_cards(view: View) -> int:
    """The discards worth weighing: the unmelded cards, less one just taken from the pile.

    When a knock is on, or no card is spare, they are the best discards.
    """
    spare = unmelded(view.hand) & view.allowed
    if view.took:
        spare &= ~view.drawn
    return spare if spare and view.deadwood > view.knock_limit else view.best_discards
