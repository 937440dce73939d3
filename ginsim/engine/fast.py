"""The fast loop: the steps of a turn in a straight line, for compiled strategies with no trace.

Decisions are called by address, so the loop compiles once for all strategies. A specialised loop is
the same source with three constant addresses, which LLVM then inlines.
"""

import numpy as np

from ginsim.core.compiler.bits import rarely
from ginsim.core.compiler.calls import call
from ginsim.core.compiler.jit import batch, internal, outlined
from ginsim.engine import steps
from ginsim.engine.observing import let_observe
from ginsim.engine.rows import finish_round, start_round
from ginsim.engine.state import (
    ALL_MELDED,
    ALL_PASSED,
    AT_WALL,
    DISCARD,
    DISCARDING,
    DRAWING,
    DRAWN,
    KNOCK,
    KNOCKING,
    OFFERED,
    OVER,
    TAKE,
    Array,
    Record,
)
from ginsim.engine.table import mover_of
from ginsim.engine.view_type import view_of


@internal
def _ask(table: Record, seat: Record, cell: Record, phase: int, question: int, inlined: int) -> int:
    table.phase, whose = phase, (np.uint64(seat.player), question)
    return call(inlined or cell.entries[whose], view_of(table, seat), cell.parameters[whose])


@internal
def play_on(table: Record, cell: Record, take: int, discard: int, knock: int) -> None:
    """From any question to the end of the round, or to a strategy's failure.

    The last three are 0, or the constant addresses of entries that answer for every player.
    """
    if not rarely(table.must_knock != 0):
        _play_turns(table, cell, take, discard, knock)
    if rarely(table.phase != OVER):
        _play_at_wall(table, cell)


@outlined
def _play_at_wall(table: Record, cell: Record) -> None:
    """Question by question, since the last take would slow every turn if it were in their loop."""
    if table.phase == AT_WALL:
        table.phase = steps.meet_wall(table)
    while steps.is_asking(table):
        answer = _ask(table, mover_of(table), cell, table.phase, steps.question(table), 0)
        steps.apply(table, answer)


@internal
def _play_turns(table: Record, cell: Record, take: int, discard: int, knock: int) -> None:
    phase = table.phase
    while phase < ALL_PASSED:
        seat = mover_of(table)
        if phase <= DRAWING:
            takes = _ask(table, seat, cell, phase, TAKE, take)
            if rarely(phase == OFFERED and not takes):
                phase = steps.pass_offer(table, seat)
                if phase == OFFERED:
                    continue
                seat = mover_of(table)
            phase = steps.draw(table, seat, takes)
            if phase == DRAWN:
                phase = steps.weigh_discards(table, seat)
        if rarely(phase == ALL_MELDED):
            phase = steps.declare_big_gin(table, seat, _ask(table, seat, cell, phase, KNOCK, 0))
        if phase == DISCARDING:
            phase = steps.discard(table, seat, _ask(table, seat, cell, phase, DISCARD, discard))
        if phase == KNOCKING:
            phase = steps.knock(table, seat, _ask(table, seat, cell, phase, KNOCK, knock))
    table.phase = phase


@internal
def play_rounds(
    table: Record,
    cell: Record,
    progress: Record,
    rounds: Array,
    games: Array,
    counts: Array,
    take: int,
    discard: int,
    knock: int,
) -> None:
    """Plays until the trials or the rows run out, or a strategy fails."""
    while start_round(table, cell, progress, rounds):
        play_on(table, cell, take, discard, knock)
        if rarely(cell.observed != 0) and table.phase == OVER:
            let_observe(table, cell)
        if table.phase != OVER:
            return
        finish_round(table, cell, progress, rounds, games, counts)


@batch
def play_any(
    table: Record, cell: Record, progress: Record, rounds: Array, games: Array, counts: Array
) -> None:
    """The loop for all strategies and rules."""
    play_rounds(table, cell, progress, rounds, games, counts, 0, 0, 0)
