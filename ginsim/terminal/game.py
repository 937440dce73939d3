"""A sitting at the terminal: seating, the deals one by one, and the history."""

import contextlib
import os
from collections.abc import Iterator, Sequence

from ginsim.authoring import lookup
from ginsim.authoring.lookup import StrategyLike
from ginsim.authoring.strategy import Strategy
from ginsim.engine.state import MAX_PLAYERS
from ginsim.errors import InputError, StrategyError
from ginsim.files.history import HistoryWriter, batch_lines
from ginsim.rules import Rules
from ginsim.runs.batch import Batch
from ginsim.runs.job import choose_seed, make_job, read_size
from ginsim.runs.match import Match
from ginsim.terminal.person import Person, Quit
from ginsim.terminal.screen import Screen, say


def play_at_terminal(
    opponents: Sequence[StrategyLike],
    rules: Rules,
    *,
    rounds: int | str | None = None,
    games: int | str | None = None,
    seed: int | None = None,
    history: str | os.PathLike[str] | None = None,
) -> None:
    """Plays one game, or as asked, with the person as player 0."""
    count, plays_games = read_size(rounds, games, default=(1, True))
    others = _seat(opponents, rules)
    person = Person()
    job = make_job([person.strategy(), *others], rules, choose_seed(seed), plays_games)
    person.screen = Screen(job.setup)
    match = Match(job, trace=True)  # compiles, before there is a draft to leave behind
    stopped: BaseException | None = None
    with contextlib.suppress(Quit), contextlib.ExitStack() as files:
        writer = files.enter_context(HistoryWriter(history, job.setup)) if history else None
        finished = 0
        try:
            for batch in _deals(match, count, person):
                finished += 1
                if writer:
                    writer.write(batch)
        except (Quit, KeyboardInterrupt, StrategyError, BrokenPipeError) as error:
            if not finished:
                raise  # so that an empty history replaces nothing
            stopped = error
    if history:
        kept = f"{finished} finished round{'s' * (finished != 1)} saved in {history}."
        say(kept if finished else f"No round was finished, so {history} was not written.")
    if stopped and not isinstance(stopped, Quit):
        raise stopped


def _seat(opponents: Sequence[StrategyLike], rules: Rules) -> list[Strategy]:
    others = [lookup.strategy(each) for each in opponents or ["expert"]]
    if len(others) == 1:
        return others * (rules.player_count - 1)
    if len(others) >= MAX_PLAYERS:
        raise InputError(f"name one to three opponents, not {len(others)}: you take a seat too")
    if rules.players not in (None, len(others) + 1):
        raise InputError(
            f"players={rules.players}, but you and {len(others)} opponents make "
            f"{len(others) + 1}: name {rules.players - 1}, or one for all the other seats"
        )
    return others


def _deals(match: Match, count: int, person: Person) -> Iterator[Batch]:
    setup = match.job.setup
    person.screen.welcome()
    for batch in match.deals(0, count, rows=setup.tables):
        yield batch
        person.screen.end_deal(list(batch_lines(setup, batch, 0)), batch.showdowns["hand"].tolist())
