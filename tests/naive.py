"""Slow, plain oracles that try everything. They share nothing with ginsim.

A card is a string such as "7H", a hand or a meld is a frozenset of cards, and an arrangement
(or the table that others lay off on) is a frozenset of melds.
"""

from functools import lru_cache
from itertools import combinations

RANKS = "A23456789TJQK"
SUITS = "CDHS"
DECK = [rank + suit for suit in SUITS for rank in RANKS]


def cards(text):
    return frozenset(text.split())


def text(hand):
    return " ".join(sorted(hand, key=DECK.index))


def to_mask(hand):
    return sum(1 << DECK.index(card) for card in hand)


def from_mask(mask):
    return frozenset(card for bit, card in enumerate(DECK) if int(mask) >> bit & 1)


def value(card):
    return min(RANKS.index(card[0]) + 1, 10)


def total(hand):
    return sum(value(card) for card in hand)


def is_set(group):
    return len(group) >= 3 and len({card[0] for card in group}) == 1


def is_run(group):
    if len(group) < 3 or len({card[1] for card in group}) != 1:
        return False
    return "".join(sorted((card[0] for card in group), key=RANKS.index)) in RANKS


def is_meld(group):
    return is_set(group) or is_run(group)


def melded(arrangement):
    return frozenset().union(*arrangement)


def melds_in(hand):
    alike = [[card for card in hand if sign in card] for sign in RANKS + SUITS]
    return [
        frozenset(group)
        for family in alike
        for size in range(3, len(family) + 1)
        for group in combinations(family, size)
        if is_meld(group)
    ]


@lru_cache(maxsize=20_000)
def arrangements(hand):
    """Every choice of melds that share no card, the empty choice too."""
    found = [frozenset()]
    for meld in melds_in(hand):
        found += [chosen | {meld} for chosen in found if not meld & melded(chosen)]
    return found


def deadwood(hand):
    return min(total(hand - melded(chosen)) for chosen in arrangements(hand))


def best_arrangements(hand):
    """The arrangements of least deadwood, with each long run written as one meld."""
    least = deadwood(hand)
    return [
        chosen
        for chosen in arrangements(hand)
        if total(hand - melded(chosen)) == least
        and not any(is_run(one | other) for one, other in combinations(chosen, 2))
    ]


def best_discards(hand, allowed):
    """The least deadwood after discarding one allowed card, and the cards that reach it."""
    after = {card: deadwood(hand - {card}) for card in allowed}
    least = min(after.values())
    return least, frozenset(card for card in allowed if after[card] == least)


def knocking_discards(hand, allowed, limit):
    return frozenset(card for card in allowed if deadwood(hand - {card}) <= limit)


def exposure(arrangement, hand):
    """How many cards from outside the hand could be laid directly on its melds."""
    outside = set(DECK) - hand
    return sum(any(is_meld(meld | {card}) for meld in arrangement) for card in outside)


def knocker_arrangements(hand):
    """The arrangements that a knocker may show: least deadwood, then least exposure."""
    best = best_arrangements(hand)
    least = min(exposure(chosen, hand) for chosen in best)
    return [chosen for chosen in best if exposure(chosen, hand) == least]


def possible_layoffs(table, loose):
    """Every group of the loose cards that can be laid one after another, the empty group too."""
    groups = {frozenset()}
    for card in loose:
        for meld in table:
            if is_meld(meld | {card}):
                grown = table - {meld} | {meld | {card}}
                groups |= {rest | {card} for rest in possible_layoffs(grown, loose - {card})}
    return groups


def lay(table, laid):
    """The table after these lay-offs. A card that fits a run and a set goes on the run."""
    if not laid:
        return table
    for fits in (is_run, is_set):
        for card in sorted(laid):
            for meld in sorted(table, key=sorted):
                if fits(meld | {card}):
                    return lay(table - {meld} | {meld | {card}}, laid - {card})
    raise ValueError(f"{text(laid)} cannot be laid off")


def best_defences(hand, table, defence="best"):
    """The least deadwood against a table, and each (melded cards, laid cards) that reaches it."""
    own = {"best": arrangements, "melds-first": best_arrangements}[defence](hand)
    left = {
        (kept, laid): total(hand - kept - laid)
        for kept in {melded(chosen) for chosen in own}
        for laid in possible_layoffs(table, hand - kept)
    }
    least = min(left.values())
    return least, {choice for choice in left if left[choice] == least}


def dense_cards(rng, count):
    """Cards from a few neighbouring ranks and suits, so that melds abound and compete."""
    suits = rng.sample(SUITS, rng.choice([2, 3, 4, 4, 4]))
    width = min(-(-count // len(suits)) + rng.randrange(4), 13)
    if width * len(suits) < count:
        return dense_cards(rng, count)
    low = rng.randrange(14 - width)
    return rng.sample([rank + suit for rank in RANKS[low : low + width] for suit in suits], count)
