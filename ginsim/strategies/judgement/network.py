"""A network of two small hidden layers, for each of the three decisions."""

from pathlib import Path
from typing import Any

import numpy as np

from ginsim.core.compiler.jit import internal
from ginsim.core.compiler.lanes import WORDS, load, positive_part, room_on_stack, store, total
from ginsim.engine.state import DECISIONS, Array, Record
from ginsim.strategies.judgement.layout import EXTRAS_AT, HAND_AT, TAKE_END
from ginsim.strategies.judgement.prospects import COLUMNS, place_on_slate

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
_blank_layers = room_on_stack(COLUMNS * UNITS)


@internal
def _weigh(
    sums: Any, weights: Array, begin: int, end: int, inputs: Array, at: int, step: int
) -> Any:
    """Adds the weights from line `begin` up to `end`, times the inputs from `at` on.

    Two at a time, to shorten the chain of sums. Seeded play rests on this order.
    """
    for line in range(begin, end, 2):
        one, other = load(weights, line * UNITS, UNITS), load(weights, (line + 1) * UNITS, UNITS)
        sums += one * inputs[np.uint64(at)] + other * inputs[np.uint64(at + step)]
        at += 2 * step
    return sums


@internal
def first_sums(network: Record, row: Array, end: int) -> Any:
    return _weigh(load(network.first_bias, 0, UNITS), network.first, 0, end, row, 0, 1)


@internal
def output(network: Record, sums: Any, row: Array) -> float:
    """The value, in points, from the first layer's sums."""
    store(row, HIDDEN_AT, positive_part(sums))
    sums = _weigh(load(network.second_bias, 0, UNITS), network.second, 0, UNITS, row, HIDDEN_AT, 1)
    return float(total(positive_part(sums) * load(network.last, 0, UNITS)))


@internal
def _weigh_two(
    sums: Any, weights: Array, begin: int, end: int, inputs: Array, at: int, step: int, apart: int
) -> tuple[Any, Any]:
    """`_weigh` for two moves, which share each load of weights. Their inputs lie `apart`."""
    left = right = sums
    for line in range(begin, end, 2):
        one, other = load(weights, line * UNITS, UNITS), load(weights, (line + 1) * UNITS, UNITS)
        left += one * inputs[np.uint64(at)] + other * inputs[np.uint64(at + step)]
        right += one * inputs[np.uint64(at + apart)] + other * inputs[np.uint64(at + apart + step)]
        at += 2 * step
    return left, right


@internal
def outputs(
    network: Record, shared: Any, slate: Array, begin: int, end: int, worths: Array
) -> None:
    """`output` for some columns of a slate. `shared` is the sums of the TABLE features."""
    paired = end - (end - begin & 1) if WORDS > 1 else begin
    hidden, last = _blank_layers(), load(network.last, 0, UNITS)
    for move in range(begin, paired, 2):
        at = place_on_slate(HAND_AT, move)
        left, right = _weigh_two(shared, network.first, HAND_AT, EXTRAS_AT, slate, at, COLUMNS, 1)
        store(hidden, move * UNITS, positive_part(left))
        store(hidden, (move + 1) * UNITS, positive_part(right))
    for move in range(paired, end):
        at = place_on_slate(HAND_AT, move)
        sums = _weigh(shared, network.first, HAND_AT, EXTRAS_AT, slate, at, COLUMNS)
        worths[np.uint64(move)] = output(network, sums, blank_row())
    for move in range(begin, paired, 2):
        bias = load(network.second_bias, 0, UNITS)
        left, right = _weigh_two(bias, network.second, 0, UNITS, hidden, move * UNITS, 1, UNITS)
        worths[np.uint64(move)] = total(positive_part(left) * last)
        worths[np.uint64(move + 1)] = total(positive_part(right) * last)
