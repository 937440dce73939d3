"""`gs.tune`: search for a strategy's best parameters, then measure the gain on fresh deals."""

import contextlib
import dataclasses
import functools
import hashlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from ginsim.authoring.parameters import Parameter, as_text
from ginsim.authoring.strategy import Strategy, StrategyLike, lineup_of
from ginsim.authoring.strategy import strategy as as_strategy
from ginsim.authoring.translation import translating_once
from ginsim.experiments.compare import read_metric, require_two_sides
from ginsim.experiments.tuning.result import Tuning, TuningSpec
from ginsim.experiments.tuning.space import Search, Wanted, read_knobs
from ginsim.inputs import values
from ginsim.inputs.errors import InputError, Interrupted
from ginsim.inputs.rules import Rules, RulesLike, as_rules
from ginsim.inputs.values import as_path
from ginsim.results.display import with_interval
from ginsim.results.metrics import contested
from ginsim.results.plan import Plan
from ginsim.results.played import Played
from ginsim.results.statistics import Estimate
from ginsim.results.tallies import Tallies
from ginsim.running.runner import Options, play, read_options, tolerance
from ginsim.running.seating import make_cell, read_size
from ginsim.storage.search_log import SearchLog

_MOST_CELLS = 500  # candidates times opponents
_CHECK_FACTOR = 20


def tune(
    strategy: StrategyLike,
    against: StrategyLike | Sequence[StrategyLike] = "greedy",
    rules: RulesLike = None,
    *,
    params: Wanted = None,
    rounds: int | str | None = None,
    games: int | str | None = None,
    generations: int | str = 30,
    population: int | str | None = None,
    check: int | str | None = None,
    metric: str | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Tuning:
    """Searches with CMA-ES for the parameters that do best against one opponent or a pool.

    params: which to tune, by default all: names, or {name: (low, high) or None}.
    rounds, games: what each candidate plays against each opponent; 1,000 games by default.
    check: what the result, and the start, then play on fresh deals; by default 20 times that.
    metric: what to raise: "win_rate" (the default for games) or "margin" (for rounds).
    """
    count, plays_games = read_size(rounds, games, default=(1000, True))
    checked = _CHECK_FACTOR * count if check is None else values.how_many("check", check)
    generations = values.whole("generations", generations, 1, 100_000)
    members = None if population is None else values.whole("population", population, 4, 400)
    start = as_strategy(strategy)
    pool = lineup_of(against)
    rules, metric, options = (
        as_rules(rules),
        read_metric(metric, plays_games),
        read_options(options),
    )
    require_two_sides(rules, "tune", "use sweep")
    knobs = read_knobs(start, params)
    log = SearchLog(options.get("out"))
    seed = log.seed(seed)
    search = Search(knobs, members, seed)
    if not 1 <= len(pool) * search.population <= _MOST_CELLS:
        raise InputError(
            f"give 1 to {_MOST_CELLS // search.population} opponents for a population of "
            f"{search.population}, not {len(pool)}"
        )
    named = [knob.argument for knob in knobs]
    spec = TuningSpec(metric, len(pool), count + count % 2, generations, search.population, named)
    arena = _Arena(spec, pool, rules, plays_games)
    quiet = options.get("progress") is False
    inner: Any = {**options, "out": None, "progress": False if quiet else None}
    history: list[dict[str, Any]] = []
    stopped = False
    assumed = bool(options.get("assume_unchanged"))
    with log.claimed(arena.plan([start], seed, checked), tolerance(assumed)):
        stored = len(log.generations)
        doubt = None if assumed else log.doubt
        try:
            for generation in range(generations):
                centre = search.best
                asked = [centre, *search.ask()]
                tried = [start.with_params(**each) for each in asked]
                score = functools.partial(
                    arena.score, tried, _seed_of(seed, generation), count, inner
                )
                if generation < stored:
                    kept = log.generations[generation]
                    if kept.get("candidates", _digest(asked)) != _digest(asked):
                        raise _another_search(options["out"])
                    # Release 0.1.0 kept no candidates. The last ones follow from all before.
                    unproved = "candidates" not in kept and generation == stored - 1
                    if (doubt or (unproved and not assumed)) and not _scores_alike(kept, score()):
                        out: Any = options["out"]
                        raise (
                            doubt.refusal(as_path(out), "tuning") if doubt else _another_search(out)
                        )
                else:
                    log.add(score() | {"candidates": _digest(asked)})
                    if not quiet:
                        _report(generation, generations, arena, tried[0], log.generations[-1])
                scored = log.generations[generation]
                history.append({"estimate": scored["centre"], "params": _plain(centre)})
                search.tell(scored["scores"])
        except KeyboardInterrupt:
            if not history:
                raise Interrupted from None
            stopped = True
    tuned = start.with_params(**search.best)
    began = {name: as_text(start.params[name]) for name in search.best}
    spec = dataclasses.replace(spec, history=history, start=began, tuned=_plain(search.best))
    plan = dataclasses.replace(arena, spec=spec).plan([start, tuned], seed, checked)
    played = Played(plan.without_strategies(), [Tallies() for _ in plan.cells], interrupted=True)
    if not stopped:
        with contextlib.suppress(KeyboardInterrupt):
            played = play(plan, **options)
    result = Tuning(played)
    result.strategy = tuned
    if played.interrupted:
        raise Interrupted(result)
    return result


@dataclass(frozen=True)
class _Arena:
    """What every candidate is measured by."""

    spec: TuningSpec
    pool: list[Strategy]
    rules: Rules
    plays_games: bool

    @translating_once()
    def plan(self, tried: Sequence[Strategy], seed: int, count: int) -> Plan:
        tables = self.rules.player_count // 2
        cells = [
            make_cell([each, opponent] * tables, self.rules, seed, self.plays_games, mirrored=True)
            for each in tried
            for opponent in self.pool
        ]
        return self.spec.plan(cells, count, joint=contested(cells[0], self.spec.metric))

    def score(self, tried: Sequence[Strategy], seed: int, count: int, options: Any) -> Any:
        """The estimate of the first, which is the search's centre, and the scores of the rest."""
        played = play(self.plan(tried, seed, count), **options)
        if played.interrupted:
            raise Interrupted
        result = Tuning(played)
        centre, *rest = (result.pooled({place: 1}) for place in range(len(tried)))
        return {"centre": dataclasses.asdict(centre), "scores": [each.mean for each in rest]}


def _seed_of(seed: int, generation: int) -> int:
    """Each generation has its own deals. Those of `seed` itself are kept for the check."""
    return int(np.random.SeedSequence([seed, generation]).generate_state(1, np.uint64)[0]) >> 1


def _digest(candidates: list[dict[str, Parameter]]) -> str:
    return hashlib.sha256(repr(list(map(_plain, candidates))).encode()).hexdigest()[:16]


def _scores_alike(kept: Any, again: Any) -> bool:
    was, now = ([each["centre"]["mean"], *each["scores"]] for each in (kept, again))
    return bool(np.allclose(was, now, rtol=1e-9, atol=1e-12))


def _another_search(folder: Any) -> InputError:
    return InputError(
        f"{folder} holds the scores of other candidates than this search tries, as happens with "
        "another version of cma or numpy: use the versions that began it, or choose another "
        "folder. gs.load still opens a finished tuning"
    )


def _plain(params: dict[str, Parameter]) -> dict[str, Any]:
    return {name: np.asarray(value).tolist() for name, value in params.items()}


def _report(generation: int, total: int, arena: _Arena, centre: Strategy, scored: Any) -> None:
    estimate = Estimate(**scored["centre"])
    mean, interval = with_interval(estimate, arena.spec.metric == "win_rate")
    figure = f"{arena.spec.metric.replace('_', ' ')} {mean} ({interval}, n={estimate.n:,})"
    print(f"generation {generation + 1} of {total}: {figure} for {centre.label}", file=sys.stderr)
