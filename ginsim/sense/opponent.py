"""What a card may be worth to an opponent, and what could be laid off."""

from ginsim.core.cards import count
from ginsim.core.compiler.jit import internal
from ginsim.core.masks import DECK
from ginsim.core.melds import arrangement, chained, defend, fourths
from ginsim.engine.view import View
from ginsim.sense.cards import as_card, related
from ginsim.sense.deadwood import as_hand
from ginsim.sense.each import each
from ginsim.sense.hand import melding_cards
from ginsim.sense.helper import large_helper

# How evidence scales a chance. A card related to one that the opponent took is more likely held,
# one related to a card refused less so, and a pair that would have melded that card least.
NEAR_TAKEN, NEAR_REFUSED, WOULD_HAVE_MELDED = 2.0, 0.7, 0.2


@large_helper
def meld_ways(card: int, pool: int) -> int:
    """How many melds of three the card makes with two cards of the pool: 0 to 6."""
    ways = 0
    for second in each(related(as_card(card)) & pool):
        ways += count(melding_cards(card | second) & pool)
    return ways // 2


@internal
def _chance_held(card: int, taken: int, refused: int, share: float) -> float:
    if card & taken:
        return 1.0
    near = related(card)
    scale = (NEAR_TAKEN if near & taken else 1.0) * (NEAR_REFUSED if near & refused else 1.0)
    return min(share * scale, 1.0)


@large_helper
def danger(view: View, card: int) -> float:
    """A rough chance, from 0 to 1, that the next player could meld the card.

    It weighs each pair that melds with it by what that player took, discarded and passed over.
    """
    taken = view.known_by(0)
    refused = (view.discarded_by(0) | view.passed_by(0)) & ~taken
    hand_size = count(view.hand | view.discard) - (view.drawn != 0)
    share = (hand_size - count(taken)) / max(count(view.unseen), 1)
    pool, safe = view.unseen | taken, 1.0
    for second in each(related(as_card(card)) & pool):
        pool ^= second  # so that each pair comes once
        for third in each(melding_cards(card | second) & pool):
            held = _chance_held(second, taken, refused, share)
            held *= _chance_held(third, taken, refused, share)
            if (second | third) & ~taken and melding_cards(second | third) & refused:
                held *= WOULD_HAVE_MELDED
            safe *= 1.0 - held
    return 1.0 - safe


@large_helper
def layoffs(hand: int, cards: int) -> int:
    """Those of the cards that could be laid off on the hand's melds, with each other's help."""
    sets, runs = arrangement(as_hand(hand))
    cards &= DECK & ~hand
    return chained(runs, cards) | fourths(sets) & cards


@large_helper
def deadwood_against(hand: int, knocker: int) -> int:
    """The least deadwood of the hand, after laying off on the melds of the knocker's hand."""
    if as_hand(hand) & as_hand(knocker):
        raise ValueError("the two hands share a card")
    sets, runs = arrangement(knocker)
    if knocker == sets | runs:  # nobody lays off on gin
        sets = runs = 0
    return defend(hand, sets, runs, False)[0]
