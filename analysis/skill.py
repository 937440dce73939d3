"""Question 4: whether Oklahoma rewards the better player more, and how soon skill shows."""

import itertools
import math

from scipy.stats import norm

import ginsim as gs
from analysis.lab import OKLAHOMA, PLAYERS, Lab, Row, Z, figures

GAMES, GAMES_WITH_EXPERT = 400_000, 40_000
# From plain Gin to Oklahoma, one change at a time.
STEPS = {
    "Gin to 100": gs.Rules.preset("standard", big_gin_bonus="off"),
    "Gin to 150": OKLAHOMA.replace(knock_limit=10, spade_double=False),
    "upcard limit": OKLAHOMA.replace(spade_double=False),
    "Oklahoma": OKLAHOMA,
}
POWER = 0.8


def games_to_tell(win_rate: float) -> float:
    """Independent games for a two-sided test at 5% to have `POWER`, by the normal approximation."""
    if win_rate == 0.5:
        return math.inf
    spread = Z / 2 + norm.ppf(POWER) * math.sqrt(win_rate * (1 - win_rate))
    return float((spread / (win_rate - 0.5)) ** 2)


def games_needed(win_rate: gs.Estimate) -> Row:
    low, high = sorted(map(games_to_tell, (win_rate.low, win_rate.high)))
    high = math.inf if win_rate.low <= 0.5 <= win_rate.high else high
    return {"mean": games_to_tell(win_rate.mean), "low": low, "high": high, "n": win_rate.n}


def run(lab: Lab) -> None:
    rows = []
    for weaker, stronger in itertools.combinations(PLAYERS, 2):
        games = lab.size(GAMES_WITH_EXPERT if stronger == "expert" else GAMES, 60)
        for step, rules in STEPS.items():
            # Each step has its own deals, so that the steps' errors are independent.
            pair = lab.player(stronger), lab.player(weaker)
            match = lab.compare(*pair, ("skill", step), rules=rules, games=games)
            found = {
                "games_won": figures(match.win_rate),
                "games_needed": games_needed(match.win_rate),
                "rounds_per_game": figures(match.estimate("rounds_per_game")),
                "margin": figures(match.estimate("margin")),
            }
            where = {"stronger": stronger, "weaker": weaker, "rules": step}
            rows += [where | {"metric": metric} | each for metric, each in found.items()]
    lab.write("skill", rows)
