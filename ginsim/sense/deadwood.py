"""`gs.deadwood`, for a mask, text or an array, in Python and in compiled strategies."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from ginsim.core.compiler.bits import popcount
from ginsim.core.compiler.jit import batch, kernel
from ginsim.core.masks import DECK, MAX_HAND
from ginsim.core.melds import least_deadwood
from ginsim.engine.state import Array
from ginsim.inputs import notation
from ginsim.inputs.errors import InputError
from ginsim.sense.arranging import checked_hand


@kernel
def is_hand(cards: int) -> bool:
    return popcount(cards) <= MAX_HAND and not cards & ~DECK


@kernel
def as_hand(cards: int) -> int:
    """Guards the searches, whose work doubles with each contested card."""
    if not is_hand(cards):
        raise ValueError("a hand is a mask of at most 11 cards")
    return cards


@batch
def _fill_deadwood(hands: Array, out: Array) -> int:
    """Returns how many were filled: all, or those before the first that is no hand."""
    for index in range(len(hands)):
        if not is_hand(hands[index]):
            return index
        out[index] = least_deadwood(hands[index])
    return len(hands)


def deadwood(cards: Any) -> Any:
    """The least deadwood of up to 11 cards, none dropped: of a mask, text, or an array of masks."""
    if not hasattr(cards, "ndim") or cards.ndim == 0:
        return least_deadwood(checked_hand(cards.item() if hasattr(cards, "ndim") else cards))
    given = np.asarray(cards)
    notation.warn_if_one_hand(given, of_hands=True)
    if given.dtype.kind in "UO":
        given = np.array([notation.hand(each) for each in given.flat]).reshape(given.shape)
    if given.dtype.kind not in "iu" and given.size:
        raise InputError(f"an array of hands must hold integer masks, not {given.dtype}")
    hands = np.ascontiguousarray(given, dtype=np.int64).reshape(-1)
    out = np.empty(len(hands), dtype=np.int64)
    if (filled := _fill_deadwood(hands, out)) < len(hands):
        raise InputError(
            f"hand {filled} of the array, {given.flat[filled]}, is not a mask of at most "
            f"{MAX_HAND} cards"
        )
    return out.reshape(given.shape)


@overload(deadwood, strict=False, jit_options={"forceinline": True})
def _compile_deadwood(cards: Any) -> Any:
    if isinstance(cards, types.Integer):
        return lambda cards: least_deadwood(as_hand(types.int64(cards)))
    return None


@overload(notation.hand, strict=False, prefer_literal=True)
def _compile_hand(cards: Any) -> Any:
    if isinstance(cards, types.StringLiteral):
        mask = notation.hand(cards.literal_value)
        return lambda cards: mask
    return None
