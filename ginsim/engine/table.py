"""Making and copying tables.

A table holds no address, so it can be paused, copied and played on anywhere. Only as much of its
`log` exists as its rules can fill: copy one with `copy_table`, never by assignment.
"""

import numpy as np

from ginsim.core.compiler.calls import copy_start, record_at
from ginsim.core.compiler.jit import either_way, internal, kernel, outlined
from ginsim.core.masks import DECK
from ginsim.core.records import with_attributes
from ginsim.engine import state
from ginsim.engine.state import MAX_PLAYERS, TABLE, Array, Record
from ginsim.inputs.rules import Rules

OFFSETS = {name: field[1] for name, field in (TABLE.fields or {}).items()}
_NOTEBOOKS_AT, _LOG_AT = OFFSETS["notebooks"], OFFSETS["log"]
_RECORD = with_attributes(TABLE)
_LINE = 64  # bytes of the CPU's cache


@either_way
def seat_at(table: Record, player: int) -> Record:
    # An unsigned index spares numba's check for negative ones.
    return table.seats[np.uint64(player)]


@internal
def mover_of(table: Record) -> Record:
    return seat_at(table, table.mover)


@internal
def table_at(address: int) -> Record:
    return record_at(address, 0, TABLE)


@kernel
def size_of(table: Record) -> int:
    """In bytes."""
    return _LOG_AT + 16 * table.draws_at


@internal
def log_turn(table: Record, turn: int, drawn: int, discard: int) -> None:
    table.log[np.uint64(turn)], table.log[np.uint64(table.draws_at + turn)] = discard, drawn


@internal
def copy_play(source: Record, target: Record) -> None:
    """All but the log, notebooks and sheet: enough to go back to an earlier turn of the round."""
    copy_start(source, target, _NOTEBOOKS_AT)


@outlined
def copy_table(source: Record, target: Record) -> None:
    """The target must have room for the source's rules."""
    copy_start(source, target, _LOG_AT)
    for turn in range(source.turns):
        log_turn(target, turn, source.log[source.draws_at + turn], source.log[turn])


class Tables:
    """Copies of a table, from Python. They last as long as this, or any record of it, does.

    `tables[i]` is a table, and `tables.all["top"]` a field of every one.
    """

    def __init__(self, table: Record, count: int = 1) -> None:
        size = _LOG_AT + 16 * int(table["draws_at"])
        # An odd number of lines, so that the same field of each falls in another set of the cache.
        stride = (-(-size // _LINE) | 1) * _LINE
        # numpy wants room for the last one's whole type. Pages that are never used cost nothing.
        memory = np.empty(count * stride + TABLE.itemsize + _LINE, np.uint8)
        address = memory.ctypes.data
        first = -address % _LINE
        copies = memory[first : first + count * stride].reshape(count, stride)
        copies[:, :size] = np.frombuffer(table, np.uint8, size)
        self.all: Array = np.ndarray(count, _RECORD, memory, first, (stride,))
        self.addresses: Array = np.arange(address + first, address + first + count * stride, stride)

    def __getitem__(self, index: int) -> Record:
        return self.all[index]


def new_table(rules: Rules) -> Record:
    """An undealt table under these rules."""
    memory = np.empty(TABLE.itemsize, np.uint8)
    memory[:_LOG_AT] = 0
    table = memory.view(_RECORD)[0]
    table["rules"] = _coded(rules)
    table["draws_at"], table["phase"] = rules.max_turns + 1, state.UNDEALT
    table["seats"]["player"] = range(MAX_PLAYERS)
    return table


def _coded(rules: Rules) -> tuple[int, ...]:
    reshuffle, extra_card = rules.stock_end == "reshuffle", rules.deal == "extra-card"
    limits: dict[int | str, int] = {"upcard": state.FROM_UPCARD, "cut": state.FROM_CUT}
    hollywood = rules.scoring == "hollywood"
    more_boxes = any((rules.gin_boxes, rules.undercut_boxes, rules.spade_doubles_boxes))
    coded = rules.to_dict() | {
        # These two spare the usual game a test of each rule.
        "unusual_deal": extra_card or rules.knock_limit == "cut" or rules.last_take,
        "unusual_score": hollywood or more_boxes or rules.seating == "captain",
        "table": state.TABLES.index(rules.seating),
        "hand_size": rules.cards_in_hand,
        "knock_limit": limits.get(rules.knock_limit, rules.knock_limit),
        "extra_card": extra_card,
        "first_offer": rules.first_offer and not extra_card,
        "last_take": rules.last_take and not reshuffle,
        "hollywood": hollywood,
        "shutout_doubles": state.SHUTOUT_DOUBLES.index(rules.shutout_doubles),
        "must_keep": 0 if rules.rediscard else DECK,  # of the cards taken from the pile
        "reshuffle": reshuffle,
        "wall": 0 if reshuffle else rules.wall,
        "big_gin_bonus": state.OFF if rules.big_gin_bonus == "off" else rules.big_gin_bonus,
        "layoffs": state.LAYOFFS.index(rules.layoffs),
        "melds_first": rules.defence == "melds-first",
        "next_dealer": state.NEXT_DEALERS.index(rules.next_dealer),
    }
    return tuple(int(coded[field]) for field in state.RULES.names or ())
