"""Reads the opponent from takes, passes and discards, and throws what that player cannot use.

A discard that is sure to be melded costs `fear` points, and each unseen card that would meld
with what is kept earns `hope`. Common table advice.
"""

import ginsim as gs


def discard(view: gs.View, fear: float = 8.0, hope: float = 2.0) -> int:
    loose = gs.unmelded(view.hand)
    most, best = -1e18, gs.first(view.best_discards)
    for card in gs.each(gs.spare_cards(view)):
        chances = gs.count(gs.melding_cards(loose & ~card) & view.unseen)
        merit = gs.value(card) + hope * chances - fear * gs.danger(view, card)
        if merit > most:
            most, best = merit, card
    return best


strategy = gs.Strategy("reader", discard=discard, description=__doc__)
