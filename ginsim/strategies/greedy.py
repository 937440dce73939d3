"""Plays for the least deadwood now, keeps its best chances among equals, and knocks at `knock`.

It takes the upcard when that sheds at least `gain` points, or allows a knock.
"""

import ginsim as gs


def take(view: gs.View, gain: int = 8, knock: int = 10) -> bool:
    after = gs.deadwood_after_draw(view.hand, view.top)
    if after >= view.deadwood:
        return False
    melds = gs.in_melds(view.hand | view.top) & view.top != 0
    return melds or view.deadwood - after >= gain or after <= min(knock, view.knock_limit)


def discard(view: gs.View) -> int:
    equals = view.best_discards
    if equals & (equals - 1) == 0:
        return equals
    unseen, most, best = view.unseen, -1, 0
    for card in gs.each(equals):
        chances = gs.count(gs.melding_cards(view.hand ^ card) & unseen)
        if chances > most:
            most, best = chances, 0
        if chances == most:
            best |= card
    return view.pick(best)


def knock(view: gs.View, knock: int = 10) -> bool:
    return view.deadwood <= knock


strategy = gs.Strategy("greedy", take=take, discard=discard, knock=knock, description=__doc__)
