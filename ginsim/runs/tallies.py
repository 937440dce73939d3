"""Tallies: whole-number sums that add up across chunks, from which every estimate is made.

A chunk's sums are made in floats or int64 where those are exact, and added up in Python's
integers, which cannot overflow.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ginsim.engine import state, tally
from ginsim.engine.state import MAX_PLAYERS, Array
from ginsim.engine.tally import MOMENTS, WIDTH
from ginsim.runs import columns
from ginsim.runs.batch import Batch
from ginsim.runs.job import Setup

By = tuple[str, ...]
Groups = dict[tuple[Any, ...], Array]

# Even players against odd ones are the two sides, at a table of two or of partners.
_SIDES = ("margin", "even_wins", "odd_wins", "decided")
ROUND_FEATURES = (
    "rounds",
    "turns",
    "points",
    *state.OUTCOMES,
    *(f"wins_{player}" for player in range(MAX_PLAYERS)),
    *(f"points_{player}" for player in range(MAX_PLAYERS)),
    *_SIDES,
    *("margin_knock", "margin_gin", "margin_undercut"),
    *("first_edge", "first_wins", "first_losses"),
)
GAME_FEATURES = (
    *("games", "rounds", "unfinished"),
    *(f"wins_{player}" for player in range(MAX_PLAYERS)),
    *_SIDES,
)
_ENDINGS = math.prod(tally.ENDINGS)
EXACT_FLOATS = 2**53  # floats hold every whole number below this
_NO_GROUPS = np.empty(0, np.int64)


@functools.cache
def _lookup(seated: int) -> Array:
    """For each ending of a round: its features that are fixed, per point, and per turn."""
    lookup = np.zeros((*tally.ENDINGS, 3, WIDTH))
    for outcome, won_by, first_won in itertools.product(*map(range, tally.ENDINGS)):
        name, winner = state.OUTCOMES[outcome], won_by - 1
        fixed, per_point = {"rounds": 1, name: 1}, {"points": 1}
        if winner != state.NOBODY:
            side = -1 if winner % 2 else 1
            fixed |= {
                f"wins_{winner}": 1,
                "decided": 1,
                "odd_wins" if winner % 2 else "even_wins": 1,
            }
            fixed["first_wins" if first_won else "first_losses"] = 1
            per_point |= {f"points_{winner}": 1, "margin": side}
            per_point[f"margin_{name.removeprefix('big_')}"] = side
            per_point["first_edge"] = seated - 1 if first_won else -1
        for part, features in enumerate((fixed, per_point, {"turns": 1})):
            row = [features.get(feature, 0) for feature in ROUND_FEATURES]
            lookup[outcome, won_by, first_won, part, : len(row)] = row
    return lookup.reshape(-1)


def _has_lone_rows(setup: Setup) -> bool:
    """Each trial is one row, which the faster kernels need."""
    return not setup.plays_games and setup.seatings * setup.tables == 1


def _no_endings() -> Array:
    return np.zeros((_ENDINGS, 5), np.int64)


def _no_pairs_of_endings() -> Array:
    return np.zeros((_ENDINGS, _ENDINGS, 3, 3), np.int64)


def round_moments(setup: Setup, rows: Array, groups: Array = _NO_GROUPS, count: int = 1) -> Array:
    """The moments of each of `count` groups."""
    moments = _float_moments(setup, rows, groups, count)
    # No partial sum of products exceeds the sums of squares, so those tell if all was exact.
    inexact = np.flatnonzero(moments.max(axis=1) >= EXACT_FLOATS)
    if not len(inexact):
        return moments.astype(np.int64)
    moments[inexact, : 3 * WIDTH] = 0
    exact = moments.astype(np.int64).astype(object)
    for group in inexact:
        features = _trial_features(setup, rows[groups == group] if len(groups) else rows)
        exact[group, : 3 * WIDTH] = plain_moments(features)[: 3 * WIDTH]
    return exact


def _float_moments(setup: Setup, rows: Array, groups: Array, count: int) -> Array:
    moments, pending = np.zeros((count, MOMENTS)), np.zeros((count, WIDTH))
    lookup = _lookup(setup.rules.players_in_round)
    if len(groups) or not _has_lone_rows(setup):
        tally.add_moments(rows, int(setup.mirrored), groups, lookup, moments, pending)
    else:
        tally.add_lone_moments(rows, lookup, moments, _no_endings())
    return moments


def _trial_features(setup: Setup, rows: Array) -> Array:
    """A row for each of the rounds' features, a column for each trial."""
    places, trials = pd.factorize(rows["number"] // setup.seatings)
    moments = _float_moments(setup, rows, np.asarray(places, np.int64), len(trials))
    return moments[:, :WIDTH].T.astype(np.int64)


def grouped_moments(
    setup: Setup, rows: Array, keys: Sequence[tuple[Array, Sequence[Any]]]
) -> Groups:
    """Moments by the labels of one or more keys, each given as codes from 0 and their labels."""
    sizes = [len(labels) for _, labels in keys]
    groups = np.ravel_multi_index([codes for codes, _ in keys], sizes)
    cells = np.arange(sizes[0])
    if len(keys) > 1:
        groups, cells = pd.factorize(groups)
    moments = round_moments(setup, rows, np.asarray(groups, np.int64), len(cells))
    met = np.flatnonzero(moments[:, 0])
    places = zip(*np.unravel_index(cells[met], sizes), strict=True)
    return {
        tuple(labels[code] for code, (_, labels) in zip(place, keys, strict=True)): moments[index]
        for index, place in zip(met, places, strict=True)
    }


def frame_moments(setup: Setup, rounds: Any, by: By) -> Groups:
    """The same from a frame of whole trials, by any of its columns."""
    keys = []
    for name in by:
        codes, labels = pd.factorize(rounds[name])
        keys.append((codes + 1, [None, *labels.tolist()]))
    return grouped_moments(setup, columns.rows_from(setup, rounds), keys)


def _coded(setup: Setup, batch: Batch, name: str) -> tuple[Array, list[Any]]:
    column = columns.fact(setup, batch, name)
    low, high = int(column.min()), int(column.max())
    labels = [columns.label(name, code) for code in range(low, high + 1)]
    return column.astype(np.int64) - low, labels


def game_features(setup: Setup, games: Array) -> Array:
    """A row for each feature, a column for each trial."""
    winner, total = games["winner"], games["total"]
    decided, odd = winner >= 0, winner % 2 == 1
    side = winner % 2 if setup.tables > 1 else winner
    wins = [decided & (side == (p % 2 if setup.tables > 1 else p)) for p in range(MAX_PLAYERS)]
    margin = total[:, 0] - total[:, 1]
    features = [np.ones(len(games)), games["rounds"], ~decided, *wins]
    features += [margin, decided & ~odd, decided & odd, decided]
    by_game = np.array(features, dtype=np.int64)
    return by_game[:, ::2] + by_game[:, 1::2] if setup.mirrored else by_game


def _counter_features(setup: Setup, batch: Batch) -> Array:
    trial = batch.rounds["number"] // setup.seatings
    counts = [batch.counts[:, player, slot] for _, player, slot in setup.counters]
    features = np.array([np.ones(len(trial)), *counts], dtype=np.int64)
    return np.add.reduceat(features, np.flatnonzero(np.diff(trial, prepend=-1)), axis=1)


def _cross(one: Array, other: Array) -> Array:
    largest = max(int(abs(each).max(initial=0)) for each in (one, other))
    if largest**2 * one.shape[1] >= 2**63:
        one, other = one.astype(object), other.astype(object)
    return np.array([np.einsum("ij,ij->i", one, other), one @ other[0], other @ one[0]])


def plain_moments(features: Array) -> Array:
    """Laid out as the kernel's are, from features by trial."""
    squares, products, _ = _cross(features, features)
    return np.concatenate(
        [features.sum(axis=1), squares, products, [features.shape[1], squares[0]]]
    )


@dataclass
class Tallies:
    """One job's sums.

    `sums` has the moments of "rounds", and of "games" and "counters" where there are any.
    `cross` has its products with a baseline job's. `groups` has the rounds' moments by columns.
    """

    sums: dict[str, Array] = field(default_factory=dict)
    cross: dict[str, Array] = field(default_factory=dict)
    groups: dict[By, Groups] = field(default_factory=dict)

    @classmethod
    def of(cls, setup: Setup, batch: Batch, by: Sequence[By] = ()) -> "Tallies":
        tallies = cls()
        for names in by:
            keys = [_coded(setup, batch, name) for name in names]
            tallies.groups[names] = grouped_moments(setup, batch.rounds, keys)
        tallies.sums["rounds"] = round_moments(setup, batch.rounds)[0]
        if setup.plays_games:
            tallies.sums["games"] = plain_moments(game_features(setup, batch.games))
        if setup.counters:
            tallies.sums["counters"] = plain_moments(_counter_features(setup, batch))
        return tallies

    @staticmethod
    def load_kernels(paired: bool) -> None:
        rows, lookup, room = np.empty(0, state.ROUND_ROW), _lookup(2), np.empty((0, 0))
        tally.add_moments(rows, 0, _NO_GROUPS, lookup, room, room)
        tally.add_lone_moments(rows, lookup, np.zeros((1, MOMENTS)), _no_endings())
        if paired:
            tally.add_cross_moments(rows, lookup, rows, lookup, 0, room)
            tally.add_lone_cross_moments(rows, lookup, rows, lookup, room, _no_pairs_of_endings())

    def pair(self, setup: Setup, batch: Batch, baseline: Setup, theirs: Batch) -> None:
        """Records the products with a baseline job's play of the same trials."""
        cross = np.zeros((3, WIDTH))
        lookup, other = (_lookup(each.rules.players_in_round) for each in (setup, baseline))
        both = (batch.rounds, lookup, theirs.rounds, other)
        if _has_lone_rows(setup) and _has_lone_rows(baseline):
            tally.add_lone_cross_moments(*both, cross, _no_pairs_of_endings())
        else:
            tally.add_cross_moments(*both, int(setup.mirrored), cross)
        # Only a feature with a sign can cancel, and none outgrows `points` times the players.
        if abs(cross).max() * MAX_PLAYERS**2 >= EXACT_FLOATS:
            mine = _trial_features(setup, batch.rounds)
            self.cross["rounds"] = _cross(mine, _trial_features(baseline, theirs.rounds))
        else:
            self.cross["rounds"] = cross.astype(np.int64)
        if setup.plays_games:
            mine = game_features(setup, batch.games)
            self.cross["games"] = _cross(mine, game_features(baseline, theirs.games))

    def add(self, other: "Tallies") -> None:
        add_into(self.sums, other.sums)
        add_into(self.cross, other.cross)
        for by, groups in other.groups.items():
            add_into(self.groups.setdefault(by, {}), groups)

    def copy(self) -> "Tallies":
        other = Tallies()
        other.add(self)
        return other

    @property
    def rows(self) -> int:
        return int(self.sums["rounds"][0]) if self.sums else 0

    def to_dict(self) -> dict[str, Any]:
        return {
            "sums": {name: sums.tolist() for name, sums in self.sums.items()},
            "cross": {name: sums.tolist() for name, sums in self.cross.items()},
            "groups": [
                [list(by), [[list(key), sums.tolist()] for key, sums in groups.items()]]
                for by, groups in self.groups.items()
            ],
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Tallies":
        return cls(
            {name: np.array(sums, object) for name, sums in stored["sums"].items()},
            {name: np.array(sums, object) for name, sums in stored["cross"].items()},
            {
                tuple(by): {tuple(key): np.array(sums, object) for key, sums in groups}
                for by, groups in stored["groups"]
            },
        )


def add_into(sums: dict[Any, Array], more: dict[Any, Array]) -> None:
    for key, part in more.items():
        sums[key] = sums.get(key, 0) + part.astype(object, copy=False)
