"""What `gs.tune` returns: the parameters found, their gain on fresh deals, and the search."""

import functools
import math
import shlex
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ginsim.authoring import lookup
from ginsim.authoring.parameters import as_text
from ginsim.authoring.strategy import Strategy
from ginsim.display import Sheet, Verbatim, with_interval
from ginsim.errors import InputError
from ginsim.experiments.result import Result, rules_arguments, strategy_arguments
from ginsim.files.paths import Place
from ginsim.runs import joint
from ginsim.runs.metrics import metrics_of
from ginsim.runs.played import Played
from ginsim.runs.player import Player
from ginsim.statistics import LEVEL, UNMET_EVENTS, Estimate, critical_value

_HISTORY_COLUMNS = ("generation", "mean", "low", "high", "n")
_LONGEST_IN_HISTORY = 64  # numbers of an array


def pooled(played: Played, signs: dict[int, int], opponent: int | None = None) -> Estimate:
    """A signed sum of candidates' figures, against one opponent or averaged over the pool.

    The plan's jobs run by candidate, then by opponent.
    """
    if not played.trials:
        return Estimate(math.nan, math.nan, math.nan, 0)
    plan, sums = played.plan, played.tallies[0].cross["joint"]
    setup, pool, is_rate = (
        plan.setups[0],
        plan.details["pool"],
        plan.details["metric"] == "win_rate",
    )
    opponents = range(pool) if opponent is None else [opponent]
    totals, size = joint.totals(sums), played.trials * setup.seatings
    mean = 0.0
    weights: dict[int, float] = {}  # how the figure moves with each total
    for candidate, sign in signs.items():
        for job in (candidate * pool + each for each in opponents):
            share = sign / len(opponents)
            if is_rate:
                wins, decided = totals[2 * job : 2 * job + 2]
                rate, base = (wins / decided, decided) if decided else (0.5, 1)
                weights |= {2 * job: share / base, 2 * job + 1: -share * rate / base}
                mean += share * rate
            else:
                weights[job] = share / size
                mean += share * totals[job] / size
    kept, vector = [0, *(place + 1 for place in weights)], np.array(list(weights.values()))
    event = (
        1 if is_rate else metrics_of(setup)["game_margin" if setup.plays_games else "margin"].event
    )
    variance = vector @ joint.covariance(sums[np.ix_(kept, kept)]) @ vector
    error = math.sqrt(variance + UNMET_EVENTS * (event * len(opponents) * abs(vector).max()) ** 2)
    mean, reach = float(mean), critical_value(played.trials, LEVEL) * error
    low, high = mean - reach, mean + reach
    if is_rate and len(signs) == 1:
        low, high = max(low, 0.0), min(high, 1.0)
    return Estimate(mean, low, high, size * len(opponents), error)


class Tuning(Result):
    """The starting and the tuned parameters, each against the pool on deals new to the search."""

    @property
    def _details(self) -> dict[str, Any]:
        return self.played.plan.details

    @property
    def metric(self) -> str:
        return str(self._details["metric"])

    @property
    def _pool(self) -> list[Player]:
        return [setup.players[1] for setup in self.played.plan.setups[: self._details["pool"]]]

    @property
    def _tuned(self) -> Player:
        return self.played.plan.setups[-1].players[0]

    @property
    def text(self) -> str:
        """The tuned strategy, as the command line takes it."""
        return strategy_arguments([self._tuned])[0]

    @functools.cached_property
    def strategy(self) -> Strategy:
        """The tuned strategy."""
        if self._tuned.spec is None:
            raise InputError("this strategy was not in a file: use yours.with_params(**t.params)")
        return lookup.strategy(self._tuned.spec)

    @property
    def params(self) -> dict[str, Any]:
        """The tuned values."""
        found = self._details["tuned"].items()
        return {name: np.array(each) if isinstance(each, list) else each for name, each in found}

    @property
    def before(self) -> Estimate:
        return pooled(self.played, {0: 1})

    @property
    def after(self) -> Estimate:
        return pooled(self.played, {1: 1})

    @property
    def gain(self) -> Estimate:
        """`after` less `before`, paired deal by deal."""
        return pooled(self.played, {0: -1, 1: 1})

    @property
    def history(self) -> Any:
        """The search's centre after each number of generations, on deals that had not moved it."""
        steps = [
            (Estimate(**each["estimate"]), each["params"]) for each in self._details["history"]
        ]
        if self.played.trials:
            steps.append((self.after, self._details["tuned"]))
        rows = []
        for generation, (each, params) in enumerate(steps):
            figures = (generation, each.mean, each.low, each.high, each.n)
            rows.append(dict(zip(_HISTORY_COLUMNS, figures, strict=True)) | _columns(params))
        return pd.DataFrame(rows)

    def _figures(self) -> list[tuple[str, dict[str, Estimate]]]:
        """For the whole pool, and then for each of several opponents."""
        signs = {"before": {0: 1}, "after": {1: 1}, "gain": {0: -1, 1: 1}}
        named: list[tuple[str, Any]] = [(p.label, place) for place, p in enumerate(self._pool)]
        return [
            (label, {name: pooled(self.played, each, place) for name, each in signs.items()})
            for label, place in [("the pool", None)] * (len(named) > 1) + named
        ]

    def summary(self) -> Any:
        rows = [
            (label, name, each.mean, each.low, each.high, each.n)
            for label, figures in self._figures()
            for name, each in figures.items()
        ]
        return pd.DataFrame(rows, columns=["against", "metric", "mean", "low", "high", "n"])

    def save(self, folder: Place) -> Path:
        if not self.played.trials:
            raise InputError("this search was stopped early: tune with out= to keep one that is")
        return super().save(folder)

    def to_dict(self) -> dict[str, Any]:
        figures = self._figures()
        return {
            "strategy": self.text,
            "params": self._details["tuned"],
            "start": self.setup.labels[0],
            "against": [player.label for player in self._pool],
            "rules": self.setup.rules.to_dict(),
            "seed": self.seed,
            "metric": self.metric,
            self.unit: self.gain.n,
            "generations": len(self._details["history"]),
            "interrupted": self.played.interrupted,
            **{name: each.to_dict() for name, each in figures[0][1].items()},
            "opponents": [
                {"strategy": label, **{name: each.to_dict() for name, each in found.items()}}
                for label, found in figures[-len(self._pool) :]
            ],
            "history": self.history.to_dict("records"),
        }

    @property
    def command(self) -> str:
        details = self._details
        words = [*strategy_arguments(self.setup.players[:1]), *rules_arguments(self.setup.rules)]
        flags: list[tuple[str, Any]] = [
            ("against", each) for each in strategy_arguments(self._pool)
        ]
        flags += [("param", each) for each in details["params"]]
        flags += [(name, details[name]) for name in ("metric", "generations", "population")]
        flags += [(self.unit, details["size"]), ("check", 2 * self.played.plan.trials)]
        for flag, value in [*flags, ("seed", self.seed)]:
            words += [f"--{flag}", str(value)]
        return shlex.join(["ginsim", "tune", *words])

    def blocks(self) -> list[str | Sheet]:
        details, is_rate = self._details, self.metric == "win_rate"
        changes = [
            [name, details["start"][name], as_text(now)] for name, now in self.params.items()
        ]
        blocks: list[str | Sheet] = [
            f"{self.setup.labels[0]} tuned against {', '.join(p.label for p in self._pool)} under "
            f"{self.setup.rules}, seed {self.seed}\n{len(details['history']):,} generations of "
            f"{details['population']} candidates, with {details['size']:,} {self.unit} for each "
            "candidate and opponent.",
            Sheet("Parameters", ["", "start", "tuned"], changes),
        ]
        use = Verbatim(f"Use: {shlex.quote(self.text)}")
        if not self.played.trials:
            return [
                *blocks,
                "Interrupted: this is the best so far, and its gain is unmeasured.",
                use,
            ]
        rows = [
            [label, name, *with_interval(each, is_rate), f"{each.n:,}"]
            for label, figures in self._figures()
            for name, each in figures.items()
        ]
        title = "Win rate" if is_rate else f"Margin, in points a {self.unit[:-1]},"
        header = ["against", "", "estimate", "95% interval", self.unit]
        blocks.append(Sheet(f"{title} on fresh deals", header, rows, 2))
        if self.played.interrupted:
            blocks.append("Interrupted while the gain was being measured.")
        if not self.gain.low > 0:
            found = "These do worse than the start" if self.gain.high < 0 else "No gain is shown"
            blocks.append(f"{found}: the start may be as good as any, or try more {self.unit}.")
        return [*blocks, use]


def _columns(params: dict[str, Any]) -> dict[str, Any]:
    """A column for each number, but for those of a long array."""
    columns = {}
    for name, value in params.items():
        if not isinstance(value, list):
            columns[f"param_{name}" if name in _HISTORY_COLUMNS else name] = value
        elif np.size(value) <= _LONGEST_IN_HISTORY:
            for place, each in np.ndenumerate(value):
                columns[f"{name}[{','.join(map(str, place))}]"] = each.item()
    return columns
