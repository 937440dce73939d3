"""Playing rounds with a shadow: a second strategy that is asked all that player 0 is asked.

Where it answers otherwise, a copy of the table is played out with its answer, and with it playing
on. The player's own answer needs no play-out: with the shadow playing on, it leads to the next
disagreement's copy, or else to the round's real end. So a round's gains add up to the player's
margin less the shadow's.
"""

import numpy as np

from ginsim.core.compiler.calls import RAISED, call
from ginsim.core.compiler.jit import batch, internal, outlined
from ginsim.core.rng import advance, branch
from ginsim.engine import steps
from ginsim.engine.fast import play_on
from ginsim.engine.game import deal_first_round
from ginsim.engine.state import DECISIONS, MEMORY_SLOTS, OVER, Array, Record
from ginsim.engine.table import copy_table, mover_of
from ginsim.engine.view_type import view_of

MAX_SITUATIONS = 3
MAX_GROUPS = 1000
EXAMPLES = 3

# Why play ended. A fault of the nth situation's function is SITUATION_FAILED + n.
FINISHED, PAUSED, TOO_MANY_GROUPS, PLAY_FAILED, COPY_FAILED, SITUATION_FAILED = range(6)

SHADOW = np.dtype(
    [
        ("remembers", np.int64),
        ("remembers_game", np.int64),
        ("alike", np.int64, len(DECISIONS)),  # it has the player's own code and parameters
        ("situations", np.int64),  # how many functions of the view sort the disagreements
        ("entries", np.int64, MAX_SITUATIONS),
        ("parameters", np.int64, MAX_SITUATIONS),
        ("key", np.int64, MAX_SITUATIONS),  # their latest values
        ("groups", np.int64),
        ("pause_at", np.int64),  # the disagreement, from 1, at which to leave the table; or 0
        ("answers", np.int64, 2),  # there: the player's, and its own
        ("memory", np.int64, MEMORY_SLOTS),
        ("game_memory", np.int64, MEMORY_SLOTS),
    ]
)

# Sums over trials of their gains and counts of disagreements, in the order of a tally.
SUMS = ("trials", "total", "count", "squares", "products", "count_squares")
GROUP = np.dtype(
    [(name, np.int64) for name in ("used", "question", "trial", "its_total", "its_count", *SUMS)]
    + [
        ("key", np.int64, MAX_SITUATIONS),
        # The first losses and the first gains: each one's round, its place there, and its gain.
        ("kept", np.int64, 2),
        ("examples", np.int64, (2, EXAMPLES, 3)),
    ]
)
# The groups are one for each question, the whole, and then a hash table of the situations.
WHOLE = len(DECISIONS)
HASHED = WHOLE + 1
_SLOTS = 2048
ROOM = HASHED + _SLOTS


@outlined
def _apply(table: Record, answer: int) -> None:
    steps.apply(table, answer)


@internal
def _ask(table: Record, cell: Record, asked: int) -> int:
    whose = np.uint64(table.mover), np.uint64(asked)
    return call(cell.entries[whose], view_of(table, mover_of(table)), cell.parameters[whose])


@internal
def _margin(table: Record) -> int:
    return table.points if table.winner == 0 else -table.points


@internal
def _swap(one: Array, other: Array) -> None:
    for slot in range(MEMORY_SLOTS):
        one[slot], other[slot] = other[slot], one[slot]


@outlined
def _swap_memory(table: Record, shadow: Record) -> None:
    seat, notebook = table.seats[0], table.notebooks[0]
    if seat.remembers or shadow.remembers:
        seat.remembers, shadow.remembers = shadow.remembers, seat.remembers
        _swap(notebook.memory, shadow.memory)
    if seat.remembers_game or shadow.remembers_game:
        seat.remembers_game, shadow.remembers_game = shadow.remembers_game, seat.remembers_game
        _swap(notebook.game_memory, shadow.game_memory)


@internal
def _ask_shadow(table: Record, theirs: Record, shadow: Record, asked: int, stream: int) -> int:
    """With its own memory, and with the random numbers that the player had, from `stream` on.

    So the two never differ by luck alone. Both then go on from numbers that neither has seen.
    """
    seat = table.seats[0]
    own, seat.stream = seat.stream, stream
    _swap_memory(table, shadow)
    answer = _ask(table, theirs, asked)
    _swap_memory(table, shadow)
    while stream != own and stream != seat.stream:
        stream = advance(stream)
    if stream == seat.stream:
        seat.stream = own
    return answer


@internal
def _find_group(groups: Array, shadow: Record, asked: int) -> int:
    slot = asked
    for place in range(shadow.situations):
        slot = branch(slot, shadow.key[place])
    while True:
        slot &= _SLOTS - 1
        group = groups[HASHED + slot]
        if not group.used:
            group.used, group.question = 1, asked
            for place in range(shadow.situations):
                group.key[place] = shadow.key[place]
            shadow.groups += 1
        same = group.question == asked
        for place in range(shadow.situations):
            same &= group.key[place] == shadow.key[place]
        if same:
            return HASHED + slot
        slot += 1


@outlined
def _play_out(table: Record, copy: Record, theirs: Record, shadow: Record, answer: int) -> int:
    """Reads the situation, and plays the shadow's answer out on the copy."""
    copy_table(table, copy)
    seat = copy.seats[0]
    for place in range(shadow.situations):  # on the copy, so that they cannot disturb the play
        key = call(shadow.entries[place], view_of(copy, seat), shadow.parameters[place])
        if key == RAISED:
            return SITUATION_FAILED + place
        shadow.key[place] = key
    seat.stream, seat.remembers = table.seats[0].stream, shadow.remembers
    for slot in range(MEMORY_SLOTS * shadow.remembers):
        copy.notebooks[0].memory[slot] = shadow.memory[slot]
    seat.remembers_game = shadow.remembers_game
    for slot in range(MEMORY_SLOTS * shadow.remembers_game):
        copy.notebooks[0].game_memory[slot] = shadow.game_memory[slot]
    _apply(copy, answer)
    play_on(copy, theirs, 0, 0, 0)
    return FINISHED if copy.phase == OVER else COPY_FAILED


@internal
def _add(group: Record, trial: int, gain: int) -> None:
    """Keeps the sums of squares true of whole trials, whose disagreements are not independent."""
    if group.trials == 0 or group.trial != trial:
        group.trial, group.its_total, group.its_count = trial, 0, 0
        group.trials += 1
    total, count = group.its_total, group.its_count
    group.its_total, group.its_count = total + gain, count + 1
    group.total += gain
    group.count += 1
    group.squares += (2 * total + gain) * gain
    group.products += total + gain * (count + 1)
    group.count_squares += 2 * count + 1


@outlined
def _book(groups: Array, slot: int, table: Record, place: int, gain: int) -> None:
    group, side = groups[slot], 1 if gain > 0 else 0
    for each in (slot, group.question, WHOLE):
        _add(groups[each], table.trial, gain)
    kept = group.kept[side]
    if gain and kept < EXAMPLES:
        group.kept[side] += 1
        for at, value in enumerate((table.number, place, gain)):
            group.examples[side, kept, at] = value


@batch
def play_shadowed(
    table: Record,
    copy: Record,
    cell: Record,
    theirs: Record,
    shadow: Record,
    groups: Array,
    first: int,
    end: int,
) -> int:
    """Plays these loose rounds of `cell`. `theirs` is that cell with the shadow as player 0."""
    for number in range(first, end):
        deal_first_round(table, cell, number)
        shadow.remembers = shadow.remembers_game = found = slot = otherwise = 0
        while steps.is_asking(table):
            asked, seat = steps.question(table), mover_of(table)
            stream = seat.stream
            answer = other = _ask(table, cell, asked)
            remembers = seat.remembers or seat.remembers_game
            if table.mover == 0 and (remembers or not shadow.alike[asked]):
                other = _ask_shadow(table, theirs, shadow, asked, stream)
            if other != answer:
                if found + 1 == shadow.pause_at:
                    shadow.answers[0], shadow.answers[1] = answer, other
                    return PAUSED
                fault = _play_out(table, copy, theirs, shadow, other)
                if fault:
                    return fault
                if found:
                    _book(groups, slot, table, found, _margin(copy) - otherwise)
                slot, otherwise = _find_group(groups, shadow, asked), _margin(copy)
                found += 1
                if shadow.groups > MAX_GROUPS:
                    return TOO_MANY_GROUPS
            _apply(table, answer)
        if table.phase != OVER:
            return PLAY_FAILED
        if found:
            _book(groups, slot, table, found, _margin(table) - otherwise)
    return FINISHED
