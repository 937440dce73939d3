"""`search`, standing on `master`: that proposes the moves, and makes the play-outs.

It takes the parameters of `search`, and the `weights` of `master`.
"""

import numpy as np

import ginsim as gs
from ginsim.strategies.lookahead.on_master import discard_options, master_as_judge
from ginsim.strategies.lookahead.race import race, yes_or_no
from ginsim.strategies.master import WEIGHTS, observe
from ginsim.strategies.mastery.moves import judge_knock, judge_take

EFFORT, DOUBT, CAREFUL = 256, 0.5, 0.5


def take(
    view: gs.View,
    effort: int = EFFORT,
    doubt: float = DOUBT,
    careful: float = CAREFUL,
    weights: np.ndarray = WEIGHTS,
) -> bool:
    judge = master_as_judge(weights)
    options, priors = yes_or_no(judge_take(view, judge.weights))
    return race(view, options, priors, judge, effort, doubt, careful) == 1


def discard(
    view: gs.View,
    effort: int = EFFORT,
    doubt: float = DOUBT,
    careful: float = CAREFUL,
    weights: np.ndarray = WEIGHTS,
) -> int:
    judge = master_as_judge(weights)
    options, priors = discard_options(view, judge)
    return race(view, options, priors, judge, effort, doubt, careful)


def knock(
    view: gs.View,
    effort: int = EFFORT,
    doubt: float = DOUBT,
    careful: float = CAREFUL,
    weights: np.ndarray = WEIGHTS,
) -> bool:
    judge = master_as_judge(weights)
    options, priors = yes_or_no(judge_knock(view, judge.weights))
    return race(view, options, priors, judge, effort, 2 * doubt, careful) == 1


strategy = gs.Strategy(
    "grandmaster", take=take, discard=discard, knock=knock, observe=observe, description=__doc__
)
