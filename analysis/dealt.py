"""The exact chance of being dealt a hand within each limit."""

import ginsim as gs
from analysis.lab import ANYONE, LIMITS, Found, Lab

PARTS = (ANYONE,)


def run(lab: Lab, _: str) -> Found:
    # The quick mode counts smaller hands, which takes a fraction of the time.
    for cards in (4, 3) if lab.quick else (10, 7):
        counts = gs.exact_deadwood(cards)
        total = counts["hands"].sum()
        for limit in LIMITS:
            within = counts.loc[counts["deadwood"] <= limit, "hands"].sum()
            yield "dealt", {"cards": cards, "limit": limit, "within": within, "hands": total}
