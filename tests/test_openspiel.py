"""A small part of benchmarks/openspiel_check.py."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("pyspiel")

SCRIPT = Path(__file__).parent.parent / "benchmarks" / "openspiel_check.py"
check = SimpleNamespace(**runpy.run_path(str(SCRIPT)))


def test_deadwood():
    seen = check.check_deadwood(5000, seed=1)
    assert seen["hands with the same deadwood"] == 5000
    assert seen["with a meld"] > 4000


@pytest.mark.parametrize("oklahoma", [False, True])
def test_rounds(oklahoma):
    seen = check.check_rounds(150, seed=1, oklahoma=oklahoma)
    assert seen["rounds with the same score"] > 120
    assert all(seen[what] for what in ("gin", "undercut", "dead", "ties", "rounds with lay-offs"))


@pytest.mark.parametrize(
    "change",
    [
        {"undercut_on_tie": True},
        {"rediscard": False},
        {"first_offer": False},
        {"ace_gin_only": False},
        {"spade_double": True},
        {"gin_bonus": 20},
        {"undercut_bonus": 10},
        {"layoffs": "none"},
        {"wall": 3},
    ],
    ids=str,
)
def test_any_other_rule_is_noticed(change):
    with pytest.raises(check.Mismatch):
        check.check_rounds(150, seed=1, oklahoma=True, **change)
