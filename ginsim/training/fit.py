"""Fitting the three networks to samples, by least squares and Adam."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ginsim.engine.state import DECISIONS, DISCARD, KNOCK, TAKE, Array, Record
from ginsim.storage.paths import replacing
from ginsim.strategies.judgement.layout import EXTRAS_AT, HAND, KNOCK_END, TAKE_END, TAKING
from ginsim.strategies.judgement.network import NETWORK, WEIGHT_COUNT


class Shape(NamedTuple):
    """The record of a network, and how many of its inputs each decision has."""

    network: np.dtype[Any]
    inputs: dict[int, int]
    least_spread: float = 0  # that a feature is taken to have


_EXPERT = Shape(NETWORK, {TAKE: TAKE_END, DISCARD: EXTRAS_AT, KNOCK: KNOCK_END})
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


def save_weights(weights: Array, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.save(file, weights)


def _random_weights(shape: Shape, random: np.random.Generator) -> Array:
    networks = np.zeros(len(DECISIONS), shape.network)
    for question, network in enumerate(networks):
        inputs, (units, second_units) = shape.inputs[question], network["second"].shape
        network["first"][:inputs] = random.normal(0, inputs**-0.5, (inputs, units))
        network["second"] = random.normal(0, units**-0.5, (units, second_units))
        network["last"] = random.normal(0, 0.3, second_units)
        network["first_bias"] = network["second_bias"] = 0.3
    return networks.view(np.float32)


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

    slopes = np.zeros(1, network.dtype)
    slopes["last"] = errors @ second
    at_second = np.outer(errors, network["last"]) * (second > 0)
    slopes["second"], slopes["second_bias"] = first.T @ at_second, at_second.sum(0)
    at_first = (at_second @ network["second"].T) * (first > 0)
    slopes["first"][0, :inputs], slopes["first_bias"] = rows.T @ at_first, at_first.sum(0)
    return slopes.view(np.float32)


class Learner:
    """Learns on standardised features, and hands out weights for the raw ones."""

    def __init__(
        self,
        samples: Array,
        random: np.random.Generator,
        begin_with: Array | None,
        shape: Shape = _EXPERT,
    ) -> None:
        self._random, self._shape = random, shape
        self._moments = np.zeros((len(DECISIONS), 2, shape.network.itemsize // 4), np.float32)
        self._steps = [0] * len(DECISIONS)
        self._scales = {}
        for question, inputs in shape.inputs.items():
            rows = samples["rows"][samples["question"] == question, 0, :inputs].astype(np.float32)
            rows = rows if len(rows) else np.zeros((1, inputs), np.float32)  # nobody may knock
            spread = np.maximum(rows.std(0), shape.least_spread)
            # A feature that is seldom set would otherwise be huge when it is.
            spread = np.maximum(spread, np.ptp(rows, axis=0) / 6) + (spread == 0)
            self._scales[question] = rows.mean(0), spread
        if begin_with is None:
            self._weights = _random_weights(shape, random)
        else:
            self._weights = self._rescaled(begin_with, to_raw=False)
        self._average = self._weights.copy()

    def _rescaled(self, weights: Array, to_raw: bool) -> Array:
        weights = weights.copy()
        for question, network in enumerate(weights.view(self._shape.network)):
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
        for question, inputs in self._shape.inputs.items():
            chosen = self._random.permutation(np.flatnonzero(samples["question"] == question))
            centre, spread = self._scales[question]
            moves = slice(None) if question == DISCARD else 0
            batches = max(len(chosen) // _BATCH[question], 1)
            for batch in np.array_split(chosen, batches) if len(chosen) else ():
                rows = (samples["rows"][batch, moves, :inputs] - centre) / spread
                tried = None
                if question == DISCARD:
                    tried = (np.arange(rows.shape[1]) < samples["moves"][batch, None]).astype(
                        np.float32
                    )
                worths = np.clip(samples["worth"][batch, moves], -_LARGEST, _LARGEST)
                network = self._weights.view(self._shape.network)[question]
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
