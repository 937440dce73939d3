"""Playing many tables abreast, a phase at a time: the fast loop.

One table alone is slow, because each step waits for the one before and the CPU keeps guessing
wrongly what comes next. Here tables queue by mover and phase, and each queue gets one step. The
steps of neighbours then overlap, and their hands are weighed by vector instructions.
"""

import numpy as np

from ginsim.core.compiler.calls import call
from ginsim.core.compiler.jit import batch, internal, outlined
from ginsim.core.many_hands import HANDS, MOST_HANDS, weigh_discards
from ginsim.engine import steps
from ginsim.engine.deal import to_the_left
from ginsim.engine.rows import finish_round, start_round
from ginsim.engine.state import (
    ALL_MELDED,
    ALL_PASSED,
    DISCARD,
    DISCARDING,
    DRAWING,
    DRAWN,
    FAILED,
    KNOCK,
    KNOCKING,
    MAX_PLAYERS,
    OFFERED,
    OVER,
    TAKE,
    Array,
    Record,
)
from ginsim.engine.table import seat_at, table_at
from ginsim.engine.view_type import view_of

ABREAST = MOST_HANDS  # tables

# A queue holds addresses of tables, after its length.
QUEUES = np.dtype(
    [("waiting", np.int64, (MAX_PLAYERS, 16, 1 + ABREAST)), ("hands", HANDS)], align=True
)


@internal
def _join(queues: Record, address: int, phase: int) -> None:
    table = table_at(address)
    table.phase = phase
    queue = queues.waiting[np.uint64(table.mover), np.uint64(phase)]
    queue[0] += 1
    queue[np.uint64(queue[0])] = address


@internal
def _leave(queue: Array) -> range:
    """Empties a queue, and returns the places that were taken. Nothing must join meanwhile."""
    length, queue[0] = queue[0], 0
    return range(np.uint64(1), np.uint64(length + 1))


@internal
def _ask(cell: Record, table: Record, player: int, question: int, inlined: int) -> int:
    whose = np.uint64(player), question
    view = view_of(table, seat_at(table, player))
    return call(inlined or cell.entries[whose], view, cell.parameters[whose])


@internal
def _weigh_later(queues: Record, place: int, address: int, player: int) -> int:
    table, hands, at = table_at(address), queues.hands, np.uint64(place)
    hands.owner[at], hands.hand[at] = address, seat_at(table, player).hand
    hands.allowed[at] = table.allowed
    return place + 1


@internal
def _draw(queues: Record, cell: Record, player: int, take: int) -> int:
    """Returns how many tables have a hand to weigh."""
    waiting, drawn = queues.waiting[np.uint64(player)], 0
    for place in _leave(waiting[DRAWING]):
        address = waiting[DRAWING, place]
        table = table_at(address)
        takes = _ask(cell, table, player, TAKE, take)
        if steps.draw(table, seat_at(table, player), takes) == FAILED:
            return -1
        drawn = _weigh_later(queues, drawn, address, player)
    for place in _leave(waiting[OFFERED]):
        address = waiting[OFFERED, place]
        table = table_at(address)
        takes = _ask(cell, table, player, TAKE, take)
        _join(queues, address, steps.take_or_pass(table, seat_at(table, player), takes))
    for place in _leave(waiting[ALL_PASSED]):
        address = waiting[ALL_PASSED, place]
        steps.draw(table_at(address), seat_at(table_at(address), player), 0)
        drawn = _weigh_later(queues, drawn, address, player)
    for place in _leave(waiting[DRAWN]):
        drawn = _weigh_later(queues, drawn, waiting[DRAWN, place], player)
    return drawn


@internal
def _discard(
    queues: Record, cell: Record, player: int, drawn: int, discard: int, knock: int
) -> None:
    hands, waiting = queues.hands, queues.waiting[np.uint64(player)]
    weigh_discards(hands, drawn)
    # Most go on to the next player's draw, so that queue's length stays in a register.
    left = to_the_left(table_at(hands.owner[0]), player, 1) if drawn else 0
    usual = queues.waiting[np.uint64(left), DRAWING]
    length = np.uint64(usual[0])
    for place in range(np.uint64(drawn)):
        address = hands.owner[place]
        table = table_at(address)
        seat = seat_at(table, player)
        phase = steps.offer_discards(table, seat, hands.least[place], hands.best[place])
        if phase == ALL_MELDED:  # too rare to be worth a queue, or inlining
            table.phase = phase
            phase = steps.declare_big_gin(table, seat, _ask(cell, table, player, KNOCK, 0))
        if phase == DISCARDING:
            table.phase = phase
            phase = steps.discard(table, seat, _ask(cell, table, player, DISCARD, discard))
        if phase == DRAWING and table.mover == left:
            table.phase = phase
            length += np.uint64(1)
            usual[length] = address
        else:
            _join(queues, address, phase)
    usual[0] = length
    for place in _leave(waiting[KNOCKING]):
        address = waiting[KNOCKING, place]
        table = table_at(address)
        knocks = _ask(cell, table, player, KNOCK, knock)
        _join(queues, address, steps.knock(table, seat_at(table, player), knocks))


@outlined
def _deal_again(
    queues: Record,
    player: int,
    cell: Record,
    progress: Record,
    rounds: Array,
    games: Array,
    counts: Array,
) -> int:
    """Books the rounds that are over, and deals the next. Returns how many tables are left idle."""
    idle, over = 0, queues.waiting[np.uint64(player), OVER]
    for place in _leave(over):
        finish_round(table_at(over[place]), cell, progress, rounds, games, counts)
        idle += not _deal(queues, over[place], cell, progress, rounds)
    return idle


@outlined
def _deal(queues: Record, address: int, cell: Record, progress: Record, rounds: Array) -> bool:
    table = table_at(address)
    dealt = start_round(table, cell, progress, rounds)
    if dealt:
        _join(queues, address, table.phase)
    return dealt


@internal
def play_abreast(
    addresses: Array,
    queues: Record,
    cell: Record,
    progress: Record,
    rounds: Array,
    games: Array,
    counts: Array,
    take: int,
    discard: int,
    knock: int,
) -> bool:
    """Plays until the trials or the rows run out, and returns False if a strategy fails first.

    Rows are in the order in which their rounds were dealt. The last three arguments are 0, or the
    constant addresses of entries that answer for every player, which LLVM then inlines.
    """
    idle = 0
    for address in addresses:
        idle += not _deal(queues, address, cell, progress, rounds)
    while idle < len(addresses):
        for player in range(table_at(addresses[0]).rules.players):
            drawn = _draw(queues, cell, player, take)
            if drawn < 0:
                return False
            _discard(queues, cell, player, drawn, discard, knock)
            if queues.waiting[player, FAILED, 0]:
                return False
            idle += _deal_again(queues, player, cell, progress, rounds, games, counts)
    return True


@batch
def play_any(
    addresses: Array,
    queues: Record,
    cell: Record,
    progress: Record,
    rounds: Array,
    games: Array,
    counts: Array,
) -> bool:
    """The loop for all strategies and rules, compiled once."""
    return play_abreast(addresses, queues, cell, progress, rounds, games, counts, 0, 0, 0)
