import numpy as np
import waiting

import ginsim as gs

greedy = gs.strategy("greedy")
LIMITS = np.array([10, 10, 8, 6, 4])


def limit(view):
    return LIMITS[min(view.turn, 4)]


def discard(view):
    return greedy.discard(view)


def knock(view, patience=8):
    if view.deadwood <= limit(view) or waiting.is_over(view.turn, patience):
        return True
    view.count("waited")
    return False


mine = gs.Strategy("mine", discard=discard, knock=knock)
