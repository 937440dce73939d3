"""Products between all the jobs of a plan, for figures that combine several of them.

Jobs play the same deals, so their results are correlated. A rating, or an average over
opponents, is nearly a weighted sum of each trial's results, and these products give the variance
of any such sum.
"""

from collections.abc import Sequence

import numpy as np

from ginsim.engine.state import Array
from ginsim.runs.batch import Batch
from ginsim.runs.job import Setup
from ginsim.runs.tallies import EXACT_FLOATS

WINS = ("even_wins", "decided")
MARGIN = ("margin",)


def by_trial(setup: Setup, batch: Batch, features: Sequence[str]) -> list[Array]:
    """Each trial's total of each feature, over its games or else its loose rounds."""
    rows = batch.games if setup.plays_games else batch.rounds
    decided = rows["winner"] >= 0
    even = rows["winner"] & 1 == 0  # nobody is -1, which is odd
    by_row = {"even_wins": even, "decided": decided}
    if "margin" in features and setup.plays_games:
        by_row["margin"] = rows["total"][:, 0] - rows["total"][:, 1]
    elif "margin" in features:
        by_row["margin"] = np.where(even, rows["points"], -rows["points"]) * decided
    each = setup.seatings * (1 if setup.plays_games else setup.tables)
    columns = (by_row[name].astype(np.float64) for name in features)
    return [sum(column[part::each] for part in range(each)) for column in columns]  # type: ignore[misc]


def products(features: Sequence[Array]) -> Array:
    """The sums of products of a constant 1 and all the jobs' features."""
    matrix = np.array([np.ones(len(features[0])), *features])
    sums = matrix @ matrix.T
    if sums.diagonal().max() < EXACT_FLOATS:
        return sums.astype(np.int64)
    whole = matrix.astype(np.int64).astype(object)
    return whole @ whole.T


def totals(sums: Array) -> Array:
    return sums[0, 1:].astype(np.float64)


def covariance(sums: Array) -> Array:
    """Of the features' totals."""
    trials, total = int(sums[0, 0]), totals(sums)
    spread = sums[1:, 1:].astype(np.float64) - np.outer(total, total) / trials
    return spread * trials / max(trials - 1, 1)
