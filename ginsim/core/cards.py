"""Sets of cards as bit masks. Each function works on all four suits at once."""

import numpy as np

from ginsim.core.compiler.bits import bit_length, popcount, times, trailing_zeros
from ginsim.core.compiler.jit import kernel
from ginsim.core.masks import (
    ACES,
    DECK,
    KINGS,
    RUN_STARTS,
    SUIT,
    TENS_AND_FACES,
    WORTH_1,
    WORTH_2,
    WORTH_4,
    WORTH_8,
)

# By the highest rank present, counted from 1. Arithmetic would be as short, but LLVM turns its
# comparisons into branches that the CPU cannot predict.
_VALUES = np.array([min(top, 10) for top in range(14)])
_PEERS = np.array([0, *(ACES << rank for rank in range(9)), *[TENS_AND_FACES] * 4])


@kernel
def count(cards: int) -> int:
    """How many cards there are."""
    return popcount(cards)


@kernel
def value(cards: int) -> int:
    """The cards' total: an ace 1, a face card 10."""
    low = popcount(cards & WORTH_1) + 2 * popcount(cards & WORTH_2)
    return low + 4 * (popcount(cards & WORTH_4) + 2 * popcount(cards & WORTH_8))


@kernel
def rank(card: int) -> int:
    """0 for an ace, up to 12 for a king."""
    return trailing_zeros(card) % 13


@kernel
def suit(card: int) -> int:
    """0 to 3: clubs, diamonds, hearts, spades."""
    return trailing_zeros(card) // 13


@kernel
def ranks(cards: int) -> int:
    """The ranks present, as 13 bits."""
    halves = cards | cards >> 26
    return (halves | halves >> 13) & SUIT


@kernel
def same_rank(cards: int) -> int:
    """All four cards of each rank present."""
    return ranks(cards) * ACES


@kernel
def highest_value(cards: int) -> int:
    """The value of the most costly card, or 0 if there is none."""
    return _VALUES[np.uint64(bit_length(ranks(cards)))]


@kernel
def highest(cards: int) -> int:
    """Those of the cards that have the highest value."""
    return cards & _PEERS[np.uint64(bit_length(ranks(cards)))]


@kernel
def above(cards: int) -> int:
    """The next card up in the suit, for each card."""
    return (cards & (DECK ^ KINGS)) << 1


@kernel
def below(cards: int) -> int:
    """The next card down in the suit, for each card."""
    return (cards & (DECK ^ ACES)) >> 1


@kernel
def neighbours(cards: int) -> int:
    """The cards next to these in their suits."""
    return above(cards) | below(cards)


@kernel
def in_runs(cards: int) -> int:
    """Those of the cards that are among three or more in sequence."""
    starts = cards & cards >> 1 & cards >> 2 & RUN_STARTS
    return starts | starts << 1 | starts << 2


@kernel
def in_sets(cards: int) -> int:
    """Those of the cards that are among three or more of a rank."""
    both, either = cards & cards >> 26, cards | cards >> 26
    return ((both & either >> 13 | either & both >> 13) & SUIT) * ACES & cards


# By card: the others of its rank, and the cards on which a run through it can begin.
_SAME_RANK = np.array([ACES << card % 13 for card in range(52)])


@kernel
def completes_meld(card: int, cards: int) -> bool:
    """Whether one card is in a set or a run, with the help of the cards."""
    cards |= card
    starts = cards & cards >> 1 & cards >> 2 & RUN_STARTS
    in_set = popcount(cards & _SAME_RANK[np.uint64(trailing_zeros(card))]) > 2
    return starts & times(card, 7) >> 2 | in_set != 0
