"""Question 1: what each limit does to a round, apart from the card that it puts on offer."""

from collections.abc import Iterator

import numpy as np

import ginsim as gs
from analysis.lab import LIMITS, OKLAHOMA, PLAYERS, Lab, Row, at_limit, figures, normal

ROUNDS = {"simple": 14e6, "greedy": 2e6, "card": 2e6, "expert": 120_000}  # for each cell
METRICS = (
    *("turns", "knock_rate", "gin_rate", "undercut_rate", "dead_rate", "stalled_rate"),
    *("points", "first_edge"),
)


def designs(limit: int) -> dict[str, Row]:
    """The upcard sets the limit; the limit is fixed under any upcard; only the upcard is fixed."""
    return {
        "upcard": at_limit(limit),
        "limit alone": {"rules": OKLAHOMA.replace(knock_limit=limit)},
        "card alone": {"rules": OKLAHOMA.replace(knock_limit=10), "upcard": max(limit, 1)},
    }


def spread(run: gs.Run) -> Row:
    """The standard deviation of a round's points, with its interval by the delta method."""
    groups = run.summary("points").query("metric == 'turns'")
    points, counts = groups["points"].to_numpy(float), groups["n"].to_numpy()
    squares = (points - np.average(points, weights=counts)) ** 2
    variance = np.average(squares, weights=counts)
    error = np.sqrt(np.average((squares - variance) ** 2, weights=counts) / counts.sum())
    return normal(np.sqrt(variance), error / (2 * np.sqrt(variance)), counts.sum())


def rows(lab: Lab, name: str) -> Iterator[Row]:
    player, rounds = lab.player(name), lab.size(ROUNDS[name], 200)
    for limit in LIMITS:
        for design, arguments in designs(limit).items():
            if (design, limit) == ("card alone", 0):  # the same ace as at 1
                continue
            by = "points" if design == "upcard" else None
            run = lab.simulate(player, (design, limit), rounds=rounds, by=by, **arguments)
            where = {"player": name, "design": design, "limit": limit}
            for metric in METRICS:
                yield where | {"metric": metric} | figures(run.estimate(metric))
            if by:
                yield where | {"metric": "spread"} | spread(run)


def run(lab: Lab) -> None:
    lab.write("limits", (row for name in PLAYERS for row in rows(lab, name)))
