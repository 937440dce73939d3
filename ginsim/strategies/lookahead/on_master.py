"""`master` as the judge of a search. It stands apart so that `search` need not compile it."""

import numpy as np

from ginsim.core.cards import count
from ginsim.core.compiler.calls import address_of
from ginsim.core.compiler.jit import allocating, kernel, outlined
from ginsim.engine.state import DISCARD, Array
from ginsim.engine.steps import question
from ginsim.engine.view import View
from ginsim.engine.view_type import VIEW, table_of
from ginsim.strategies.lookahead.rollouts import Judge
from ginsim.strategies.mastery import moves
from ginsim.strategies.mastery.candidates import discards_to_weigh
from ginsim.strategies.mastery.features import blank_slate


@outlined
def _answer(view: View, weights: int) -> int:
    return moves.answer(view, question(table_of(view)), weights)


@kernel
def master_as_judge(weights: Array) -> Judge:
    return Judge(moves.address_of_weights(weights), address_of(_answer, VIEW))


@allocating
def discard_options(view: View, judge: Judge) -> tuple[Array, Array]:
    """The plausible discards, and the networks' values of them."""
    cards, slate, worths = discards_to_weigh(view), blank_slate(), moves.blank_worths()
    options, priors = np.empty(count(cards), np.int64), np.empty(count(cards))
    moves.weigh(view, DISCARD, cards, judge.weights, moves.blank_row(), slate, worths)
    for column in range(len(options)):
        options[column], priors[column] = moves.card_in(slate, column), worths[column]
    return options, priors
