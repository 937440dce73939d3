"""What a measure can see: a finished round, with nothing hidden.

Like a view, it is a read-only window on the table, written once for Python and compiled code.
"""

from typing import Any

import numpy as np

from ginsim.core.compiler import windows
from ginsim.core.compiler.jit import kernel
from ginsim.core.compiler.windows import publish, read_only
from ginsim.engine.state import (
    MAX_COUNTERS,
    MAX_PLAYERS,
    MISSING,
    OUTCOMES,
    SEAT,
    TABLE,
    Array,
    Record,
)
from ginsim.engine.table import seat_at
from ginsim.engine.view_type import counter_key


class EndType(windows.Window):
    pass


def _table_of(end: Any) -> Record:
    return end._table


def _last_mover_of(end: Any) -> Record:
    return end._last_mover


END = EndType("end", _table=TABLE, _last_mover=SEAT)
end_of = windows.register(END, [_table_of, _last_mover_of])


class End:
    """A finished round, as a measure is given it. Cards and sets of cards are bit masks.

    Examples
    --------
    >>> def laid_off(end):
    ...     return gs.count(end.layoffs(0) | end.layoffs(1))
    >>> run = gs.simulate(rounds=1000, seed=1, measures={"laid_off": laid_off})
    >>> run.estimate("laid_off").n
    1000
    """

    __slots__ = ("_last_mover", "_table")

    def __init__(self, table: Record) -> None:
        self._table = table
        self._last_mover = table.seats[table.mover]

    @property
    def game(self) -> int:
        """The game's number. A loose round counts as a game."""
        return _table_of(self).number

    @property
    def round(self) -> int:
        """The round's number within its game, from 0; or a loose round's own number."""
        table = _table_of(self)
        return table.deal if table.plays_games else table.number

    @property
    def table(self) -> int:
        """With partners, which of the two tables this is. Otherwise 0."""
        return _table_of(self).which

    @property
    def players(self) -> int:
        """How many players there are, with any who sat out."""
        return _table_of(self).rules.players

    @property
    def dealer(self) -> int:
        """Who dealt."""
        return _table_of(self).dealt_by

    @property
    def first(self) -> int:
        """Who was first to be asked."""
        return _table_of(self).first

    @property
    def upcard(self) -> int:
        """The card first turned up."""
        return _table_of(self).upcard

    @property
    def knock_limit(self) -> int:
        """The most deadwood with which one could knock."""
        return _table_of(self).knock_limit

    @property
    def multiplier(self) -> int:
        """2 when a spade doubled the round, otherwise 1."""
        return _table_of(self).multiplier

    @property
    def outcome(self) -> str:
        """One of "knock", "gin", "big_gin", "undercut", "dead" and "stalled"."""
        return OUTCOMES[_table_of(self).outcome]

    @property
    def knocker(self) -> int:
        """Who knocked or went gin, or -1 for nobody."""
        return _table_of(self).knocker

    @property
    def winner(self) -> int:
        """Who scored, or -1 for nobody."""
        return _table_of(self).winner

    @property
    def points(self) -> int:
        """What the winner scored."""
        return _table_of(self).points

    @property
    def turns(self) -> int:
        """How many turns were played, by all the players together."""
        return _table_of(self).turns

    @property
    def stock(self) -> int:
        """The cards left in the stock."""
        return _table_of(self).stock

    @property
    def pile(self) -> int:
        """The cards in the discard pile, with the knocker's last."""
        return _table_of(self).pile

    @property
    def discards(self) -> Array:
        """Everyone's discards in order, a card a turn. Big gin ends with 0."""
        table = _table_of(self)
        return read_only(table.log[: table.turns])

    @property
    def draws(self) -> Array:
        """The card drawn or taken before each of `discards`."""
        table = _table_of(self)
        return read_only(table.log[table.draws_at : table.draws_at + table.turns])

    def player_on(self, turn: int) -> int:
        """Who played that turn."""
        table, seat = _table_of(self), _last_mover_of(self)
        if not 0 <= turn < table.turns:
            raise IndexError("no such turn: they run from 0 to end.turns - 1")
        for _ in range((turn + 1 - table.turns) % table.seated):
            seat = seat_at(table, seat.next)
        return seat.player

    def taken_on(self, turn: int) -> int:
        """The card taken from the pile on that turn; 0 for a draw from the stock."""
        table = _table_of(self)
        if not 0 <= turn < table.turns:
            raise IndexError("no such turn: they run from 0 to end.turns - 1")
        offered = table.log[turn - 1] if turn else table.upcard
        return offered if table.log[table.draws_at + turn] == offered else 0

    def start_hand(self, player: int) -> int:
        """The hand that a player was dealt. One who sat out has no cards."""
        seat = _seat(_table_of(self), player)
        return seat.start_hand * seat.playing

    def hand(self, player: int) -> int:
        """A player's hand at the end, with any cards that were laid off."""
        seat = _seat(_table_of(self), player)
        return seat.hand * seat.playing

    def layoffs(self, player: int) -> int:
        """The cards that a player laid off."""
        seat = _seat(_table_of(self), player)
        return seat.layoffs * seat.playing

    def known(self, player: int) -> int:
        """The cards that a player was seen to take, and still holds."""
        seat = _seat(_table_of(self), player)
        return seat.known * seat.playing

    def start_deadwood(self, player: int) -> int:
        """The deadwood that a player was dealt; -1 for one who sat out."""
        seat = _seat(_table_of(self), player)
        return seat.start_deadwood if seat.playing else -1

    def deadwood(self, player: int) -> int:
        """A player's deadwood at the end, after lay-offs; -1 for one who sat out."""
        seat = _seat(_table_of(self), player)
        return seat.deadwood if seat.playing else -1

    def score(self, player: int) -> int:
        """A player's score in the game, before this round."""
        return _seat(_table_of(self), player).score

    def count(self, name: str, player: int) -> int:
        """What a player's `view.count` came to in this round."""
        notebook = _notebook(_table_of(self), player)
        for slot in range(MAX_COUNTERS):
            if notebook.counter_keys[slot] == counter_key(name):
                return notebook.counts[slot]
        return 0

    def note(self, name: str, player: int) -> int:
        """What a player last gave to `view.note` in this round, or 0 if nothing."""
        value = _note(_table_of(self), counter_key(name), player)
        return 0 if value == MISSING else value

    def noted(self, name: str, player: int) -> bool:
        """Whether a player made that note in this round."""
        return _note(_table_of(self), counter_key(name), player) != MISSING


def _add_columns(player: int) -> None:
    """So that these are also spelt as in `run.rounds`."""
    setattr(End, f"deadwood_{player}", property(lambda end: end.deadwood(player)))
    setattr(End, f"start_deadwood_{player}", property(lambda end: end.start_deadwood(player)))


for _player in range(MAX_PLAYERS):
    _add_columns(_player)

MEMBERS = publish(End, END, literal=("count", "note", "noted"))


@kernel
def _seat(table: Record, player: int) -> Record:
    if not 0 <= player < table.rules.players:
        raise IndexError("no such player: they run from 0 to end.players - 1, and -1 is nobody")
    return seat_at(table, player)


@kernel
def _notebook(table: Record, player: int) -> Record:
    return table.notebooks[np.uint64(_seat(table, player).player)]


@kernel
def _note(table: Record, key: int, player: int) -> int:
    notebook = _notebook(table, player)
    for slot in range(MAX_COUNTERS):
        if notebook.note_keys[slot] == key:
            return notebook.notes[slot]
    return MISSING
