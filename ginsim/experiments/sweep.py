"""`gs.sweep`: a grid of rules, parameters and strategies, all played on the same deals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from ginsim import statistics, values
from ginsim.authoring.lookup import StrategyLike
from ginsim.display import Sheet, plus_minus
from ginsim.errors import about
from ginsim.experiments.compare import require_two_sides
from ginsim.experiments.grid import ESTIMATE_COLUMNS, Grid, as_word, describe, shown
from ginsim.experiments.result import Result, rules_arguments, start_arguments, strategy_arguments
from ginsim.experiments.simulate import Run
from ginsim.files.folder import seed_for
from ginsim.files.paths import Place
from ginsim.position import Position
from ginsim.rules import RulesLike, as_rules
from ginsim.runs.job import read_size, starting
from ginsim.runs.metrics import metrics_of, paired_difference
from ginsim.runs.plan import Plan, read_by, split_by
from ginsim.runs.runner import Options, Played, play
from ginsim.statistics import Estimate

_OVERVIEW = {"turns": "turns", "points": "points"} | {
    f"{outcome}_rate": f"{outcome} %" for outcome in ("knock", "gin", "undercut", "dead")
}
_UNKNOWN = Estimate(math.nan, math.nan, math.nan, 0)


def sweep(
    strategies: StrategyLike | Sequence[StrategyLike] = "greedy",
    rules: RulesLike = None,
    *,
    vary: Mapping[Any, Any] | None = None,
    rounds: int | str | None = None,
    games: int | str | None = None,
    seed: int | None = None,
    by: str | Sequence[str] | None = None,
    metric: str | Sequence[str] | None = None,
    baseline: Mapping[Any, Any] | int | None = None,
    mirrored: bool = False,
    scores: Sequence[int] | None = None,
    start: Position | None = None,
    upcard: int | str | None = None,
    **options: Unpack[Options],
) -> "SweepFrame":
    """Plays `rounds` (100,000 by default) or `games` in each of up to 10,000 cells.

    vary: the values for each key, as a list, a range, or text such as "0..10:2". A key is a rule
        field, "0.knock" (player 0's parameter), "knock" (that of everyone who has it),
        "0" (player 0's strategy), "upcard" or "rules".
    metric: the figures to give; by default, all.
    baseline: the cell that differences are from, as {key: value}; by default, the first.
    mirrored: play every deal from both seats. The rest are as for `simulate`.
    """
    count, plays_games = read_size(rounds, games, default=(100_000, False))
    grid = Grid(strategies, as_rules(rules), values.keyed("vary", vary))
    with about("baseline"):
        place = grid.find(baseline)
    mirrored = values.switch("mirrored", mirrored)
    begin = starting(scores, start, upcard)
    jobs = grid.jobs(seed_for(seed, options.get("out")), plays_games, mirrored=mirrored, **begin)
    setups = tuple(job.setup for job in jobs)
    with about("by"):
        by = split_by(by)
    for setup in setups:
        if mirrored:
            require_two_sides(setup.rules, "a mirrored sweep", "leave out mirrored")
        groups = read_by(setup, by)
    with about("metric"):
        chosen = _read_metrics(metric, setups, bool(groups))
    details = {
        "by": list(groups),
        "metrics": chosen,
        "varied": [axis.key for axis in grid.axes],
        "cells": [[shown(value) for value in cell] for cell in grid.cells],
        "vary": grid.arguments(),
        "arguments": [*strategy_arguments(grid.strategies), *rules_arguments(grid.rules)],
    }
    trials = -(-count // setups[0].seatings)
    plan = Plan("sweep", setups, trials, (groups,) if groups else (), place, details=details)
    return Sweep.finished(play(plan, jobs, **options)).frame()


def _read_metrics(given: str | Sequence[str] | None, setups: Any, grouped: bool) -> list[str]:
    names = values.names("metric", given)
    if not names:
        return []
    known = dict.fromkeys(
        name
        for setup in setups
        for name, metric in metrics_of(setup).items()
        if metric.source == "rounds" or not grouped
    )
    where = " for a split by columns" if grouped else ""
    return list(dict.fromkeys(values.choice("metric", name, known, where) for name in names))


class SweepFrame(pd.DataFrame):
    """A sweep's tidy frame. `result` is the `Sweep`; what pandas derives is a plain frame."""

    _metadata = ["result"]  # noqa: RUF012
    result: "Sweep"

    def summary(self, by: str | Sequence[str] | None = None) -> Any:
        return self.result.summary(by)

    def save(self, folder: Place) -> Path:
        return self.result.save(folder)


@dataclass(frozen=True)
class _Line:
    """The figures of one cell, or of one group of its rounds."""

    cell: int
    group: tuple[Any, ...]
    n: int
    estimates: dict[str, Estimate]
    differences: dict[str, Estimate]


class Sweep(Result):
    """The estimates of every cell, and their differences from the baseline cell's."""

    @property
    def varied(self) -> list[str]:
        return list(self.played.plan.details["varied"])

    @property
    def by(self) -> list[str]:
        return list(self.played.plan.details["by"])

    @property
    def cells(self) -> list[dict[str, Any]]:
        return [self._cell(place) for place in range(len(self.played.plan.setups))]

    def _cell(self, place: int) -> dict[str, Any]:
        return dict(zip(self.varied, self.played.plan.details["cells"][place], strict=True))

    @property
    def baseline(self) -> dict[str, Any]:
        return self._cell(self._base)

    @property
    def _base(self) -> int:
        return self.played.plan.baseline or 0

    def _run(self, cell: int) -> Run:
        plan = self.played.plan
        alone = Plan("simulate", (plan.setups[cell],), plan.trials, details={"by": self.by})
        return Run(Played(alone, [self.played.tallies[cell]], self.played.trials))

    def _estimates(self, cell: int, grouped: bool) -> dict[tuple[Any, ...], dict[str, Estimate]]:
        if grouped:
            return self._run(cell).estimates_by(self.by)
        sums, every = self.played.tallies[cell].sums, metrics_of(self.played.plan.setups[cell])
        return {(): {name: each.estimate(sums[each.source]) for name, each in every.items()}}

    def _lines(self, grouped: bool) -> list[_Line]:
        setups, tallies = self.played.plan.setups, self.played.tallies
        base, chosen = self._base, self.played.plan.details["metrics"]
        theirs = self._estimates(base, grouped)

        def difference(cell: int, name: str, mine: Estimate, other: Estimate) -> Estimate:
            if not mine.n or not other.n:
                return _UNKNOWN
            if cell == base:
                return Estimate(0.0, 0.0, 0.0, mine.n, 0.0)
            pair = (setups[cell], tallies[cell], setups[base], tallies[base])
            paired = None if grouped else paired_difference(*pair, name)
            return paired or statistics.loose_difference(mine, other)

        lines = []
        for cell in range(len(setups)):
            for group, every in self._estimates(cell, grouped).items():
                estimates = {name: every[name] for name in chosen or every if name in every}
                differences = {
                    name: difference(cell, name, mine, theirs.get(group, {}).get(name, _UNKNOWN))
                    for name, mine in estimates.items()
                }
                size = every["turns"].n if grouped else self.size
                lines.append(_Line(cell, group, size, estimates, differences))
        return lines

    @property
    def _group_columns(self) -> list[str]:
        return [f"round_{name}" if name in self.varied else name for name in self.by]

    def summary(self, by: str | Sequence[str] | None = None) -> Any:
        """A row for each cell and figure; in a sweep with `by`, for each group of a cell too.

        `diff` is the figure less the baseline cell's. `by=[]` leaves the cells whole.
        """
        asked = self.by if by is None else list(read_by(self.setup, by))
        if asked not in ([], self.by):
            plan, names = self.played.plan, tuple(asked)
            plan = replace(plan, details=plan.details | {"by": asked})
            split = zip(self.played.tallies, self.groups_by(names), strict=True)
            tallies = [replace(each, groups={names: groups}) for each, groups in split]
            return Sweep(replace(self.played, plan=plan, tallies=tallies)).summary()
        rows = []
        for line in self._lines(bool(asked)):
            place = (*self._cell(line.cell).values(), *line.group)
            for name, each in line.estimates.items():
                gap = line.differences[name]
                figures = (each.mean, each.low, each.high, each.n, gap.mean, gap.low, gap.high)
                rows.append((*place, name, *figures))
        groups = self._group_columns if asked else []
        return pd.DataFrame(rows, columns=[*self.varied, *groups, *ESTIMATE_COLUMNS])

    def frame(self) -> SweepFrame:
        """What `gs.sweep` returns."""
        frame = SweepFrame(self.summary())
        frame.result = self
        return frame

    def to_dict(self) -> dict[str, Any]:
        def figures(line: _Line) -> dict[str, Any]:
            return {
                "metrics": {k: e.to_dict() | {"n": e.n} for k, e in line.estimates.items()},
                "differences": {name: each.to_dict() for name, each in line.differences.items()},
            }

        cells = [
            {"values": self._cell(line.cell), "strategies": setup.labels, **figures(line)}
            for line, setup in zip(self._lines(False), self.played.plan.setups, strict=True)
        ]
        for line in self._lines(True) if self.by else []:
            group = dict(zip(self.by, line.group, strict=True)) | {"rounds": line.n}
            cells[line.cell].setdefault("groups", []).append(group | figures(line))
        return {
            "rules": self.played.plan.setups[self._base].rules.to_dict(),
            "strategies": self.played.plan.setups[self._base].labels,
            "seed": self.seed,
            self.unit: self.size,
            "mirrored": self.setup.mirrored,
            "seconds": self.seconds,
            "interrupted": self.played.interrupted,
            "varied": self.varied,
            "by": self.by,
            "baseline": self.baseline,
            "cells": cells,
        }

    def arguments(self) -> list[str]:
        details = self.played.plan.details
        words, begin = list(details["arguments"]), start_arguments(self.setup)
        # Where the number of players only followed from the table, it follows each cell's table.
        counts = {f"players={len(setup.players)}" for setup in self.played.plan.setups}
        for place, word in enumerate(words):
            if word.startswith("players=") and counts != {word}:
                del words[place - 1 : place + 1]
                break
        if "upcard" in self.varied and "--upcard" in begin:
            del begin[begin.index("--upcard") :]
        for key in self.varied:
            words += ["--vary", f"{key}={','.join(details['vary'][key])}"]
        for key, value in self.baseline.items():
            if value != self._cell(0)[key]:
                words += ["--baseline", f"{key}={as_word(value)}"]
        for flag, names in (("--by", self.by), ("--metric", details["metrics"])):
            words += [flag, ",".join(names)] if names else []
        return words + begin + ["--mirrored"] * self.setup.mirrored

    def _sheet(self, title: str, lines: list[_Line], columns: list[tuple[str, str, bool]]) -> Sheet:
        """Each column is a heading, a metric, and whether to show its difference."""
        rows = []
        for line in lines:
            every = metrics_of(self.played.plan.setups[line.cell])
            row = [*map(as_word, self._cell(line.cell).values())]
            row += ["none" if part is None else str(part) for part in line.group]
            row += [f"{line.n:,}"] if self.by else []
            for _, name, is_difference in columns:
                estimate = (line.differences if is_difference else line.estimates).get(name)
                text = plus_minus(estimate, every[name].is_share) if estimate else ""
                row.append("baseline" if is_difference and line.cell == self._base else text)
            rows.append(row)
        labels = [*self.varied, *self._group_columns]
        header = [*labels, *["rounds"] * bool(self.by), *(each[0] for each in columns)]
        size = f"{self.size:,} {self.unit} a cell"
        return Sheet(f"{title}, over {size} (± gives the 95% interval)", header, rows, len(labels))

    def blocks(self) -> list[str | Sheet]:
        setups, lines = self.played.plan.setups, self._lines(bool(self.by))
        base, every = setups[self._base], {k: m for s in setups for k, m in metrics_of(s).items()}
        blocks: list[str | Sheet] = [
            f"{len(setups):,} cells on the same {'mirrored ' * base.mirrored}deals, seed "
            f"{self.seed}\nBaseline {describe(self.varied, list(self.baseline.values()))}: "
            f"{' vs '.join(base.labels)} under {base.rules}\n{self.pace()}"
        ]
        chosen, title = self.played.plan.details["metrics"], "Figures"
        if not chosen:
            met = [name for name in _OVERVIEW if any(x.estimates[name].mean for x in lines)]
            blocks.append(self._sheet("Play", lines, [(_OVERVIEW[n], n, False) for n in met]))
            won = "game" if base.plays_games and not self.by else "round"
            sided = all("margin" in metrics_of(setup) for setup in setups)
            chosen = [f"{won}_win_rate_0", "margin" if sided else "points_per_round_0"]
            title = "Player 0"
        for first in range(0, len(chosen), 2):
            columns = []
            for name in chosen[first : first + 2]:
                heading = name + " %" * every[name].is_share
                columns += [(heading, name, False), ("difference", name, True)]
            blocks.append(self._sheet(title, lines, columns))
        return blocks
