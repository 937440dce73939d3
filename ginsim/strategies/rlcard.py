"""RLCard's novice agent: draws by the toss of a coin, discards greedily, and knocks at once.

Short of gin, it knocks with any discard that allows it, not the best one. Written from the
behaviour of GinRummyNoviceRuleAgent in the rlcard package, version 1.2.
"""

import ginsim as gs


def discard(view: gs.View) -> int:
    if 0 < view.deadwood <= view.knock_limit:
        return view.pick(view.knock_discards)
    return view.pick(view.best_discards)


strategy = gs.Strategy("rlcard", base="random", discard=discard, description=__doc__)
