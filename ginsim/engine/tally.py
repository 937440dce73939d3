"""Sums, squares and products of the rounds' features, trial by trial.

A round's features are `fixed + points * per_point + turns * per_turn`, with the three vectors
looked up by how it ended. The trial (a loose round, a game, or a mirrored pair of either) is
the independent sample, so features are summed over it before they are squared. The floats hold
whole numbers, and are exact.
"""

from typing import Any

import numpy as np

from ginsim.core.jit import batch, internal
from ginsim.core.lanes import load, store
from ginsim.engine.state import MAX_PLAYERS, OUTCOMES, Array, Record

WIDTH = 28  # features; the first counts the rounds
ENDINGS = (len(OUTCOMES), MAX_PLAYERS + 1, 2)  # outcome, winner + 1, the first player won
# Sums, squares, products with the first feature; then trials, and the first feature times the
# whole trial's rounds, for a group's share.
MOMENTS = 3 * WIDTH + 2


@internal
def _ending(row: Record) -> int:
    return (row.outcome * (MAX_PLAYERS + 1) + row.winner + 1) * 2 + (row.winner == row.first)


@internal
def _features(row: Record, lookup: Array) -> Any:
    at = _ending(row) * 3 * WIDTH
    by_points = load(lookup, at + WIDTH, WIDTH) * float(row.points)
    by_turns = load(lookup, at + 2 * WIDTH, WIDTH) * float(row.turns)
    return load(lookup, at, WIDTH) + by_points + by_turns


@internal
def _add(array: Array, at: int, lanes: Any) -> None:
    store(array, at, load(array, at, WIDTH) + lanes)


@internal
def _trial_end(rows: Array, begin: int, mirrored: int) -> int:
    trial, end = rows[begin].number >> mirrored, begin + 1
    while end < len(rows) and rows[end].number >> mirrored == trial:
        end += 1
    return end


@internal
def _trial_features(rows: Array, begin: int, end: int, lookup: Array) -> Any:
    features = _features(rows[begin], lookup)
    for index in range(begin + 1, end):
        features = features + _features(rows[index], lookup)
    return features


@internal
def _add_trial(moments: Array, group: int, features: Any, rounds: float, of: int) -> None:
    at = group * MOMENTS
    _add(moments, at, features)
    _add(moments, at + WIDTH, features * features)
    _add(moments, at + 2 * WIDTH, features * rounds)
    moments[group, 3 * WIDTH] += 1
    moments[group, 3 * WIDTH + 1] += rounds * of


@batch
def add_moments(
    rows: Array, mirrored: int, groups: Array, lookup: Array, moments: Array, pending: Array
) -> None:
    """Adds to `moments[group]`. With no `groups`, all rows are in group 0.

    `pending` is zeroed room for a vector a group.
    """
    begin = 0
    while begin < len(rows):
        end = _trial_end(rows, begin, mirrored)
        size = end - begin
        if len(groups) == 0 or size == 1:
            group = groups[begin] if len(groups) else 0
            _add_trial(moments, group, _trial_features(rows, begin, end, lookup), float(size), size)
        else:
            for index in range(begin, end):
                _add(pending, groups[index] * WIDTH, _features(rows[index], lookup))
            for index in range(begin, end):
                group = groups[index]
                if pending[group, 0]:
                    features = load(pending, group * WIDTH, WIDTH)
                    _add_trial(moments, group, features, pending[group, 0], size)
                    store(pending, group * WIDTH, features * 0.0)
        begin = end


@batch
def add_lone_moments(rows: Array, lookup: Array, moments: Array, endings: Array) -> None:
    """`add_moments` for one group whose trials are single rows, in a fraction of the time.

    `endings` is zeroed room for five sums an ending, which is all that such moments depend on.
    """
    for row in rows:
        ending, points, turns = np.uint64(_ending(row)), np.int64(row.points), np.int64(row.turns)
        endings[ending, 0] += 1
        endings[ending, 1] += points
        endings[ending, 2] += turns
        endings[ending, 3] += points * points
        endings[ending, 4] += turns * turns
    for index in range(len(endings)):
        for part in range(3):  # no feature is in two parts, so their squares add
            features = load(lookup, (3 * index + part) * WIDTH, WIDTH)
            total, squares = endings[index, part], endings[index, part + 2 * (part > 0)]
            _add(moments, 0, features * float(total))
            _add(moments, WIDTH, features * features * float(squares))
            _add(moments, 2 * WIDTH, features * float(total))
    moments[0, 3 * WIDTH] = moments[0, 3 * WIDTH + 1] = len(rows)


@batch
def add_cross_moments(
    rows: Array, lookup: Array, others: Array, other_lookup: Array, mirrored: int, cross: Array
) -> None:
    """For two runs of the same trials, adds x * y, x * (y's rounds) and (x's rounds) * y."""
    begin = other_begin = 0
    while begin < len(rows):
        end = _trial_end(rows, begin, mirrored)
        other_end = _trial_end(others, other_begin, mirrored)
        mine = _trial_features(rows, begin, end, lookup)
        theirs = _trial_features(others, other_begin, other_end, other_lookup)
        _add(cross, 0, mine * theirs)
        _add(cross, WIDTH, mine * float(other_end - other_begin))
        _add(cross, 2 * WIDTH, theirs * float(end - begin))
        begin, other_begin = end, other_end


@internal
def _add_pair(sums: Array, mine: int, theirs: int) -> None:
    sums[0] += mine * theirs
    sums[1] += mine
    sums[2] += theirs


@batch
def add_lone_cross_moments(
    rows: Array, lookup: Array, others: Array, other_lookup: Array, cross: Array, endings: Array
) -> None:
    """`add_cross_moments` where trials are single rows.

    `endings` is zeroed room for three sums of each part, for each pair of endings.
    """
    for index in range(len(rows)):
        mine, theirs = rows[index], others[index]
        one, other = np.uint64(_ending(mine)), np.uint64(_ending(theirs))
        _add_pair(endings[one, other, 0], 1, 1)
        _add_pair(endings[one, other, 1], mine.points, theirs.points)
        _add_pair(endings[one, other, 2], mine.turns, theirs.turns)
    for own in range(len(endings)):
        for their in range(len(endings)):
            if endings[own, their, 0, 0]:
                for part in range(3):
                    x = load(lookup, (3 * own + part) * WIDTH, WIDTH)
                    y = load(other_lookup, (3 * their + part) * WIDTH, WIDTH)
                    _add(cross, 0, x * y * float(endings[own, their, part, 0]))
                    _add(cross, WIDTH, x * float(endings[own, their, part, 1]))
                    _add(cross, 2 * WIDTH, y * float(endings[own, their, part, 2]))
