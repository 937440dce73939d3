"""Avoids feeding the opponent: prefers discards that few of the cards still out could meld with.

Against a card's value it sets `caution` points for each meld that others could make with it,
and `keep` points for each that it could help to make itself. Common table advice.
"""

import ginsim as gs


def discard(view: gs.View, caution: float = 1.0, keep: float = 2.0) -> int:
    loose, out_there = gs.unmelded(view.hand), view.unseen | view.known_by(0)
    most, best = -1e18, view.best_discards
    for card in gs.each(gs.spare_cards(view)):
        theirs = gs.meld_ways(card, out_there)
        ours = gs.meld_ways(card, view.unseen | loose) - gs.meld_ways(card, view.unseen)
        merit = gs.value(card) - caution * theirs - keep * ours
        if merit > most:
            most, best = merit, card
        elif merit == most:
            best |= card
    return view.pick(best)


strategy = gs.Strategy("cautious", discard=discard, description=__doc__)
