"""The public names. `ginsim/__init__.py` reads this list; only type checkers import it."""

# ruff: noqa: F401
from ginsim import plots
from ginsim.authoring.lookup import strategy
from ginsim.authoring.strategy import Strategy
from ginsim.core.masks import DECK
from ginsim.engine.view import View
from ginsim.errors import InputError, InputWarning, Interrupted, StrategyError
from ginsim.experiments.advise import Advice, advise
from ginsim.experiments.check import StrategyCheck, check_strategy
from ginsim.experiments.compare import Comparison, compare
from ginsim.experiments.exact import exact_deadwood
from ginsim.experiments.replay import Replay, replay
from ginsim.experiments.simulate import Run, simulate
from ginsim.experiments.stored import load
from ginsim.experiments.study import study
from ginsim.experiments.sweep import Sweep, sweep
from ginsim.experiments.tournament import Tournament, tournament
from ginsim.experiments.tune import tune
from ginsim.experiments.tuning import Tuning
from ginsim.hands import Arrangement, Settlement, arrange, knock_points, settle
from ginsim.notation import hand, hand_text
from ginsim.position import Position
from ginsim.reports.page import report
from ginsim.rules import Rules
from ginsim.sense.cards import (
    card,
    count,
    first,
    highest,
    highest_rank,
    lowest,
    neighbours,
    rank,
    related,
    same_rank,
    same_suit,
    suit,
    value,
    worth,
)
from ginsim.sense.deadwood import deadwood
from ginsim.sense.each import each
from ginsim.sense.hand import (
    best_discards,
    deadwood_after_draw,
    expected_deadwood,
    in_melds,
    knock_draws,
    live,
    makes_meld,
    melding_cards,
    outs,
    spare_cards,
    unmelded,
)
from ginsim.sense.opponent import danger, deadwood_against, layoffs, meld_ways
from ginsim.statistics import Estimate
