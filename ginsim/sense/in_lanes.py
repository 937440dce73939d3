"""The helpers that can take eight cards or hands at once, with the same answers and errors."""

from typing import Any

from ginsim.core import eight_hands
from ginsim.core.cards import above, below, same_rank
from ginsim.core.compiler.jit import internal
from ginsim.core.compiler.octets import any_set, is_below, popcounts, spread, where
from ginsim.core.eight_hands import Octet
from ginsim.core.masks import CLUBS, DECK, DIAMONDS, MAX_HAND, RUN_STARTS
from ginsim.engine.view import View
from ginsim.sense import cards, hand, opponent
from ginsim.sense.cards import NO_CARD
from ginsim.sense.deadwood import NO_HAND, deadwood
from ginsim.sense.opponent import chances_not_held, read_opponent


@internal
def _as_cards(cards: Octet) -> Octet:
    if any_set(popcounts(cards) - 1 | cards & ~DECK):
        raise ValueError(NO_CARD)
    return cards


@internal
def _as_hands(hands: Octet) -> Octet:
    if any_set(is_below(MAX_HAND, popcounts(hands)) | hands & ~DECK):
        raise ValueError(NO_HAND)
    return hands


@internal
def _count(cards: Octet) -> Octet:
    return popcounts(cards & DECK)


@internal
def _deadwood(hands: Octet) -> Octet:
    return eight_hands.least_deadwood(_as_hands(hands))


@internal
def _unmelded(hands: Octet) -> Octet:
    return eight_hands.unmelded(_as_hands(hands))


@internal
def _meld_ways(card: Octet, pool: Octet) -> Octet:
    card = _as_cards(spread(card))
    peers = popcounts(same_rank(card) & ~card & pool)
    pool = pool | card
    run_starts = pool & pool >> 1 & pool >> 2 & RUN_STARTS & (card | card >> 1 | card >> 2)
    pairs = (peers >> 1) + (peers & peers << 1)  # 1 among two peers, and 3 among three
    return pairs + popcounts(run_starts)


@internal
def _danger(view: View, card: Octet) -> Octet:
    reading, peers = read_opponent(view), same_rank(_as_cards(card)) ^ card
    first = peers & -peers
    second = (peers ^ first) & -(peers ^ first)
    third, down, up = peers ^ first ^ second, below(card), above(card)
    without_third = chances_not_held(reading, first, second, third | card)
    without_second = chances_not_held(reading, first, third, second | card)
    without_first = chances_not_held(reading, second, third, first | card)
    # In the order of `danger`, by the pairs' lower cards, so the runs' turn depends on the suit.
    safe = where(card & CLUBS, 1.0, without_third * without_second)
    safe *= where(card & (CLUBS | DIAMONDS), 1.0, without_first)
    safe *= chances_not_held(reading, below(down), down, below(below(down)) | card)
    safe *= chances_not_held(reading, down, up, card)
    safe *= chances_not_held(reading, up, above(up), above(above(up)) | card)
    safe = where(card & CLUBS, safe * without_third * without_second, safe)
    return 1.0 - where(card & (CLUBS | DIAMONDS), safe * without_first, safe)


_OPERATORS_ALONE: list[Any] = [cards.first, cards.neighbours, cards.related, cards.same_rank]
_OPERATORS_ALONE += [hand.in_melds, hand.live, hand.melding_cards]
IN_LANES: dict[Any, Any] = {helper: helper for helper in _OPERATORS_ALONE} | {
    cards.count: _count,
    cards.value: eight_hands.values,
    deadwood: _deadwood,
    hand.unmelded: _unmelded,
    opponent.danger: _danger,
    opponent.meld_ways: _meld_ways,
}
