"""Cards as text."""

import numbers
import re
from collections.abc import Iterable
from typing import Any

from ginsim import values
from ginsim.core.masks import DECK, SUIT
from ginsim.errors import InputError

RANKS = "A23456789TJQK"
SUITS = "CDHS"
CARD_NAMES = tuple(rank + suit for suit in SUITS for rank in RANKS)

Cards = int | str | Iterable[int | str]

_INDEX = {name: index for index, name in enumerate(CARD_NAMES)}
# Variation selectors follow the suit symbols that phones type.
_PLAIN = str.maketrans("♣♦♥♠♧♢♡♤,", "CDHSCDHS ", "\ufe0e\ufe0f")


def card_list(cards: Cards) -> list[int]:
    """The cards one by one, in the order given. The same card may come twice."""
    if isinstance(cards, numbers.Integral) and not values.is_bool(cards):
        mask = int(cards)
        if not 0 <= mask <= DECK:
            raise InputError(f"{mask} is not a set of cards: a mask runs from 0 to 2**52 - 1")
        singles = []
        while mask:
            singles.append(mask & -mask)
            mask &= mask - 1
        return singles
    if isinstance(cards, str):
        words = cards.translate(_PLAIN).upper().replace("10", "T").split()
        return [_read_card(name, word) for word in words for name in re.findall("..?", word)]
    if isinstance(cards, Iterable) and not isinstance(cards, bytes):
        return [card for part in cards for card in card_list(part)]
    raise InputError(f"cards must be text such as 'AS 2H' or a mask, not {cards!r}")


def _read_card(name: str, word: str) -> int:
    if name in _INDEX:
        return 1 << _INDEX[name]
    guesses = [name[::-1], name.replace("1", "A"), name[0] + "S", "A" + name[-1], "AS"]
    example = next(guess for guess in guesses if guess in _INDEX)
    raise InputError(
        f"unknown card {word if len(word) < 4 else name!r}: write a rank (A, 2 to 10, J, Q, K) "
        f"and then a suit (C, D, H, S), as in {example}"
    )


def hand(cards: Cards) -> int:
    """The mask of some cards, from text such as "AS 2h 10♦", a mask, or a list of either."""
    mask = 0
    for card in card_list(cards):
        if mask & card:
            raise InputError(f"{hand_text(card)} is given twice: there is only one of each card")
        mask |= card
    return mask


def card(text: Cards, name: str = "the card") -> int:
    """The mask of exactly one card."""
    mask = hand(text)
    if mask.bit_count() != 1:
        raise InputError(f"{name} must be one card, such as 7S, not {text!r}")
    return mask


def hand_text(cards: Any) -> str:
    """The cards as text, by suit and then by rank."""
    return " ".join(CARD_NAMES[one.bit_length() - 1] for one in card_list(cards))


def split_melds(sets: int, runs: int) -> list[int]:
    """The separate melds, from the cards in sets and the cards in runs."""
    ranks = (sets & sum(1 << rank + 13 * suit for suit in range(4)) for rank in range(13))
    melds = [meld for meld in ranks if meld]
    for shift in range(0, 52, 13):
        suit = runs >> shift & SUIT
        while suit:
            run = suit & ~(suit + (suit & -suit))
            melds.append(run << shift)
            suit ^= run
    return melds
