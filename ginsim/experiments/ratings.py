"""Bradley-Terry ratings on the Elo scale, and Holm's correction of p-values."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from ginsim.engine.state import Array
from ginsim.runs import joint
from ginsim.statistics import LEVEL, UNMET_EVENTS, Estimate, critical_value

ELO = 400 / math.log(10)  # rating points for each unit of log-odds


def bradley_terry(
    pairings: Sequence[tuple[int, int]], sums: Array
) -> tuple[list[Estimate], list[Estimate]]:
    """Ratings that average 0, and each pairing's gap in them, from the products of `joint.WINS`.

    Each side of a pairing is granted half a win, so that a strategy without one stays finite.
    The intervals are a sandwich over whole trials, which assumes neither that the pairings are
    independent nor that the model fits.
    """
    first, second = np.transpose(pairings)
    count = second.max() + 1
    design = np.eye(count)[first] - np.eye(count)[second]
    wins, decided = joint.totals(sums).reshape(-1, 2).T
    granted, played = wins + 0.5, decided + 1
    # Only differences are determined; this term pins the mean at 0.
    pin = np.full((count, count), played.sum() / count**2)

    def score(ratings: Array) -> Array:
        return design.T @ (played * special.expit(design @ ratings) - granted) + pin @ ratings

    def information(ratings: Array) -> Array:
        chance = special.expit(design @ ratings)
        return design.T * (played * chance * (1 - chance)) @ design + pin

    ratings = optimize.root(score, np.zeros(count), jac=information, method="lm").x
    chance, covariance = special.expit(design @ ratings), joint.covariance(sums)
    reach = critical_value(int(sums[0, 0]), LEVEL)

    def estimates(contrasts: Array, sizes: Array) -> list[Estimate]:
        # How each contrast of the ratings moves with each pairing's wins beyond those expected.
        influence = contrasts @ np.linalg.solve(information(ratings), design.T)
        weights = np.stack([influence, -influence * chance], axis=2).reshape(len(contrasts), -1)
        variances = ((weights @ covariance) * weights).sum(axis=1)
        errors = ELO * np.sqrt(variances + UNMET_EVENTS * (influence**2).sum(axis=1))
        means = ELO * contrasts @ ratings
        return [
            Estimate(mean, mean - reach * error, mean + reach * error, int(size), error)
            for mean, error, size in zip(means.tolist(), errors.tolist(), sizes, strict=True)
        ]

    return estimates(np.eye(count), np.abs(design).T @ decided), estimates(design, decided)


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false finding is at most the level, however related."""
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return list(np.minimum(raised, 1.0)[np.argsort(order)].tolist())
