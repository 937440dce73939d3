"""Many tables, stepped by one array of actions."""

import dataclasses
from collections.abc import Sequence
from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ginsim.authoring.callbacks import Fault, ask_python
from ginsim.authoring.strategy import StrategyLike, lineup_of
from ginsim.engine.state import MAX_PLAYERS, NOBODY, ROLES, Array
from ginsim.engine.table import Tables, new_table, size_of
from ginsim.engine.view import View
from ginsim.guests.views import ROW, Views, action_text, first_illegal, legal_text
from ginsim.inputs import values
from ginsim.inputs.errors import InputError, StrategyError, quoted
from ginsim.inputs.rules import Rules, RulesLike, as_rules
from ginsim.rl.episodes import EPISODE, deal_all, show_player, step_all
from ginsim.running.compiled import CompiledCell
from ginsim.running.seating import make_cell

Opponents = StrategyLike | Sequence[StrategyLike] | None

_MOST_BYTES = 2 << 30  # of tables


class Env:
    """Many tables, at each of which the caller answers one question a step.

    An action is 0 to 51 to discard the card of that bit, 52 to draw or pass, 53 to take, 54 to
    play on and 55 to knock. Table `t` plays the episodes `t`, `t + tables` and so on, which have
    the cards of the rounds or games of those numbers in `simulate` with the same seed.

    Parameters
    ----------
    tables : int
    opponent : str, Strategy, list or None
        The compiled strategy in every other seat, or a list with one for each. The caller is
        player 0. With None, the caller plays every seat.
    rules : str, Rules or dict, optional
    episode : {"round", "game"}
    seed : int, optional
        By default a new one, which is kept as `seed`.

    Attributes
    ----------
    winner : numpy.ndarray
        For each table, who won the episode that the last step ended, or else -1. With partners it
        is the side, 0 or 1.

    Examples
    --------
    >>> env = gs.Env(1000, opponent="greedy", rules="oklahoma", seed=1)
    >>> views = env.reset()
    >>> views, rewards, done = env.step(views.legal.argmax(axis=1))
    >>> len(views), rewards.shape, done.shape
    (1000, (1000,), (1000,))
    """

    def __init__(
        self,
        tables: int = 1,
        *,
        opponent: Opponents = "greedy",
        rules: RulesLike = None,
        episode: str = "round",
        seed: int | None = None,
    ) -> None:
        self.episode = values.choice("episode", episode, ("round", "game"))
        self.self_play = opponent is None
        lineup = _lineup("greedy" if opponent is None else opponent, as_rules(rules))
        self._cell = make_cell(lineup, rules, 0, self.episode == "game")
        self.rules: Rules = self._cell.rules
        table = new_table(self.rules)
        self.tables = values.whole("tables", tables, 1, _MOST_BYTES // size_of(table))
        self.winner: Array = np.full(self.tables, NOBODY)
        self._players = self.rules.player_count if self.self_play else 1  # the caller's
        self._tables = Tables(table, self.tables)
        self._episodes = np.zeros(self.tables, EPISODE)
        self._episodes["address"] = self._tables.addresses
        self._legal: Array | None = None  # a mask for each table, while they can be stepped
        self._start_from(values.choose_seed(seed))

    def _start_from(self, seed: int) -> None:
        self.seed = seed
        self._compiled = CompiledCell(dataclasses.replace(self._cell, seed=seed))
        self._record = self._compiled.record
        self._record["entries"][: self._players] = 0
        self._record["observers"][: self._players] = 0
        self._episodes["number"] = np.arange(self.tables)
        self._dealt = False

    @property
    def number(self) -> Array:
        """The number of the episode at each table."""
        return self._episodes["number"].copy()

    @property
    def idle(self) -> Array:
        """The tables whose episode ended before the caller was asked anything.

        Each shows the hand as it was dealt, or a fixed one if the caller sat out, and asks whether
        to take. Either answer collects the reward, so that no episode is missing from an average.
        """
        return self._episodes["over"] != 0

    def reset(self, seed: int | None = None) -> Views:
        """Deals every table its next episode, or with a seed starts again from episode 0."""
        if seed is not None:
            self._start_from(values.choose_seed(seed))
        elif self._dealt:
            self._episodes["number"] += self.tables
        self._dealt, self._legal, self.winner = True, None, np.full(self.tables, NOBODY)
        self._episodes["owed"] = 0
        rows = np.empty(self.tables, ROW)
        return self._views(rows, deal_all(self._episodes, self._record, rows))

    def step(self, actions: ArrayLike) -> tuple[Views, Array, Array]:
        """Plays one action at each table, and the opponents' replies.

        Returns
        -------
        views : Views
            The next questions. A table whose episode has ended is already dealt again.
        rewards : numpy.ndarray
            The caller's points less the opponent's, since the last step. In self-play there is a
            column for each player.
        done : numpy.ndarray
            Where an episode ended.

        Raises
        ------
        InputError
            If any action is illegal. No table has then changed.
        """
        checked, self._legal = self._checked(actions), None
        rows, rewards = np.empty(self.tables, ROW), np.empty((self.tables, self._players))
        done, self.winner = np.empty(self.tables, np.bool_), np.empty(self.tables, np.int64)
        failed = step_all(self._episodes, self._record, checked, rows, rewards, done, self.winner)
        return self._views(rows, failed), rewards if self.self_play else rewards[:, 0], done

    def _checked(self, actions: ArrayLike) -> Array:
        if self._legal is None:
            raise InputError("the tables are not dealt: call reset() before step()")
        wanted = f"give an action for each table, as {self.tables:,} integers"
        try:
            given = np.atleast_1d(actions)
        except (TypeError, ValueError):
            raise InputError(f"{wanted}, not {quoted(actions)}") from None
        if given.shape != (self.tables,) or given.dtype.kind not in "iu":
            raise InputError(f"{wanted}, not {given.dtype} of shape {given.shape}")
        checked = given.astype(np.int64)
        if (table := first_illegal(checked, self._legal)) >= 0:
            raise InputError(
                f"table {table}: action {action_text(int(given[table]))} is illegal, so no table "
                f"has moved. Choose from views.legal, here {legal_text(self._legal[table])}"
            )
        return checked

    def _views(self, rows: Array, failed: int) -> Views:
        if failed >= 0:
            self._explain(failed)
        self._legal = self._episodes["legal"]
        return Views(rows)

    def _explain(self, place: int) -> NoReturn:
        """Compiled code leaves no traceback, so the opponent is asked again in Python."""
        table = self._tables[place]
        player, question = int(table["mover"]), int(table["question"])
        strategy = self._cell.strategies[player]
        fault = Fault(f"at {strategy.parts[question].place} raised or gave an illegal answer")
        try:
            ask_python(strategy.in_python(), question, View(table, table.seats[player]), True)
        except Fault as found:
            fault = found
        raise StrategyError(
            f"strategy {strategy.label!r} (player {player}): {ROLES[question]} {fault}. It "
            f"happened at table {place}, in {self.episode} {table['number']} of seed {self.seed}"
        ) from fault.__cause__

    def _waiting_view(self, place: int, player: int) -> Views:
        """What a player sees while another is asked: not the card drawn, nor the one held back."""
        table, rows = Tables(self._tables[place])[0], np.empty(1, ROW)
        table["drawn"] = table["discard"] = 0
        show_player(table, player, NOBODY, rows[0])
        rows["question"], rows["actions"] = NOBODY, 0
        return Views(rows)

    def __reduce__(self) -> NoReturn:
        # A copy would hold the addresses of this one's tables.
        raise InputError("an Env cannot be copied or pickled: make another, with its own seed")

    def __repr__(self) -> str:
        others = "itself" if self.self_play else ", ".join(self._cell.labels[1:])
        return f"<Env of {self.tables:,} tables against {others} under {self.rules}>"


def _lineup(opponent: StrategyLike | Sequence[StrategyLike], rules: Rules) -> list[StrategyLike]:
    """For a cell, with a stand-in for the caller."""
    others = lineup_of(values.in_order("opponent", opponent))
    for each in others:
        if not each.compiled:
            how = f"plays by its {each.guest}" if each.guest else "has compiled=False"
            raise InputError(
                f"the opponent {each.label!r} {how}, and an Env needs a compiled one: name "
                "another, or play its seat yourself with opponent=None"
            )
    if len(others) == 1:
        return [*others]
    if not 0 < len(others) < MAX_PLAYERS or rules.players not in (None, len(others) + 1):
        raise InputError(f"give one opponent, or one for each other seat, not {len(others)}")
    return [others[0], *others]
