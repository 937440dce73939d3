"""Playing question by question: for traces, and for decisions made in Python."""

from ginsim.core.compiler.calls import call, record_at
from ginsim.core.compiler.jit import batch, internal
from ginsim.engine.observing import let_observe
from ginsim.engine.rows import (
    finish_round,
    start_round,
    trace_discard,
    trace_draw,
    trace_showdown,
)
from ginsim.engine.state import (
    ALL_MELDED,
    CELL,
    DISCARDING,
    OVER,
    PARTNERS,
    PROGRESS,
    UNDEALT,
    Array,
    Record,
)
from ginsim.engine.steps import apply, is_asking, question
from ginsim.engine.table import mover_of, table_at
from ginsim.engine.view_type import view_of


@internal
def _has_room(table: Record, progress: Record, turns: Array) -> bool:
    """For the trace of a whole deal."""
    most = table.rules.max_turns * (2 if table.rules.table == PARTNERS else 1)
    return len(turns) == 0 or table.which != 0 or progress.turns + most <= len(turns)


@batch
def play_traced(
    records: tuple[int, int, int],
    rounds: Array,
    games: Array,
    counts: Array,
    turns: Array,
    showdowns: Array,
    answer: int,
) -> None:
    """Plays until the trials or the rows run out, a strategy fails, or Python must decide.

    In that last case the table is left asking, and the next call brings the `answer`; or it is
    left OVER, for Python to observe. Turns and showdowns are traced if there is room for any.
    `records` are the addresses of the table, the cell and the progress: handing over a record
    itself takes longer than most decisions.
    """
    table, cell = table_at(records[0]), record_at(records[1], 0, CELL)
    progress = record_at(records[2], 0, PROGRESS)
    answered, observed = is_asking(table), table.phase == OVER
    while True:
        if table.phase == UNDEALT and not (
            _has_room(table, progress, turns) and start_round(table, cell, progress, rounds)
        ):
            return
        while is_asking(table):
            view, asked, turn = view_of(table, mover_of(table)), question(table), table.turns
            if not answered:
                entry = cell.entries[table.mover, asked]
                if not entry:
                    return
                answer = call(entry, view, cell.parameters[table.mover, asked])
            if len(turns) and (table.phase == DISCARDING or table.phase == ALL_MELDED):
                trace_draw(view, turns[progress.turns])
            apply(table, answer)
            answered = False
            if len(turns) and table.turns > turn:
                trace_discard(table, turns[progress.turns])
                progress.turns += 1
        if table.phase == OVER and cell.observed and not observed:
            let_observe(table, cell)
            if cell.python_observes:
                return
        if table.phase != OVER:
            return
        observed = False
        if len(turns):
            trace_showdown(table, showdowns[table.row])
        finish_round(table, cell, progress, rounds, games, counts)
