"""Guesses the hidden cards from the opponents' play, and plays its closest choices out in them.

`expert` proposes the moves and makes the play-outs. `effort` is the most guesses a decision,
`doubt` how many points `expert`'s values may be off by, and `careful` the chance, before any
evidence, that an opponent plays like `expert` and not like `simple`.
"""

import numpy as np

import ginsim as gs
from ginsim.strategies.judgement.moves import judge_knock, judge_take
from ginsim.strategies.judgement.network import learned_weights
from ginsim.strategies.lookahead.race import discard_options, race, yes_or_no
from ginsim.strategies.lookahead.rollouts import expert_as_judge

WEIGHTS = learned_weights()
EFFORT, DOUBT, CAREFUL = 256, 0.8, 0.5


def take(
    view: gs.View,
    effort: int = EFFORT,
    doubt: float = DOUBT,
    careful: float = CAREFUL,
    weights: np.ndarray = WEIGHTS,
) -> bool:
    judge = expert_as_judge(weights)
    options, priors = yes_or_no(judge_take(view, judge.weights))
    return race(view, options, priors, judge, effort, doubt, careful) == 1


def discard(
    view: gs.View,
    effort: int = EFFORT,
    doubt: float = DOUBT,
    careful: float = CAREFUL,
    weights: np.ndarray = WEIGHTS,
) -> int:
    judge = expert_as_judge(weights)
    options, priors = discard_options(view, judge)
    return race(view, options, priors, judge, effort, doubt, careful)


def knock(
    view: gs.View,
    effort: int = EFFORT,
    doubt: float = DOUBT,
    careful: float = CAREFUL,
    weights: np.ndarray = WEIGHTS,
) -> bool:
    judge = expert_as_judge(weights)
    options, priors = yes_or_no(judge_knock(view, judge.weights))
    # A knock turns on the opponent's hand more than other moves do, and is cheap to play out.
    return race(view, options, priors, judge, effort, 2 * doubt, careful) == 1


strategy = gs.Strategy("search", take=take, discard=discard, knock=knock, description=__doc__)
