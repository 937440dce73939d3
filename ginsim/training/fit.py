"""Fitting the three networks to samples, by least squares and Adam."""

import numpy as np

from ginsim.engine.state import DECISIONS, DISCARD, KNOCK, TAKE, Array, Record
from ginsim.strategies.judgement.layout import EXTRAS_AT, HAND, KNOCK_END, TAKE_END, TAKING
from ginsim.strategies.judgement.network import NETWORK, UNITS, WEIGHT_COUNT
from ginsim.training.samples import MOVES

_INPUTS = {TAKE: TAKE_END, DISCARD: EXTRAS_AT, KNOCK: KNOCK_END}
_BATCH = {TAKE: 256, DISCARD: 512, KNOCK: 128}
_LARGEST = 120  # a worth, in points; more comes only from games that are all but decided
_DECAY = 0.03


def plain_weights() -> Array:
    """Networks that play as `simple` does, to draw the first samples with."""
    weights = np.zeros(WEIGHT_COUNT, np.float32)
    # The one feature that each reads, its weight, and a bias that keeps it positive.
    paths = {
        TAKE: (TAKING.melds, 4, 0),
        DISCARD: (HAND.deadwood, -0.2, 25),
        KNOCK: (HAND.can_knock, 2, 0),
    }
    for question, network in enumerate(weights.view(NETWORK)):
        feature, weight, bias = paths[question]
        network["first"][feature, 0], network["first_bias"][0] = weight, bias
        network["second"][0, 0] = network["last"][0] = 1
    return weights


def _random_weights(random: np.random.Generator) -> Array:
    weights = np.zeros(WEIGHT_COUNT, np.float32)
    for question, network in enumerate(weights.view(NETWORK)):
        inputs = _INPUTS[question]
        network["first"][:inputs] = random.normal(0, inputs**-0.5, (inputs, UNITS))
        network["second"] = random.normal(0, UNITS**-0.5, (UNITS, UNITS))
        network["last"] = random.normal(0, 0.3, UNITS)
        network["first_bias"] = network["second_bias"] = 0.3
    return weights


def gradient(network: Record, rows: Array, worths: Array, tried: Array | None) -> Array:
    """Of half the mean squared error. Where moves were `tried`, only differences count."""
    inputs = rows.shape[-1]
    rows = rows.reshape(-1, inputs)
    first = np.maximum(rows @ network["first"][:inputs] + network["first_bias"], 0)
    second = np.maximum(first @ network["second"] + network["second_bias"], 0)
    errors = (second @ network["last"]).reshape(worths.shape) - worths
    if tried is not None:
        errors = (
            errors - (errors * tried).sum(1, keepdims=True) / tried.sum(1, keepdims=True)
        ) * tried
    errors = errors.reshape(-1) / len(worths)

    slopes = np.zeros(1, NETWORK)
    slopes["last"] = errors @ second
    at_second = np.outer(errors, network["last"]) * (second > 0)
    slopes["second"], slopes["second_bias"] = first.T @ at_second, at_second.sum(0)
    at_first = (at_second @ network["second"].T) * (first > 0)
    slopes["first"][0, :inputs], slopes["first_bias"] = rows.T @ at_first, at_first.sum(0)
    return slopes.view(np.float32)


class Learner:
    """Learns on standardised features, and hands out weights for the raw ones."""

    def __init__(
        self, samples: Array, random: np.random.Generator, begin_with: Array | None
    ) -> None:
        self._random = random
        self._moments = np.zeros((len(DECISIONS), 2, WEIGHT_COUNT // len(DECISIONS)), np.float32)
        self._steps = [0] * len(DECISIONS)
        self._scales = {}
        for question, inputs in _INPUTS.items():
            rows = samples["rows"][samples["question"] == question, 0, :inputs]
            spread = rows.std(0)
            # A feature that is seldom set would otherwise be huge when it is.
            spread = np.maximum(spread, np.ptp(rows, axis=0) / 6) + (spread == 0)
            self._scales[question] = rows.mean(0), spread
        if begin_with is None:
            self._weights = _random_weights(random)
        else:
            self._weights = self._rescaled(begin_with, to_raw=False)
        self._average = self._weights.copy()

    def _rescaled(self, weights: Array, to_raw: bool) -> Array:
        weights = weights.copy()
        for question, network in enumerate(weights.view(NETWORK)):
            centre, spread = self._scales[question]
            if to_raw:
                centre, spread = -centre / spread, 1 / spread
            first = network["first"][: len(centre)]
            network["first_bias"] += centre @ first
            first *= spread[:, None]
        return weights

    def playing_weights(self) -> Array:
        """A running average, which is steadier than the latest step."""
        return self._rescaled(self._average, to_raw=True)

    def learn(self, samples: Array, rate: float, memory: float) -> None:
        for question, inputs in _INPUTS.items():
            chosen = self._random.permutation(np.flatnonzero(samples["question"] == question))
            centre, spread = self._scales[question]
            moves = slice(MOVES) if question == DISCARD else 0
            for batch in np.array_split(chosen, max(len(chosen) // _BATCH[question], 1)):
                rows = (samples["rows"][batch, moves, :inputs] - centre) / spread
                tried = None
                if question == DISCARD:
                    tried = (np.arange(MOVES) < samples["moves"][batch, None]).astype(np.float32)
                worths = np.clip(samples["worth"][batch, moves], -_LARGEST, _LARGEST)
                network = self._weights.view(NETWORK)[question]
                self._step(question, gradient(network, rows, worths, tried), rate)
        self._average += (1 - memory) * (self._weights - self._average)

    def _step(self, question: int, slopes: Array, rate: float) -> None:
        mean, square = self._moments[question]
        self._steps[question] += 1
        mean += 0.1 * (slopes - mean)
        square += 0.005 * (slopes**2 - square)
        typical = np.sqrt(square / (1 - 0.995 ** self._steps[question])) + 1e-6
        weights = self._weights.reshape(len(DECISIONS), -1)[question]
        weights -= rate * (mean / typical + _DECAY * weights)
