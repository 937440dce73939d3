"""Learns the weights of `master` in a league: `python -m ginsim.training.league`."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import ginsim as gs
from ginsim.running.seating import make_cell
from ginsim.strategies import master
from ginsim.training.fit import save_weights
from ginsim.training.pupil import blank_weights
from ginsim.training.school import Course, teach

SELF = "self"
# Lessons a step against each opponent, under each of the two main presets.
LEAGUE = {
    "expert": (8000, 9500),
    SELF: (2500, 3000),
    "simple": (3200, 500),
    "greedy": (500, 700),
    "greedy:knock=0": (400, 300),
    "trapper": (400, 300),
    "card": (400, 400),
    "ginner": (300, 300),
    "reader": (300, 300),
}
RIVAL = (1000, 1000)
# And at other tables: a preset, changes to it, and the opponents.
ELSEWHERE: list[tuple[int, str, dict[str, Any], list[str]]] = [
    (1200, "gin", {}, [SELF]),
    (600, "gin", {}, ["simple"]),
    (900, "gin", {}, ["greedy", "greedy"]),
    (600, "gin", {}, [SELF, "expert"]),
    (300, "oklahoma", {"table": "all"}, [SELF, "greedy", SELF]),
    (300, "gin", {"hand_size": 7}, ["greedy"]),
    (400, "oklahoma-basic", {"gin_bonus": 20, "undercut_bonus": 10}, [SELF]),
    (300, "standard", {"gin_bonus": 50}, ["card"]),
    (300, "gin", {"gin_bonus": 5, "undercut_bonus": 50}, ["greedy"]),
]
_TAUGHT_STEPS = 40  # of `expert`'s moves, before networks from nothing are good enough to play
_CHECK_SEED = 900_001  # the manual's figures come from other seeds


def train(
    out: Annotated[Path, typer.Argument(help="The .npy file to write.")],
    steps: int = 2000,
    seed: int = 1,
    rate: float = 0.003,
    begin_with: Annotated[Path | None, typer.Option(help="Weights to go on from.")] = None,
    rival: Annotated[list[str] | None, typer.Option(help="One more opponent.")] = None,
    threads: int = 1,
    check_every: int = 200,
) -> None:
    """Learn weights for master. Play them with master:weights=FILE."""
    weights = np.load(begin_with) if begin_with else blank_weights()
    teacher = gs.Strategy("teacher", base="expert", observe=master.observe)
    tables = ELSEWHERE + [
        (lessons, preset, {}, [opponent])
        for opponent, sizes in (LEAGUE | dict.fromkeys(rival or [], RIVAL)).items()
        for lessons, preset in zip(sizes, ("eaai", "oklahoma"), strict=True)
    ]
    courses: list[Course] = []
    for lessons, preset, changes, opponents in tables:
        names = [SELF, *opponents]
        lineup = [teacher if name == SELF else name for name in names]
        rules = gs.Rules.preset(preset, **changes)
        cell = make_cell(lineup, rules, 1000 * seed + len(courses), plays_games=True)
        pupils = [player for player, name in enumerate(names) if name == SELF]
        courses.append(Course(cell, pupils, lessons))
    taught = 0 if begin_with else _TAUGHT_STEPS
    for step, latest in enumerate(teach(courses, weights, steps, rate, seed, threads, taught), 1):
        if step % check_every == 0 or step == steps:
            save_weights(latest, out)
            player = gs.strategy("master", weights=latest)
            for other in ("expert", "simple"):
                result = gs.compare(
                    player, other, "eaai", games=6000, seed=_CHECK_SEED + step, threads=threads
                )
                print(f"step {step}: wins {result.win_rate} against {other}", flush=True)


if __name__ == "__main__":
    typer.run(train)
