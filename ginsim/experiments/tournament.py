"""`gs.tournament`: every strategy against every other, on the same cards from both seats."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, Unpack

import pandas as pd

from ginsim import values
from ginsim.authoring.lookup import StrategyLike, lineup_of
from ginsim.authoring.translation import translating_once
from ginsim.display import Sheet, plus_minus, with_interval
from ginsim.errors import InputError
from ginsim.experiments.compare import Comparison, read_metric, require_two_sides
from ginsim.experiments.ratings import bradley_terry, holm
from ginsim.experiments.result import Result, rules_arguments, start_arguments, strategy_arguments
from ginsim.files.folder import seed_for
from ginsim.position import Position
from ginsim.rules import RulesLike, as_rules
from ginsim.runs import joint
from ginsim.runs.job import make_job, read_size, starting
from ginsim.runs.plan import Plan
from ginsim.runs.player import Player
from ginsim.runs.runner import Options, Played, play
from ginsim.statistics import LEVEL, Estimate

MOST_ENTRANTS = 32
_COLUMNS_A_SHEET = 7


def tournament(
    strategies: Sequence[StrategyLike],
    rules: RulesLike = None,
    *,
    rounds: int | str | None = None,
    games: int | str | None = None,
    seed: int | None = None,
    metric: str | None = None,
    scores: Sequence[int] | None = None,
    start: Position | None = None,
    upcard: int | str | None = None,
    **options: Unpack[Options],
) -> "Tournament":
    """A round robin, with `games` (10,000 by default) or `rounds` in each pairing.

    Each pairing is what `compare` gives for the same seed. `metric` is what its p-value rests on;
    ratings always rest on wins.
    """
    given = lineup_of(values.in_any_order("strategies", strategies))
    if not 2 <= len(given) <= MOST_ENTRANTS:
        raise InputError(f"a tournament takes 2 to {MOST_ENTRANTS} strategies, not {len(given)}")
    count, plays_games = read_size(rounds, games, default=(10_000, True))
    details = {"metric": read_metric(metric, plays_games), "joint": list(joint.WINS)}
    played, chosen = as_rules(rules), seed_for(seed, options.get("out"))
    require_two_sides(played, "a tournament", "use sweep")
    begin = starting(scores, start, upcard)
    with translating_once():
        jobs = [
            make_job(
                pair * (played.player_count // 2),
                played,
                chosen,
                plays_games,
                mirrored=True,
                **begin,
            )
            for pair in itertools.combinations(given, 2)
        ]
    plan = Plan("tournament", tuple(job.setup for job in jobs), (count + 1) // 2, details=details)
    return Tournament.finished(play(plan, jobs, **options))


class Tournament(Result):
    """The ratings, the cross-table and the pairings of a round robin."""

    @property
    def metric(self) -> str:
        return str(self.played.plan.details["metric"])

    @property
    def _entrants(self) -> list[Player]:
        setups = self.played.plan.setups
        count = next(n for n in itertools.count(2) if n * (n - 1) // 2 >= len(setups))
        return [setups[0].players[0], *(setup.players[1] for setup in setups[: count - 1])]

    @property
    def strategies(self) -> list[str]:
        """In the order given. Those that share a name are numbered."""
        return list(self._names)

    @functools.cached_property
    def _names(self) -> list[str]:
        labels = [player.label for player in self._entrants]
        return [
            label if labels.count(label) == 1 else f"{label} #{labels[:place].count(label) + 1}"
            for place, label in enumerate(labels)
        ]

    @functools.cached_property
    def _pairings(self) -> dict[tuple[int, int], Comparison]:
        plan = self.played.plan
        details: dict[str, Any] = {
            "by": [],
            "metric": self.metric,
            "precision": None,
            "sequential": False,
        }
        pairs = itertools.combinations(range(len(self.strategies)), 2)
        return {
            pair: Comparison(
                Played(
                    Plan("compare", (setup,), plan.trials, details=details),
                    [tallies],
                    self.played.trials,
                )
            )
            for pair, setup, tallies in zip(pairs, plan.setups, self.played.tallies, strict=True)
        }

    @functools.cached_property
    def _fit(self) -> tuple[list[Estimate], list[Estimate]]:
        return bradley_terry(list(self._pairings), self.played.tallies[0].cross["joint"])

    @functools.cached_property
    def _ratings(self) -> dict[int, Estimate]:
        """By entrant, best first."""
        return dict(sorted(enumerate(self._fit[0]), key=lambda each: -round(each[1].mean, 6)))

    @functools.cached_property
    def _corrected(self) -> dict[tuple[int, int], float]:
        p_values = [each.p_value for each in self._pairings.values()]
        return dict(zip(self._pairings, holm(p_values), strict=True))

    def _significant(self, one: int, other: int) -> bool:
        return self._corrected[min(one, other), max(one, other)] < 1 - LEVEL

    def _win_rate(self, one: int, other: int) -> Estimate:
        if one < other:
            return self._pairings[one, other].win_rate
        lost = self._pairings[other, one].win_rate
        return Estimate(1 - lost.mean, 1 - lost.high, 1 - lost.low, lost.n, lost.error)

    @property
    def ratings(self) -> Any:
        """Bradley-Terry ratings on the Elo scale, best first. They average 0."""
        rows = [(self.strategies[k], e.mean, e.low, e.high, e.n) for k, e in self._ratings.items()]
        return pd.DataFrame(rows, columns=["strategy", "mean", "low", "high", "n"])

    def summary(self) -> Any:
        return self.ratings

    @property
    def cross_table(self) -> Any:
        """Each row's win rate against each column, best first. `pairs` has the intervals."""
        order = list(self._ratings)
        names = [self.strategies[place] for place in order]
        rows = [[None if a == b else self._win_rate(a, b).mean for b in order] for a in order]
        return pd.DataFrame(rows, index=names, columns=names, dtype=float)

    def _pair_rows(self) -> list[dict[str, Any]]:
        return [
            {
                "a": self.strategies[a],
                "b": self.strategies[b],
                "win_rate": pairing.win_rate,
                "margin": pairing.margin,
                "rating_gap": gap,
                "n": self.size,
                "p_value": pairing.p_value,
                "p_holm": self._corrected[a, b],
                "significant": self._significant(a, b),
            }
            for ((a, b), pairing), gap in zip(self._pairings.items(), self._fit[1], strict=True)
        ]

    @property
    def pairs(self) -> Any:
        """A row for each pairing, from `a`'s side. `significant` means `p_holm` is below 0.05."""
        rows = []
        for pairing in self._pair_rows():
            row: dict[str, Any] = {}
            for name, each in pairing.items():
                if isinstance(each, Estimate):
                    row |= {name: each.mean, f"{name}_low": each.low, f"{name}_high": each.high}
                else:
                    row[name] = each
            rows.append(row)
        return pd.DataFrame(rows)

    def to_dict(self) -> dict[str, Any]:
        return {
            "rules": self.setup.rules.to_dict(),
            "strategies": self.strategies,
            "seed": self.seed,
            self.unit: self.size,
            "seconds": self.seconds,
            "interrupted": self.played.interrupted,
            "metric": self.metric,
            "ratings": [
                {"strategy": self.strategies[place], "rating": each.to_dict(), "n": each.n}
                for place, each in self._ratings.items()
            ],
            "pairs": [
                {
                    k: each.to_dict() if isinstance(each, Estimate) else each
                    for k, each in row.items()
                }
                for row in self._pair_rows()
            ],
        }

    def arguments(self) -> list[str]:
        words = [*strategy_arguments(self._entrants), *rules_arguments(self.setup.rules)]
        return [*words, *start_arguments(self.setup), "--metric", self.metric]

    def _cross_sheet(self, columns: list[int]) -> Sheet:
        def cell(a: int, b: int) -> str:
            return plus_minus(self._win_rate(a, b), True) + " *"[self._significant(a, b)]

        ranks = {place: str(rank) for rank, place in enumerate(self._ratings, start=1)}
        rows = [
            [ranks[a], self.strategies[a], *("" if a == b else cell(a, b) for b in columns)]
            for a in ranks
        ]
        title = f"% of decided {self.unit} that the row won against the column (± 95% interval)"
        return Sheet(title, ["", "strategy", *(f"vs {ranks[b]}" for b in columns)], rows, 2)

    def blocks(self) -> list[str | Sheet]:
        order, pairings = list(self._ratings), len(self._pairings)
        ratings = [
            [str(rank), self.strategies[place], *with_interval(each), f"{each.n:,}"]
            for rank, (place, each) in enumerate(self._ratings.items(), start=1)
        ]
        header = ["", "strategy", "rating", "95% interval", f"decided {self.unit}"]
        shown = sum(self._significant(*pair) for pair in self._pairings)
        blocks: list[str | Sheet] = [
            f"{len(order)} strategies under {self.setup.rules}, {self.size:,} {self.unit} a "
            f"pairing, seed {self.seed}\n{self.pace()}",
            Sheet("Ratings (Bradley-Terry, on the Elo scale)", header, ratings, 2),
            *(
                self._cross_sheet(order[first : first + _COLUMNS_A_SHEET])
                for first in range(0, len(order), _COLUMNS_A_SHEET)
            ),
            f"* A difference in {self.metric.replace('_', ' ')} is shown at 5%, after Holm's "
            f"correction: in {shown} of {pairings} pairing{'s' * (pairings > 1)}.",
        ]
        for a in order:
            if not any(self._win_rate(a, b).mean > 0 for b in order if b != a):
                blocks.append(
                    f"{self.strategies[a]} won nothing, so its rating is only a ceiling. Ratings "
                    "average 0, so its doubt widens every interval: leave it out to narrow them."
                )
        return blocks
