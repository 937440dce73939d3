"""`master`'s weights while they learn: as floats, and rounded to the integers that it plays by."""

import numpy as np
from scipy.special import expit

from ginsim.engine.state import DECISIONS, DISCARD, KNOCK, TAKE, Array
from ginsim.strategies.mastery import layout
from ginsim.strategies.mastery.layout import LINES, OTHER_AT, SECOND_UNITS, UNITS
from ginsim.training.fit import Learner, Shape

NETWORK = np.dtype(
    [
        ("first", np.float32, (2 * LINES, UNITS)),
        ("first_bias", np.float32, UNITS),
        ("second", np.float32, (UNITS, SECOND_UNITS)),
        ("second_bias", np.float32, SECOND_UNITS),
        ("last", np.float32, SECOND_UNITS),
    ]
)
_SHAPE = Shape(
    NETWORK, {TAKE: 2 * LINES, DISCARD: 2 * OTHER_AT, KNOCK: 2 * OTHER_AT}, least_spread=4
)
_PLACES = {
    "first": layout.FIRST_PLACES,
    "first_bias": layout.FIRST_PLACES,
    "second": layout.SECOND_PLACES,
    "second_bias": layout.SECOND_PLACES + layout.HIDDEN_PLACES,
    "last": layout.LAST_PLACES,
}
_DOUBT = 8.0  # in sightings' worth of certainty: it keeps rare patterns from leaping


def _rounded(floats: Array, places: int, like: Array) -> Array:
    limits = np.iinfo(like.dtype)
    return np.rint(floats.astype(float) * 2**places).clip(limits.min, limits.max)


def as_integers(networks: Array, odds: Array) -> Array:
    weights = np.zeros(1, layout.WEIGHTS)
    weights["format"][0, 0] = layout.FORMAT
    weights["odds"] = _rounded(odds, layout.ODDS_PLACES, weights["odds"])
    for name, places in _PLACES.items():
        floats, whole = networks.view(NETWORK)[name], weights["networks"][name][0]
        if floats.ndim == 3:  # a unit's weights for a pair of inputs lie together
            floats = floats.reshape(len(DECISIONS), -1, 2, floats.shape[-1]).swapaxes(2, 3)
        whole[:] = _rounded(floats, places, whole)
    return weights.view(np.int16)


def as_floats(weights: Array) -> tuple[Array, Array]:
    """The networks and the odds."""
    record, networks = weights.view(layout.WEIGHTS)[0], np.zeros(len(DECISIONS), NETWORK)
    for name, places in _PLACES.items():
        whole = record["networks"][name]
        whole = whole.swapaxes(2, 3) if whole.ndim == 4 else whole
        networks[name] = whole.reshape(networks[name].shape) / 2**places
    return networks.view(np.float32), record["odds"] / 2**layout.ODDS_PLACES


def blank_weights() -> Array:
    return as_integers(np.zeros(len(DECISIONS), NETWORK), np.zeros((2, layout.CLUES, 2)))


def fit_odds(odds: Array, sightings: Array, rate: float) -> None:
    """A step of logistic regression, by Newton's rule for each entry alone."""
    places = sightings["places"] + layout.CLUES * sightings["kind"][:, None]
    for chance, entries in enumerate(odds.reshape(-1, 2).T):
        guessed = expit(entries[places].sum(1))
        slopes, curves = (
            np.bincount(places.ravel(), each.repeat(places.shape[1]), len(entries))
            for each in (sightings["truths"][:, chance] - guessed, guessed * (1 - guessed))
        )
        entries += rate * slopes / (curves + _DOUBT)


class Pupil:
    """Goes on from `weights`, or with networks from nothing if those are blank."""

    def __init__(self, weights: Array, lessons: Array, random: np.random.Generator) -> None:
        networks, self._odds = as_floats(weights)
        self._learner = Learner(lessons, random, networks if networks.any() else None, _SHAPE)

    def learn(self, lessons: Array, sightings: Array, rate: float, memory: float) -> None:
        self._learner.learn(lessons, rate, memory)
        fit_odds(self._odds, sightings, min(20 * rate, 0.15))

    @property
    def weights(self) -> Array:
        return as_integers(self._learner.playing_weights(), self._odds)
