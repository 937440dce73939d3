"""A network of two small hidden layers, for each of the three decisions."""

from pathlib import Path
from typing import Any

import numpy as np

from ginsim.core.compiler.jit import internal
from ginsim.core.compiler.lanes import load, positive_part, room_on_stack, store, total
from ginsim.engine.state import DECISIONS, Array, Record
from ginsim.strategies.judgement.features import TAKE_END

UNITS = 32
NETWORK = np.dtype(
    [
        ("first", np.float32, (TAKE_END, UNITS)),
        ("first_bias", np.float32, UNITS),
        ("second", np.float32, (UNITS, UNITS)),
        ("second_bias", np.float32, UNITS),
        ("last", np.float32, UNITS),
    ],
    align=True,
)
WEIGHT_COUNT = len(DECISIONS) * NETWORK.itemsize // 4
WEIGHTS_FILE = Path(__file__).with_name("weights.npy")
HIDDEN_AT = TAKE_END  # a row has room after its features for one layer
ROW = HIDDEN_AT + UNITS


def learned_weights() -> Array:
    return np.asarray(np.load(WEIGHTS_FILE))


blank_row = room_on_stack(ROW)


@internal
def weigh(sums: Any, weights: Array, row: Array, begin: int, end: int, shift: int) -> Any:
    """Adds the features from `begin` up to `end`, two at a time to shorten the chain of sums."""
    for index in range(begin, end, 2):
        at = (index - shift) * UNITS
        one = load(weights, at, UNITS) * row[np.uint64(index)]
        sums = sums + (one + load(weights, at + UNITS, UNITS) * row[np.uint64(index + 1)])
    return sums


@internal
def first_sums(network: Record, row: Array, end: int) -> Any:
    return weigh(load(network.first_bias, 0, UNITS), network.first, row, 0, end, 0)


@internal
def output(network: Record, sums: Any, row: Array) -> float:
    """The value, in points, from the first layer's sums."""
    store(row, HIDDEN_AT, positive_part(sums))
    sums = weigh(
        load(network.second_bias, 0, UNITS), network.second, row, HIDDEN_AT, ROW, HIDDEN_AT
    )
    return float(total(positive_part(sums) * load(network.last, 0, UNITS)))
