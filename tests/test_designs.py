"""What a study needs beyond a plain grid: fixed cards, varied beginnings and gauntlets."""

import json
import shlex

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import ginsim as gs
from ginsim.cli.app import app

PAIR = ["greedy", "simple"]
FIGURES = ["mean", "low", "high", "n"]
TRIANGLE = "7H 8H 7S"


def again_by_its_command(result):
    ran = CliRunner().invoke(app, [*shlex.split(result.command)[1:], "--json"])
    assert ran.exit_code == 0, ran.output
    return json.loads(ran.stdout)


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("size", [{"rounds": 200}, {"games": 10}])
def test_a_position_that_fixes_nothing_is_the_ordinary_deal(players, size):
    def rounds(**start):
        rules = {"knock_limit": "upcard", "table": "all"}
        return gs.simulate(["greedy"] * players, rules, seed=3, **size, **start).rounds

    assert rounds(start=gs.Position([])).equals(rounds())
    assert rounds(start=gs.Position([], upcard="7D")).head(1).equals(rounds(upcard="7D").head(1))


def test_a_deal_has_its_fixed_cards_and_the_rest_at_random(tmp_path):
    path = tmp_path / "dealt.jsonl"
    run = gs.simulate(PAIR, rounds=3000, seed=1, start=gs.Position([TRIANGLE, "KC"]), history=path)
    lines = [json.loads(text) for text in path.read_text().splitlines()[1:]]
    fixed = gs.hand(TRIANGLE), gs.hand("KC")
    free = [1 << bit for bit in range(52) if not 1 << bit & sum(fixed)]
    for player in (0, 1):
        hands = [gs.hand(line["hands"][player]) for line in lines]
        assert {(hand & sum(fixed), hand.bit_count()) for hand in hands} == {(fixed[player], 10)}
        assert stats.chisquare([sum(bool(h & card) for h in hands) for card in free]).pvalue > 1e-3
    assert {gs.hand(line["upcard"]) for line in lines} == set(free)
    assert run.rounds["dealer"].tolist() == [0, 1] * 1500
    assert "7S" in str(gs.replay(path, 5))


def test_a_deal_may_fix_its_dealer_and_upcard():
    start = gs.Position([TRIANGLE], upcard="9H", dealer=1)
    rounds = gs.simulate(PAIR, rounds=20, seed=1, start=start).rounds
    assert set(zip(rounds["dealer"], rounds["first"], rounds["upcard"], strict=True)) == {
        (1, 0, "9H")
    }


@pytest.mark.parametrize(
    ("fields", "rules", "cause"),
    [
        ({"upcard": "7S"}, {}, "7S"),
        ({"mover": 1}, {}, "pile is empty"),
        ({"known": "7S"}, {}, "pile is empty"),
        ({"dealer": 2}, {}, "dealer"),
        ({}, {"players": 3, "table": "dealer-out"}, "give the position a dealer"),
        ({"dealer": 0}, {"players": 3, "table": "dealer-out"}, "sits out"),
    ],
)
def test_a_deal_that_cannot_be_is_refused(fields, rules, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.simulate("greedy", rules, rounds=1, start=gs.Position([TRIANGLE], **fields))


def test_advice_needs_a_card_on_offer():
    with pytest.raises(gs.InputError, match="pile is empty"):
        gs.advise(gs.Position(["AS 2S 3S 7H 7D 7C 9D TD KH 4C"]))


IN_PLAY = gs.Position(["AS 2S"], pile="7H KD")


@pytest.mark.parametrize(
    ("key", "given", "meant"),
    [
        ("scores", [(0, 0), "[90, 40]"], [(0, 0), (90, 40)]),
        ("start", [TRIANGLE, None, IN_PLAY], [gs.Position([TRIANGLE]), None, IN_PLAY]),
    ],
)
def test_beginnings_can_be_swept(key, given, meant):
    frame = gs.sweep(PAIR, vary={key: given}, games=40, seed=2)
    for (_, rows), value in zip(frame.groupby(key, sort=False), meant, strict=True):
        alone = gs.simulate(PAIR, games=40, seed=2, **{key: value}).summary()
        assert np.array_equal(rows[FIGURES], alone[FIGURES])
    shown = json.loads(json.dumps(frame.result.to_dict()))
    assert again_by_its_command(frame.result)["cells"] == shown["cells"]
    with pytest.raises(gs.InputError, match="both fixed and varied"):
        gs.sweep(PAIR, vary={key: given}, games=4, **{key: meant[0]})


def test_one_pair_of_scores_is_not_two_values():
    with pytest.raises(gs.InputError, match="a score for each player"):
        gs.sweep(vary={"scores": (90, 40)}, games=4)


def test_a_parameter_named_start_is_still_what_is_varied():
    waits = gs.Strategy("waits", knock=lambda view, start=0: view.turn >= start, compiled=False)
    frame = gs.sweep(waits, vary={"start": [0, 30]}, rounds=20, metric="turns", seed=1)
    assert frame["start"].tolist() == [0, 30]
    assert frame["diff"][1] > 0


def test_a_gauntlet_is_the_first_row_of_the_round_robin(tmp_path):
    field = ["greedy:knock=5", "greedy", "simple", "greedy:knock=0"]
    whole = gs.tournament(field, games=100, seed=1)
    gauntlet = gs.tournament(field, games=100, seed=1, gauntlet=True, out=tmp_path / "run")
    same = ["a", "b", "win_rate", "win_rate_low", "margin", "margin_high", "p_value"]
    assert gauntlet.pairs[same].equals(whole.pairs[same].head(3))
    assert gauntlet.cross_table.count().sum() == 6
    assert gauntlet.against_field == whole.against_field
    assert gauntlet.against_field.mean == pytest.approx(gauntlet.pairs["win_rate"].mean())
    assert "mean of the field" in str(gs.load(tmp_path / "run"))
    assert again_by_its_command(gauntlet)["pairs"] == gauntlet.to_dict()["pairs"]


def test_the_interval_against_a_field_allows_for_shared_deals():
    twice = gs.tournament(["greedy", "simple", "simple"], games=2000, seed=1, gauntlet=True)
    field, one = twice.against_field, twice.pairs.iloc[0]
    width = one["win_rate_high"] - one["win_rate_low"]
    assert field.high - field.low == pytest.approx(width, rel=0.05)
