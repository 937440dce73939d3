"""Those functions of sets of cards that lanes cannot take from core/cards.py unchanged."""

from typing import Any, TypeAlias

from ginsim.core.cards import highest_value, ranks
from ginsim.core.compiler.jit import internal
from ginsim.core.compiler.lanes import WORDS, bit_lengths, lane, lane_numbers, popcounts
from ginsim.core.masks import ACES, WORTH_1, WORTH_2, WORTH_4, WORTH_8

Lanes: TypeAlias = Any


@internal
def one_to_a_lane(cards: int) -> tuple[Lanes, int]:
    """A vector's worth of the cards, lowest bit first and then zeros; and those left over."""
    card = lane_numbers() & 0
    for number in range(WORDS):
        card |= cards & -cards & -(lane_numbers() == number)
        cards &= cards - 1
    return card, cards


@internal
def values(cards: Lanes) -> Lanes:
    low = popcounts(cards & WORTH_1) + 2 * popcounts(cards & WORTH_2)
    return low + 4 * (popcounts(cards & WORTH_4) + 2 * popcounts(cards & WORTH_8))


@internal
def highest_values(cards: Lanes) -> Lanes:
    if WORDS == 1:  # LLVM would branch on a plain `min`
        return lane_numbers() + highest_value(lane(cards, 0))
    return min(bit_lengths(ranks(cards)), 10)


@internal
def without_highest(cards: Lanes) -> Lanes:
    top = cards & (ACES << bit_lengths(ranks(cards))) >> 1
    return cards ^ top & -top
