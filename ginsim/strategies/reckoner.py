"""Plays as `greedy` does, and knocks by a sum that a person can do at the table.

It adds its turn and its deadwood, 3 for each card that the opponent took and holds, 3 for each
unseen card that would give it gin, and 10 if its deadwood is a single card. It knocks on 20 or
less, and allows one more for each point by which the limit is under 8. Where the pile is
reshuffled no wall ends a long wait, so after `patience` turns any knock will do. The sum was found
for two players under `oklahoma`, in analysis/README.md.
"""

import ginsim as gs


def knock(
    view: gs.View,
    most: int = 20,
    low_limit: int = 8,
    per_turn: int = 1,
    per_point: int = 1,
    per_taken: int = 3,
    per_out: int = 3,
    single: int = 10,
    patience: int = 20,
) -> bool:
    if view.deadwood == 0 or (view.wall < 0 and view.turn >= patience):
        return True
    total = per_turn * (view.turn + 1) + per_point * view.deadwood
    total += per_taken * gs.count(view.known)
    total += per_out * gs.count(gs.knock_draws(view.hand, view.unseen, 0))
    total += single * (gs.count(gs.unmelded(view.hand)) == 1)
    return total <= most + max(0, low_limit - view.knock_limit)


strategy = gs.Strategy("reckoner", knock=knock, description=__doc__)
