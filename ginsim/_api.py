"""The public names. `ginsim/__init__.py` reads this list; only type checkers import it."""

# ruff: noqa: F401
from ginsim.authoring.lookup import strategy
from ginsim.authoring.strategy import Strategy
from ginsim.core.cards import count, highest, neighbours, rank, same_rank, suit, value
from ginsim.core.masks import DECK
from ginsim.engine.view import View
from ginsim.errors import InputError, Interrupted, StrategyError
from ginsim.experiments.compare import Comparison, compare
from ginsim.experiments.exact import exact_deadwood
from ginsim.experiments.simulate import Run, simulate
from ginsim.hands import Arrangement, Settlement, arrange, settle
from ginsim.notation import hand, hand_text
from ginsim.position import Position
from ginsim.rules import Rules
from ginsim.sense.deadwood import deadwood
from ginsim.sense.each import each
from ginsim.sense.hand import best_discards, deadwood_after_draw, in_melds, melding_cards, unmelded
from ginsim.statistics import Estimate
