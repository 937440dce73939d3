"""Sets of cards. Bits beyond the deck are ignored, so `~cards` means all the other cards."""

from ginsim.core import cards as core
from ginsim.core.compiler.bits import bit_length
from ginsim.core.compiler.jit import kernel
from ginsim.core.masks import ACES, DECK, SUIT, TENS_AND_FACES
from ginsim.sense.helper import helper


@kernel
def as_card(card: int) -> int:
    if core.count(card) != 1 or card & ~DECK:
        raise ValueError("exactly one card is needed")
    return card


@helper
def card(rank: int, suit: int) -> int:
    """The card of a rank, 0 to 12, and a suit, 0 to 3."""
    if not (0 <= rank < 13 and 0 <= suit < 4):
        raise ValueError("a rank runs from 0 to 12, and a suit from 0 to 3")
    return 1 << 13 * suit + rank


@helper
def count(cards: int) -> int:
    """How many cards there are."""
    return core.count(cards & DECK)


@helper
def value(cards: int) -> int:
    """The cards' total: an ace 1, a face card 10."""
    return core.value(cards & DECK)


@helper
def rank(card: int) -> int:
    """0 for an ace, up to 12 for a king."""
    return core.rank(as_card(card))


@helper
def suit(card: int) -> int:
    """0 to 3: clubs, diamonds, hearts, spades."""
    return core.suit(as_card(card))


@helper
def first(cards: int) -> int:
    """One of the cards: the first by suit and then by rank, or 0 if there is none."""
    return cards & -cards & DECK


@helper
def highest(cards: int) -> int:
    """Those of the cards that have the highest value. A ten ties with a king."""
    return core.highest(cards & DECK)


@helper
def highest_rank(cards: int) -> int:
    """Those of the cards that have the highest rank. A king is above a queen."""
    return cards & (ACES << bit_length(core.ranks(cards & DECK))) >> 1 & -(cards & DECK != 0)


@helper
def lowest(cards: int) -> int:
    """Those of the cards that have the lowest rank."""
    present = core.ranks(cards & DECK)
    return cards & ACES * (present & -present)


@helper
def worth(points: int) -> int:
    """All the cards of the deck with this value."""
    return TENS_AND_FACES if points == 10 else ACES << points - 1 if 1 <= points <= 9 else 0


@helper
def same_rank(cards: int) -> int:
    """All four cards of each rank present."""
    return core.same_rank(cards & DECK)


@helper
def same_suit(cards: int) -> int:
    """All thirteen cards of each suit present."""
    found = 0
    for shift in range(0, 52, 13):
        if cards >> shift & SUIT:
            found |= SUIT << shift
    return found


@helper
def neighbours(cards: int) -> int:
    """The cards next to these in their suits."""
    return core.neighbours(cards)


@helper
def related(cards: int) -> int:
    """The cards that could share a meld of three with another card that is among these."""
    cards &= DECK
    near = core.above(core.above(cards)) | core.below(core.below(cards)) | core.neighbours(cards)
    # Shifts of one, two and three suits bring each card to the others of its rank.
    up, down = cards << 13 | cards << 26 | cards << 39, cards >> 13 | cards >> 26 | cards >> 39
    return near | (up | down) & DECK
