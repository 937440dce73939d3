"""Avoids feeding the opponent: prefers discards that few of the cards still out could meld with.

Each way to meld a card costs it `caution` points against its value. Common table advice.
"""

import ginsim as gs


def discard(view: gs.View, caution: float = 1.0) -> int:
    out_there = view.unseen | view.known_by(0)
    most, best = -1e18, view.best_discards
    for card in gs.each(gs.spare_cards(view)):
        merit = gs.value(card) - caution * gs.meld_ways(card, out_there)
        if merit > most:
            most, best = merit, card
        elif merit == most:
            best |= card
    return view.pick(best)


strategy = gs.Strategy("cautious", discard=discard, description=__doc__)
