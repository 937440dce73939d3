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

from ginsim import values
from ginsim.authoring import lookup
from ginsim.authoring.lookup import StrategyLike
from ginsim.authoring.parameters import Parameter, as_text
from ginsim.authoring.strategy import Strategy
from ginsim.authoring.translation import translating_once
from ginsim.display import with_interval
from ginsim.errors import InputError, Interrupted
from ginsim.experiments.compare import read_metric, require_two_sides
from ginsim.experiments.search_space import Search, Wanted, read_knobs
from ginsim.experiments.tuning import Tuning, pooled
from ginsim.files.paths import as_path
from ginsim.files.search_log import SearchLog
from ginsim.rules import Rules, RulesLike, as_rules
from ginsim.runs import joint
from ginsim.runs.job import Job, make_job, read_size
from ginsim.runs.plan import Plan
from ginsim.runs.played import Played
from ginsim.runs.runner import Options, assumes_unchanged, play, tolerance
from ginsim.runs.tallies import Tallies
from ginsim.statistics import Estimate

_MOST_JOBS = 500  # candidates times opponents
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
    start = lookup.strategy(strategy)
    pool = lookup.lineup_of(against)
    arena = _Arena(pool, as_rules(rules), plays_games, read_metric(metric, plays_games))
    require_two_sides(arena.rules, "tune", "use sweep")
    knobs = read_knobs(start, params)
    log = SearchLog(options.get("out"))
    seed = log.seed(seed)
    search = Search(knobs, members, seed)
    if not 1 <= len(pool) * search.population <= _MOST_JOBS:
        raise InputError(
            f"give 1 to {_MOST_JOBS // search.population} opponents for a population of "
            f"{search.population}, not {len(pool)}"
        )
    request = {
        "size": count + count % 2,
        "generations": generations,
        "population": search.population,
        "params": [knob.argument for knob in knobs],
    }
    quiet = options.get("progress") is False
    inner: Any = {**options, "out": None, "progress": False if quiet else None}
    history: list[dict[str, Any]] = []
    stopped = False
    assumed = assumes_unchanged(options)
    with log.claimed(*arena.plan([start], seed, checked, request), tolerance(assumed)):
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
    found = {"history": history, "tuned": _plain(search.best)}
    found["start"] = {name: as_text(start.params[name]) for name in search.best}
    plan, jobs = arena.plan([start, tuned], seed, checked, request | found)
    played = Played(plan, [Tallies() for _ in jobs], interrupted=True)
    if not stopped:
        with contextlib.suppress(KeyboardInterrupt):
            played = play(plan, jobs, **options)
    result = Tuning(played)
    result.strategy = tuned
    if played.interrupted:
        raise Interrupted(result)
    return result


@dataclass(frozen=True)
class _Arena:
    """What every candidate is measured by."""

    pool: list[Strategy]
    rules: Rules
    plays_games: bool
    metric: str

    @translating_once()
    def plan(
        self, tried: Sequence[Strategy], seed: int, count: int, details: dict[str, Any]
    ) -> tuple[Plan, list[Job]]:
        tables = self.rules.player_count // 2
        jobs = [
            make_job([each, opponent] * tables, self.rules, seed, self.plays_games, mirrored=True)
            for each in tried
            for opponent in self.pool
        ]
        features = joint.WINS if self.metric == "win_rate" else joint.MARGIN
        details = {**details, "metric": self.metric, "pool": len(self.pool), "joint": [*features]}
        setups = tuple(job.setup for job in jobs)
        return Plan("tune", setups, (count + 1) // 2, details=details), jobs

    def score(self, tried: Sequence[Strategy], seed: int, count: int, options: Any) -> Any:
        """The estimate of the first, which is the search's centre, and the scores of the rest."""
        played = play(*self.plan(tried, seed, count, {}), **options)
        if played.interrupted:
            raise Interrupted
        centre, *rest = (pooled(played, {place: 1}) for place in range(len(tried)))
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
    mean, interval = with_interval(estimate, arena.metric == "win_rate")
    figure = f"{arena.metric.replace('_', ' ')} {mean} ({interval}, n={estimate.n:,})"
    print(f"generation {generation + 1} of {total}: {figure} for {centre.label}", file=sys.stderr)
