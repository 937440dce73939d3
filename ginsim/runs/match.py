"""Where Python meets the engine: a job made ready, and its trials played into arrays."""

import dataclasses
import functools
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn, cast

import numba
import numpy as np

from ginsim.authoring import parameters
from ginsim.authoring.callbacks import Callback
from ginsim.authoring.entries import entry_for, specialised_loop
from ginsim.core.rng import branch
from ginsim.engine import state
from ginsim.engine.loop import play_any
from ginsim.engine.state import DECISIONS, Array, Record
from ginsim.engine.tables import blank_table, new_table
from ginsim.engine.view import View
from ginsim.engine.view_type import counter_key
from ginsim.errors import StrategyError
from ginsim.runs.job import Job, Setup

_ROWS_AT_ONCE = 1 << 16
_TURNS_AT_ONCE = 1 << 16
_TABLE = blank_table().base.dtype
# The logs of the round in play come last in the table, and are written before they are read.
_HEAD = state.TABLE.fields["discards"][1]  # type: ignore[index]


class Abandoned(Exception):
    """The run was stopped before this chunk ended."""


@dataclass
class Batch:
    """The rows of consecutive trials. `turns` and `showdowns` are empty unless traced."""

    rounds: Array
    games: Array
    counts: Array  # by row, player and counter
    turns: Array
    showdowns: Array

    @staticmethod
    def empty(setup: Setup) -> "Batch":
        counts = np.empty((0, len(setup.players), state.MAX_COUNTERS), np.int32)
        kinds = (state.ROUND_ROW, state.GAME_ROW, state.TURN_ROW, state.SHOWDOWN_ROW)
        rounds, games, turns, showdowns = (np.empty(0, kind) for kind in kinds)
        return Batch(rounds, games, counts, turns, showdowns)

    @staticmethod
    def join(parts: list["Batch"]) -> "Batch":
        if len(parts) == 1:
            return parts[0]
        rows = 0
        for part in parts:
            part.turns["row"] += rows
            rows += len(part.rounds)
        names = (field.name for field in dataclasses.fields(Batch))
        return Batch(*(_concatenate([getattr(part, name) for part in parts]) for name in names))


def _concatenate(arrays: list[Array]) -> Array:
    if arrays[0].dtype.names is None:
        return np.concatenate(arrays)
    # As bytes, since numpy copies records one field at a time.
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)


@functools.cache
def _loop_signature() -> tuple[Any, ...]:
    rows = np.empty(0, state.ROUND_ROW), np.empty(0, state.GAME_ROW), np.empty((0, 0, 0), np.int32)
    return tuple(map(numba.typeof, (blank_table(), *rows)))


class Match:
    """A job with its strategies compiled. Any number of threads may play its trials at once."""

    def __init__(self, job: Job, *, trace: bool = False, specialise: bool = False) -> None:
        self.job = job
        self._trace = trace
        self._find_lines = False
        self._rows_a_trial = float(job.setup.seatings * job.setup.tables)
        self._rows_a_trial *= 12 if job.setup.plays_games else 1
        lineup = [
            [entry_for(strategy, question) for question in range(len(DECISIONS))]
            for strategy in job.strategies
        ]
        compiled = all(strategy.compiled for strategy in job.strategies)
        inline = specialise and compiled and not trace
        self._loop = specialised_loop(lineup) if inline else cast(Any, play_any)
        self._packed: list[Array] = []  # the table holds only their addresses
        table = self._set_table()
        for seat, entries in zip(table.seats, lineup, strict=False):
            seat["entries"] = [entry.address for entry in entries]
        self._counters = int(table.output.counters)
        self._head = table.base.view(np.uint8)[:_HEAD].copy()
        self._loop.compile(_loop_signature())

    def _set_table(self) -> Record:
        setup = self.job.setup
        table = new_table(setup.rules)
        table.key = branch(0, setup.seed)
        table.mirrored, table.plays_games = setup.mirrored, setup.plays_games
        table.upcards = setup.upcards
        table.scores[: len(setup.scores)] = setup.scores
        if setup.start:
            setup.start.write(table.start, setup.rules)
        table.output.counters = max(len(player.counters) for player in setup.players)
        for number, strategy in enumerate(self.job.strategies):
            seat = table.seats[number]
            for slot, name in enumerate(setup.players[number].counters):
                seat["counter_keys"][slot] = counter_key(name)
            for question, decision in enumerate(strategy.decisions):
                self._packed.append(parameters.pack(strategy.values_for(decision)))
                seat["parameters"][question] = self._packed[-1].ctypes.data
        return table

    def play(self, begin: int, end: int, stop: threading.Event | None = None) -> Batch:
        """Plays the trials from `begin` up to `end`."""
        rows = (end - begin) * self._rows_a_trial
        if self.job.setup.plays_games:
            rows = 1.1 * rows + 64
        parts = []
        for part in self.deals(begin, end, min(round(rows), 4 * _ROWS_AT_ONCE)):
            if stop and stop.is_set():
                raise Abandoned
            parts.append(part)
        batch = Batch.join(parts)
        self._rows_a_trial = len(batch.rounds) / (end - begin)
        return batch

    def deals(self, begin: int, end: int, rows: int) -> Iterator[Batch]:
        """Plays the trials in slices of at most `rows` rounds, which may end within a game."""
        memory = np.empty(1, _TABLE)
        memory.view(np.uint8)[:_HEAD] = self._head
        table = memory[0]
        # Fields by name, since a record's attributes are slow enough to show in a sweep.
        table["number"], table["end"] = (trial * self.job.setup.seatings for trial in (begin, end))
        callbacks = self._attach_python(table)
        output = memory["output"][0]
        while table["number"] < table["end"]:
            room = self._room(rows)
            if self._trace:
                output["turn_address"] = room.turns.ctypes.data
                output["turn_capacity"] = len(room.turns)
                output["showdown_address"] = room.showdowns.ctypes.data
            self._loop(table, room.rounds, room.games, room.counts)
            if table["outcome"] == state.FAILED:
                self._explain(table, callbacks.get((table.mover, table.question)))
            rounds = output["rounds"]
            yield Batch(
                room.rounds[:rounds],
                room.games[: output["games"]],
                room.counts[:rounds],
                room.turns[: output["turns"]],
                room.showdowns[:rounds],
            )

    def _room(self, rows: int) -> Batch:
        setup = self.job.setup
        turns = min(20 * rows, _TURNS_AT_ONCE) + setup.tables * setup.rules.max_turns
        return Batch(
            np.empty(rows, state.ROUND_ROW),
            np.empty(rows if setup.plays_games else 0, state.GAME_ROW),
            np.empty((rows, len(setup.players), self._counters), np.int32),
            np.empty(turns if self._trace else 0, state.TURN_ROW),
            np.empty(rows if self._trace else 0, state.SHOWDOWN_ROW),
        )

    def _attach_python(self, table: Record) -> dict[tuple[int, int], Callback]:
        callbacks = {}
        for player, strategy in enumerate(self.job.strategies):
            for question, decision in enumerate(strategy.decisions):
                if not decision.compiled:
                    seat = table.seats[player]
                    callback = Callback(strategy, question, View(table, seat), self._find_lines)
                    seat["parameters"][question] = callback.address
                    callbacks[player, question] = callback
        return callbacks

    def _explain(self, table: Record, callback: Callback | None) -> NoReturn:
        """Raises the error for a strategy's fault, with the user's own line."""
        setup, player, question = self.job.setup, int(table.mover), int(table.question)
        strategy = self.job.strategies[player]
        error = callback.error if callback else None
        if error and not isinstance(error, Exception | SystemExit):
            raise error
        if not error and not self._find_lines:
            # Compiled code leaves no traceback, but Python plays the trial the same way.
            lineup = list(self.job.strategies)
            lineup[player] = strategy.in_python()
            again = Match(Job(setup, tuple(lineup)))
            again._find_lines = True
            trial = int(table.number) // setup.seatings
            again.play(trial, trial + 1)
        fault = f"at {strategy.decisions[question].place} raised or gave an illegal answer"
        unit = "game" if setup.plays_games else "round"
        within = f", its round {table.deal}" if setup.plays_games else ""
        raise StrategyError(
            f"strategy {strategy.label!r} (player {player}): {DECISIONS[question]} "
            f"{callback.fault if callback else fault}. It happened in {unit} {table.number}"
            f"{within} of seed {setup.seed}: --seed {setup.seed} --{unit}s {table.number + 1} "
            "shows it again"
        ) from error
