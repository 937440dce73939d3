"""Lessons for `master`, from whole games: at close decisions, the other move is played out too.

Within a round, the card that a draw gives is fixed by the turn, and not by the draws before it.
That is as random as any shuffle, and keeps two lines of play alike for longer.
"""

import math

import numpy as np

from ginsim.core.cards import count, neighbours
from ginsim.core.compiler.calls import call
from ginsim.core.compiler.jit import batch, internal, outlined
from ginsim.core.melds import arrangement, fourths
from ginsim.core.rng import advance, branch, random_card, random_fraction
from ginsim.engine.game import begin_round, close_round, deal_first_round
from ginsim.engine.observing import let_observe
from ginsim.engine.state import DISCARD, DRAWING, FAILED, MAX_PLAYERS, TAKE, Array, Record
from ginsim.engine.steps import apply, is_asking, question
from ginsim.engine.table import copy_table, mover_of, seat_at, table_at
from ginsim.engine.view import View
from ginsim.engine.view_type import seat_of, table_of, view_of
from ginsim.sense.hand import in_melds, melding_cards
from ginsim.strategies.lookahead.rollouts import chance_a_point, chance_after
from ginsim.strategies.mastery import moves
from ginsim.strategies.mastery.features import blank_slate, place_on_slate
from ginsim.strategies.mastery.guesses import places_of, read_clues
from ginsim.strategies.mastery.layout import (
    CLUE_SIZES,
    LINES,
    MOVE_AT,
    MOVE_LINES,
    OTHER_AT,
    OWN,
    UNSEEN,
)

# For a discard, the move made and another. For a take or a knock, the first row alone.
LESSON = np.dtype(
    [
        ("question", np.int32),
        ("moves", np.int32),
        ("worth", np.float32, 2),
        ("rows", np.int16, (2, 2 * LINES)),
    ],
    align=True,
)
# What turned out to be so, of a card that guesses.py guesses about.
SIGHTING = np.dtype(
    [
        ("card", np.int64),
        ("turn", np.int32),
        ("kind", np.int32),
        ("places", np.int32, len(CLUE_SIZES)),
        ("truths", np.float32, 2),
    ],
    align=True,
)
FORKS = 32  # the most lessons from a round, and the most sightings of each kind
_TURNS = 52  # of a round, that have a fixed draw
# `pupils` has a bit for each player who learns. While `taught`, they move as the cell says.
SCHOOL = np.dtype(
    [
        *((name, np.int64) for name in ("pupils", "taught", "weights", "stream", "games")),
        *((name, np.int64) for name in ("in_game", "lessons", "sightings", "forks", "closed")),
        ("tables", np.int64, FORKS),  # addresses
        ("other_moves", np.int64, FORKS),
        ("signs", np.int64, FORKS),
        ("draws", np.int64, _TURNS),
        ("main_line", np.int64, _TURNS),
    ],
    align=True,
)
_SOON = 3  # turns of the next player
_LEAST_POINT = 0.003  # in chance of winning, lest games that are all but decided drown the rest


@internal
def _chance(school: Record) -> float:
    school.stream = advance(school.stream)
    return random_fraction(school.stream)


@internal
def _fix_draws(table: Record, school: Record) -> None:
    left = table.stock
    for turn in range(_TURNS):
        school.stream = advance(school.stream)
        school.draws[turn], school.main_line[turn] = random_card(school.stream, left), 0
        left ^= school.draws[turn]


@outlined
def _play(table: Record, school: Record, move: int) -> None:
    if question(table) == TAKE and not move and table.turns < _TURNS:
        wanted = school.draws[table.turns] & table.stock
        while wanted and random_card(table.stream, table.stock) != wanted:
            table.stream = advance(table.stream)
    apply(table, move)


@internal
def _is_pupil(table: Record, school: Record) -> bool:
    return school.pupils >> table.mover & 1 != 0


@outlined
def _move(table: Record, cell: Record, school: Record) -> int:
    view, asked = view_of(table, mover_of(table)), question(table)
    if _is_pupil(table, school) and not school.taught:
        return moves.answer(view, asked, school.weights)
    return call(cell.entries[table.mover, asked], view, cell.parameters[table.mover, asked])


@internal
def _signature(table: Record) -> int:
    """Of where the cards lie as a turn begins."""
    mixed = branch(table.stock, table.top)
    for player in range(MAX_PLAYERS):
        mixed = branch(mixed, seat_at(table, player).hand)
    return mixed


@internal
def _write(lesson: Record, move: int, line: int, pairs: int) -> None:
    lesson.rows[move, 2 * line], lesson.rows[move, 2 * line + 1] = pairs, pairs >> 16


@outlined
def _write_move(lesson: Record, move: int, at: int, slate: Array, column: int) -> None:
    for line in range(MOVE_LINES):
        _write(lesson, move, at + line, slate[place_on_slate(line, column)])


@internal
def _rival(school: Record, worths: Array, columns: int, made: int) -> int:
    """Another column, at random, in favour of the better ones."""
    rival, most = 0, -np.inf
    for column in range(columns):
        noisy = worths[column] - 0.7 * math.log(1e-12 - math.log(_chance(school) + 1e-300))
        if column != made and noisy > most:
            rival, most = column, noisy
    return rival


@outlined
def _move_and_fork(table: Record, cell: Record, school: Record, lesson: Record) -> int:
    """The pupil's move. If the decision is close, this begins a lesson, and keeps the table."""
    view, asked = view_of(table, mover_of(table)), question(table)
    if asked != DISCARD and moves.obvious_worth(view, asked):
        return _move(table, cell, school)
    cards = moves.at_issue(view, asked)
    if asked == DISCARD and count(cards) == 1:
        return cards
    row, slate, worths = moves.blank_row(), blank_slate(), moves.blank_worths()
    made = moves.weigh(view, asked, cards, school.weights, row, slate, worths)
    move = moves.card_in(slate, made) if asked == DISCARD else int(worths[made] > 0)
    if school.taught:
        move = _move(table, cell, school)
    if asked == DISCARD:
        for column in range(count(cards)):
            made = column if moves.card_in(slate, column) == move else made
        rival = _rival(school, worths, count(cards), made)
        other, sign, gap = moves.card_in(slate, rival), 1, worths[made] - worths[rival]
        _write_move(lesson, 1, MOVE_AT, slate, rival)
    else:  # these gaps run wider than those between discards
        other, sign, gap = 1 - move, 1 - 2 * move, worths[made] / (2 if asked == TAKE else 4)
    if _chance(school) < max(math.exp(-abs(gap) / 2), 0.08):
        lesson.question, lesson.moves = asked, 2
        for line in range(MOVE_AT):
            _write(lesson, 0, line, row[line])
            _write(lesson, 1, line, row[line])
        _write_move(lesson, 0, MOVE_AT, slate, made)
        if asked == TAKE:
            _write_move(lesson, 0, OTHER_AT, slate, 1 - made)
        copy_table(table, table_at(school.tables[school.forks]))
        school.other_moves[school.forks], school.signs[school.forks] = other, sign
        school.forks += 1
    return move


@outlined
def _sight(view: View, school: Record, sighting: Record, kind: int) -> None:
    table = table_of(view)
    cards = (
        view.allowed & ~in_melds(view.hand)
        if kind == OWN
        else melding_cards(view.hand) & view.unseen
    )
    school.stream = advance(school.stream)
    card = random_card(school.stream, cards)
    if not card:
        return
    for index, place in enumerate(places_of(card, read_clues(view))):
        sighting.places[index] = place
    sighting.card, sighting.turn, sighting.kind = card, table.turns, kind
    sighting.truths[0], sighting.truths[1] = card & table.stock != 0, 0
    if kind == OWN:
        hand = seat_at(table, seat_of(view).next).hand
        sets, runs = arrangement(hand)
        sighting.truths[0] = card & melding_cards(hand ^ sets ^ runs) != 0
        sighting.truths[1] = card & (fourths(sets) | neighbours(runs)) != 0
    school.sightings += 1


@outlined
def _play_main_line(
    table: Record, cell: Record, school: Record, lessons: Array, sightings: Array
) -> None:
    first, school.forks = school.sightings, 0
    while is_asking(table):
        if table.phase == DRAWING and table.turns < _TURNS:
            school.main_line[table.turns] = _signature(table)
        if not _is_pupil(table, school) or school.forks == FORKS:
            _play(table, school, _move(table, cell, school))
            continue
        if question(table) == DISCARD and school.sightings - first < 2 * FORKS:
            kind = OWN if _chance(school) < 0.5 else UNSEEN
            _sight(view_of(table, mover_of(table)), school, sightings[school.sightings], kind)
        lesson = lessons[school.lessons + school.forks]
        _play(table, school, _move_and_fork(table, cell, school, lesson))
    for sighting in sightings[first : school.sightings]:
        end = min(sighting.turn + _SOON * table.seated, table.turns)
        for turn in range(sighting.turn + 1, end if sighting.kind == UNSEEN else 0, table.seated):
            if table.log[turn] == sighting.card:
                sighting.truths[1] = 1


@outlined
def _gain_of_other_move(table: Record, cell: Record, school: Record, fork: int) -> float:
    """In points before doubling, by the chance of winning the game. NaN if a strategy fails."""
    spare = table_at(school.tables[fork])
    me = spare.mover
    _play(spare, school, school.other_moves[fork])
    while is_asking(spare):
        turn = spare.turns
        if spare.phase == DRAWING and turn < _TURNS and school.main_line[turn] == _signature(spare):
            return 0.0  # the lines have met, as when two cards are thrown in either order
        _play(spare, school, _move(spare, cell, school))
    if spare.phase == FAILED:
        return np.nan
    point = max(chance_a_point(table, me), _LEAST_POINT) * table.multiplier
    return (chance_after(spare, me) - chance_after(table, me)) / point


@batch
def play_lessons(
    table: Record, cell: Record, school: Record, lessons: Array, sightings: Array, wanted: int
) -> bool:
    """Plays on with the table's games for `wanted` lessons or rounds. False if a strategy fails.

    There must be room for FORKS more lessons than that, and for twice as many more sightings.
    """
    school.lessons = school.sightings = 0
    for _ in range(wanted):
        if school.in_game:
            begin_round(table, cell)
        else:
            deal_first_round(table, cell, school.games)
            school.games += 1
        _fix_draws(table, school)
        _play_main_line(table, cell, school, lessons, sightings)
        for fork in range(school.forks):
            lesson, gain = lessons[school.lessons], _gain_of_other_move(table, cell, school, fork)
            if math.isnan(gain):
                return False
            lesson.worth[int(lesson.question == DISCARD)] = school.signs[fork] * gain
            school.lessons += 1
        if table.phase != FAILED:
            let_observe(table, cell)
        if table.phase == FAILED:
            return False
        school.in_game = not close_round(table)
        school.sightings = min(school.sightings, wanted)
        if school.lessons >= wanted or school.closed:
            break
    return True
