"""The kernel that sums metrics and their products, trial by trial and group by group.

It works on WIDTH metrics at once, in floats that hold whole numbers. The trial is the independent
sample, so a trial's rows in a group are added together before anything is multiplied.
"""

from typing import Any, NamedTuple

import numpy as np

from ginsim.core.compiler.jit import batch, internal
from ginsim.core.compiler.lanes import load, store
from ginsim.engine.state import Array

WIDTH = 24
# By ending: the total's fixed part, its parts for each of two amounts, and the base.
WEIGHTS = 4
# By group: the parts of tallies.OWN, and then from CROSSED on those of tallies.CROSS.
TRIALS, TOTAL, BASE, SQUARES, PRODUCTS, BASE_SQUARES, CROSSED, PARTS = 0, 1, 2, 3, 4, 5, 6, 10
_NONE = -1


class Rows(NamedTuple):
    """A cell's rounds or games, in order of `number`."""

    number: Array
    ending: Array
    amounts: Array  # two rows
    weights: Array  # by ending, part and metric
    group: Array  # empty if all are in group 0


@internal
def _of_row(rows: Rows, row: int) -> tuple[Any, Any]:
    at, weights = rows.ending[row] * WEIGHTS * WIDTH, rows.weights
    one = load(weights, at + WIDTH, WIDTH) * float(rows.amounts[0, row])
    other = load(weights, at + 2 * WIDTH, WIDTH) * float(rows.amounts[1, row])
    return load(weights, at, WIDTH) + one + other, load(weights, at + 3 * WIDTH, WIDTH)


@internal
def _of_chain(rows: Rows, row: int, following: Array) -> tuple[Any, Any, int]:
    """The total, the base and the number of the rows that follow from this one."""
    (total, base), size = _of_row(rows, row), 1
    while following[row] != _NONE:
        row, size = following[row], size + 1
        more, more_base = _of_row(rows, row)
        total, base = total + more, base + more_base
    return total, base, size


@internal
def group_of(rows: Any, row: int) -> int:
    return rows.group[row] if len(rows.group) else 0


@internal
def chain_trial(rows: Any, begin: int, mirrored: int, latest: Array, following: Array) -> int:
    """Chains each group's rows of one trial, from `latest[group]` back. Returns the trial's end."""
    trial, end = rows.number[begin] >> mirrored, begin
    while end < len(rows.number) and rows.number[end] >> mirrored == trial:
        group = group_of(rows, end)
        following[end] = latest[group] if latest[group] >= begin else _NONE
        latest[group] = end
        end += 1
    return end


@internal
def _add(sums: Array, group: int, part: int, lanes: Any) -> None:
    at = (group * PARTS + part) * WIDTH
    store(sums, at, load(sums, at, WIDTH) + lanes)


@internal
def _add_crossed(sums: Array, group: int, total: Any, base: Any, other: Any, of_other: Any) -> None:
    _add(sums, group, CROSSED, total * other)
    _add(sums, group, CROSSED + 1, total * of_other)
    _add(sums, group, CROSSED + 2, base * other)
    _add(sums, group, CROSSED + 3, base * of_other)


@batch
def add_lone_rows(rows: Rows, moments: Array) -> None:
    """Where each trial is one row: `moments[group, ending]` counts them, and sums their amounts."""
    for row in range(len(rows.number)):
        group, ending = group_of(rows, row), rows.ending[row]
        one, other = float(rows.amounts[0, row]), float(rows.amounts[1, row])
        moments[group, ending, 0] += 1
        moments[group, ending, 1] += one
        moments[group, ending, 2] += other
        moments[group, ending, 3] += one * one
        moments[group, ending, 4] += other * other


@batch
def cross_lone_rows(mine: Rows, theirs: Rows, sums: Array) -> None:
    for row in range(len(theirs.number)):
        group = group_of(mine, row)
        if group == group_of(theirs, row):
            total, base = _of_row(mine, row)
            other, other_base = _of_row(theirs, row)
            _add_crossed(sums, group, total, base, other, other_base)


def sums_of_lone_rows(rows: Rows, theirs: Rows, groups: int) -> Array:
    """What `add_sums` gives for them, with each ending weighed once and not in every row."""
    weights = rows.weights.reshape(-1, WEIGHTS, WIDTH)
    moments = np.zeros((groups, len(weights), 5))
    add_lone_rows(rows, moments)
    # A metric has one of the three parts of a total, so their cross products are all 0.
    parts, base = weights[:, :3], weights[:, 3]
    counts, plain, squared = moments[:, :, 0], moments[:, :, :3], moments[:, :, [0, 3, 4]]
    sums = np.zeros((groups, PARTS, WIDTH))
    sums[:, TRIALS, :2] = counts.sum(axis=1, keepdims=True)
    sums[:, BASE], sums[:, BASE_SQUARES] = counts @ base, counts @ base**2
    sums[:, TOTAL] = np.tensordot(plain, parts)
    sums[:, SQUARES] = np.tensordot(squared, parts**2)
    sums[:, PRODUCTS] = np.tensordot(plain, parts * base[:, None])
    cross_lone_rows(rows, theirs, sums)
    return sums


@batch
def add_sums(
    mine: Rows, theirs: Rows, mirrored: int, sums: Array, latest: Array, following: Array
) -> None:
    """Adds to `sums[group, part, metric]`. `theirs` has the same trials, or no rows.

    The last two are room for each side: by group, filled with -1, and by row.
    """
    begin = their_begin = their_end = 0
    while begin < len(mine.number):
        end = chain_trial(mine, begin, mirrored, latest[0], following[0])
        if len(theirs.number):
            their_begin = their_end
            their_end = chain_trial(theirs, their_begin, mirrored, latest[1], following[1])
        for row in range(begin if len(mine.group) else end - 1, end):
            group = group_of(mine, row)
            if latest[0, group] != row:
                continue
            total, base, size = _of_chain(mine, row, following[0])
            _add(sums, group, TOTAL, total)
            _add(sums, group, BASE, base)
            _add(sums, group, SQUARES, total * total)
            _add(sums, group, PRODUCTS, total * base)
            _add(sums, group, BASE_SQUARES, base * base)
            sums[group, TRIALS, 0] += 1  # the same for every metric
            sums[group, TRIALS, 1] += size * (end - begin)  # for the group's share of the rounds
            if latest[1, group] >= their_begin:
                other, other_base, _ = _of_chain(theirs, latest[1, group], following[1])
                _add_crossed(sums, group, total, base, other, other_base)
        begin = end
