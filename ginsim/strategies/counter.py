"""Counts outs among the unseen cards, and keeps the hand that they promise to improve the most.

A hand is credited with what its outs would save, times the chance of one in `draws` draws.
Common table advice.
"""

import ginsim as gs


def prospect(hand: int, unseen: int, draws: float) -> float:
    now, saved = gs.deadwood(hand), 0
    for out in gs.each(gs.melding_cards(hand) & unseen):
        saved += max(now - gs.deadwood(hand | out), 0)
    return now - draws * saved / max(gs.count(unseen), 1)


def discard(view: gs.View, draws: float = 3.0) -> int:
    least, best = 1e18, gs.first(view.best_discards)
    for card in gs.each(gs.spare_cards(view)):
        cost = prospect(view.hand ^ card, view.unseen, draws)
        if cost < least:
            least, best = cost, card
    return best


strategy = gs.Strategy("counter", discard=discard, description=__doc__)
