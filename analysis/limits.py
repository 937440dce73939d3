"""Section 1: what each limit does to a round."""

import numpy as np

import ginsim as gs
from analysis.lab import LIMITS, PLAYERS, Found, Lab, Row, at_limit, figures, normal

PARTS = PLAYERS
# For each limit.
ROUNDS = {"simple": 14e6, "greedy": 2e6, "card": 2e6, "expert": 120_000, "master": 120_000}
METRICS = (
    *("turns", "knock_rate", "gin_rate", "undercut_rate", "dead_rate", "stalled_rate"),
    *("points", "first_edge"),
)


def spread(run: gs.Run) -> Row:
    """The standard deviation of a round's points, with its interval by the delta method."""
    groups = run.summary("points").query("metric == 'turns'")
    points, counts = groups["points"].to_numpy(float), groups["n"].to_numpy()
    squares = (points - np.average(points, weights=counts)) ** 2
    variance = np.average(squares, weights=counts)
    error = np.sqrt(np.average((squares - variance) ** 2, weights=counts) / counts.sum())
    return normal(np.sqrt(variance), error / (2 * np.sqrt(variance)), counts.sum())


def run(lab: Lab, player: str) -> Found:
    size = {"rounds": lab.size(ROUNDS[player], 200), "by": "points"}
    for limit in LIMITS:
        run = lab.play(gs.simulate, player, purpose=("upcard", limit), **size, **at_limit(limit))
        found = {metric: figures(run.estimate(metric)) for metric in METRICS}
        for metric, each in (found | {"spread": spread(run)}).items():
            yield "limits", {"limit": limit, "metric": metric} | each
