"""Tallies are exact at any size, against sums in Python's integers."""

import dataclasses
import json

import numpy as np
import pytest

import ginsim as gs
from ginsim.engine import state
from ginsim.engine.tally import WIDTH
from ginsim.runs import joint, metrics, tallies
from ginsim.runs.job import make_job
from ginsim.runs.match import Match
from ginsim.runs.tallies import GAME_FEATURES, ROUND_FEATURES, Tallies

LONG = gs.Rules(target=10_000, box_bonus=1000)


@pytest.fixture(scope="module")
def played():
    job = make_job([gs.strategy("greedy"), gs.strategy("simple")], LONG, 1, True)
    return job.setup, Match(job).play(0, 20)


def dot(one, other):
    return sum(int(a) * int(b) for a, b in zip(one, other, strict=True))


@pytest.mark.parametrize("doublings", range(20, 36))
def test_very_many_games_add_up_and_are_stored(doublings, played):
    setup, batch = played
    few = Tallies.of(setup, batch, [("outcome",)])
    few.pair(setup, batch, setup, batch)
    many = few.copy()
    for _ in range(doublings):
        many.add(many.copy())
    many = Tallies.from_dict(json.loads(json.dumps(many.to_dict())))
    margins = batch.games["total"][:, 0] - batch.games["total"][:, 1]
    margin, squares = GAME_FEATURES.index("margin"), dot(margins, margins) << doublings
    assert many.sums["games"].tolist()[len(GAME_FEATURES) + margin] == squares
    assert many.cross["games"].tolist()[0][margin] == squares
    found = metrics.estimate(setup, many, "game_margin")
    assert found.mean == pytest.approx(margins.mean())
    assert found.error == pytest.approx(margins.std() / (20 << doublings) ** 0.5, rel=1e-4)


def long_games(seed, rounds):
    """Three games, whose turns square to more than floats, or even int64, can hold."""
    rows = np.zeros(3 * rounds, state.ROUND_ROW)
    rows["number"] = np.repeat(range(3), rounds)
    rows["turns"] = np.random.default_rng(seed).integers(9000, 10_001, len(rows))
    rows["outcome"], rows["winner"] = state.STALLED, state.NOBODY
    return rows


def turns_by_game(rows):
    return [rows["turns"][rows["number"] == game].sum(dtype=np.int64) for game in range(3)]


@pytest.mark.parametrize("rounds", [20_001, 300_001])
def test_one_chunk_of_very_long_games_is_exact(rounds, played):
    setup, batch = played
    mine, theirs = (dataclasses.replace(batch, rounds=long_games(n, rounds)) for n in (1, 2))
    found = Tallies.of(setup, mine)
    found.pair(setup, mine, setup, theirs)
    turns, own = ROUND_FEATURES.index("turns"), turns_by_game(mine.rounds)
    moments = found.sums["rounds"].tolist()
    assert moments[turns : 3 * WIDTH : WIDTH] == [sum(own), dot(own, own), dot(own, [rounds] * 3)]
    assert found.cross["rounds"].tolist()[0][turns] == dot(own, turns_by_game(theirs.rounds))

    rare = (np.arange(3 * rounds) % 1000 == 0).astype(np.int64)
    for group, moments in enumerate(tallies.round_moments(setup, mine.rounds, rare, 2).tolist()):
        part = mine.rounds[rare == group]
        own = turns_by_game(part)
        assert moments[WIDTH + turns] == dot(own, own)
        assert moments[-2:] == [3, len(part) * rounds]


def test_products_of_the_largest_margins_are_exact():
    one, other = np.random.default_rng(1).integers(10**7, 2 * 10**7, (2, 100_000))
    assert joint.products([one * 1.0, other * 1.0]).tolist()[1][2] == dot(one, other) > 2**63
    assert tallies.plain_moments(np.array([one, other])).tolist()[2] == dot(one, one)


def test_the_rows_have_room_for_the_largest_rules():
    def most(field):
        with pytest.raises(gs.InputError):
            gs.Rules(**{field: limits[field] + 1})
        return limits[field]

    bonuses = ("gin", "big_gin", "undercut", "game", "box", "shutout")
    limits = {f"{name}_bonus": 1000 for name in bonuses} | {"target": 10**4, "max_turns": 10**4}
    deadwood, bonus = 10 * 10, max(most(f"{name}_bonus") for name in bonuses)
    points = 2 * state.MAX_PLAYERS * (bonus + deadwood)
    needs = [
        (state.ROUND_ROW["deadwood"].base, deadwood + 10),
        (state.ROUND_ROW["points"], points),
        (state.ROUND_ROW["turns"], most("max_turns") + state.MAX_PAST_TURNS),
        (state.GAME_ROW["rounds"], state.MAX_PLAYERS * most("target") * state.SCORELESS_LIMIT),
        (state.GAME_ROW["total"].base, (most("target") + 2) * (bonus + 1) + 2 * points),
    ]
    assert [kind for kind, needed in needs if needed > np.iinfo(kind).max] == []
