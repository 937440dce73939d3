"""The HAND and CARD features of several discards at once, each in a lane of a vector.

They go on a slate, which has a line for each feature and a column for each discard. The card
functions imported here are given lanes, so they must stay shifts and masks.
"""

from ginsim.core.cards import (
    above,
    below,
    in_runs,
    in_sets,
    neighbours,
    same_rank,
)
from ginsim.core.compiler.bits import trailing_zeros
from ginsim.core.compiler.jit import internal, outlined
from ginsim.core.compiler.lanes import (
    WORDS,
    as_floats,
    lane,
    lane_numbers,
    lanes_set,
    popcounts,
    room_on_stack,
    store,
)
from ginsim.core.melds import arrangement, fourths
from ginsim.engine.state import Array
from ginsim.sense.hand import melding_cards
from ginsim.strategies.judgement.card_lanes import (
    Lanes,
    highest_values,
    one_to_a_lane,
    values,
    without_highest,
)
from ginsim.strategies.judgement.features import Reading, up_to
from ginsim.strategies.judgement.layout import CARD, EXTRAS_AT, HAND, HAND_AT

COLUMNS = 16  # whole vectors, for the 11 cards of a hand
blank_slate = room_on_stack((EXTRAS_AT - HAND_AT) * COLUMNS)


@internal
def place_on_slate(feature: int, column: int) -> int:
    return (feature - HAND_AT) * COLUMNS + column


@internal
def _put(slate: Array, column: int, feature: int, numbers: Lanes) -> None:
    store(slate, place_on_slate(feature, column), as_floats(numbers))


@internal
def _arranged(hands: Lanes) -> tuple[Lanes, Lanes]:
    """The cards in sets and those in runs. The few hands with a contested card go one by one."""
    sets, runs = in_sets(hands), in_runs(hands)
    contested = lanes_set(sets & runs)
    while contested:
        number = trailing_zeros(contested)
        contested &= contested - 1
        its_sets, its_runs = arrangement(lane(hands, number))
        here = -(lane_numbers() == number)
        sets, runs = sets & ~here | its_sets & here, runs & ~here | its_runs & here
    return sets, runs


@internal
def _describe_hands(hands: Lanes, seen: Reading, slate: Array, at: int) -> None:
    """Their deadwood, and what each card that could come next would do for them.

    An out is an unseen card that melds with loose cards, or extends a meld. Junk has no out.
    """
    unseen, limit = seen.unseen, seen.limit
    sets, runs = _arranged(hands)
    loose = hands ^ sets ^ runs
    deadwood, top = values(loose), highest_values(loose)
    lower = without_highest(loose)
    base = deadwood - top  # what a draw that extends a meld leaves
    extending = (fourths(sets) | neighbours(runs)) & unseen
    melding = melding_cards(loose) & unseen
    outs, lighter = melding | extending, unseen & up_to(top - 1)

    _put(slate, at, HAND.deadwood, deadwood)
    _put(slate, at, HAND.low_deadwood, min(deadwood, 12))
    _put(slate, at, HAND.can_knock, deadwood <= limit)
    _put(slate, at, HAND.loose, popcounts(loose))
    _put(slate, at, HAND.highest, top)
    _put(slate, at, HAND.second_highest, highest_values(lower))
    _put(slate, at, HAND.third_highest, highest_values(without_highest(lower)))
    _put(slate, at, HAND.base, min(base, 16))
    _put(slate, at, HAND.melding, popcounts(melding))
    _put(slate, at, HAND.extending, popcounts(extending))
    _put(slate, at, HAND.lightening, top * popcounts(lighter) - values(lighter))
    _put(slate, at, HAND.rank_mates, popcounts(same_rank(loose) & unseen))
    _put(slate, at, HAND.open_ends, popcounts(neighbours(loose) & (unseen & neighbours(unseen))))
    _put(slate, at, HAND.lays_off_on_sets, values(loose & seen.set_fourths))
    _put(slate, at, HAND.lays_off_on_runs, values(loose & seen.run_ends))
    _put(slate, at, HAND.rearranging, popcounts(melding_cards(hands) & unseen & ~outs))
    _put(slate, at, HAND.flowing_outs, popcounts(outs & seen.flowing))
    _put(slate, at, HAND.held_outs, popcounts(outs & seen.held))
    unwanted = same_rank(seen.shed) | neighbours(seen.shed)
    _put(slate, at, HAND.unwanted_outs, popcounts(outs & unwanted))

    # `x & -(test)` is x where the test holds, and 0 elsewhere.
    knocking, ginning = extending & -(base <= limit), extending & -(base == 0)
    gain = flowing_gain = held_gain = closeness = paired = twice_paired = hands & 0
    least = base
    # A lane that has run out of melding cards draws none, and adds nothing.
    while lanes_set(melding):
        card = melding & -melding
        melding ^= card
        mates = same_rank(card) & loose
        makes_set = -(popcounts(mates) > 1)
        in_set, in_run = mates & makes_set, in_runs(loose | card) & loose
        set_value, run_value = 2 * highest_values(card) & makes_set, values(in_run)
        meld = in_set ^ (in_set ^ in_run) & -(run_value > set_value)
        saved = max(set_value, run_value) + highest_values(loose & ~meld)
        after, drawn = deadwood - saved, -(card != 0)
        gain += saved & drawn
        flowing_gain += saved & -(card & seen.flowing != 0)
        held_gain += saved & -(card & seen.held != 0)
        closeness += max(limit + 6 - after, 0) & drawn
        knocking |= card & -(after <= limit)
        ginning |= card & -(after == 0)
        twice_paired |= paired & meld
        paired |= in_set | in_run
        least = min(least, after)
    junk = loose & ~paired

    _put(slate, at, HAND.gain, gain)
    _put(slate, at, HAND.flowing_gain, flowing_gain)
    _put(slate, at, HAND.held_gain, held_gain)
    _put(slate, at, HAND.knocking, popcounts(knocking))
    _put(slate, at, HAND.low_knocking, popcounts(unseen & up_to(limit - base) & ~knocking))
    _put(slate, at, HAND.ginning, popcounts(ginning))
    _put(slate, at, HAND.closeness, closeness)
    _put(slate, at, HAND.junk_value, values(junk))
    _put(slate, at, HAND.junk, popcounts(junk))
    _put(slate, at, HAND.highest_junk, highest_values(junk))
    _put(slate, at, HAND.twice_paired, popcounts(twice_paired))
    _put(slate, at, HAND.least_next, min(least, 40))
    _put(slate, at, HAND.flowing_knocking, popcounts(knocking & seen.flowing))


@internal
def _run_ways(card: Lanes, cards: int) -> Lanes:
    """In how many ways two of the cards make a run with this one."""
    up, down = above(cards), below(cards)
    return (
        popcounts(card & (up & down))
        + popcounts(card & above(up & cards))
        + popcounts(card & below(down & cards))
    )


@internal
def _describe_cards(card: Lanes, seen: Reading, slate: Array, at: int) -> None:
    """How much use each discard may be to the next player."""
    possible, rank = seen.unseen | seen.known, same_rank(card) ^ card
    of_rank, ways = popcounts(rank & possible), _run_ways(card, possible)
    _put(slate, at, CARD.value, highest_values(card))
    _put(slate, at, CARD.set_ways, of_rank * (of_rank - 1))
    _put(slate, at, CARD.known_of_rank, popcounts(rank & seen.known) * (of_rank > 1))
    _put(slate, at, CARD.run_ways, ways)
    _put(slate, at, CARD.known_run_ways, ways - _run_ways(card, seen.unseen))
    _put(slate, at, CARD.melds_known, card & melding_cards(seen.known) != 0)
    _put(slate, at, CARD.rank_shed, (rank & seen.shed != 0) & (of_rank > 1))
    _put(slate, at, CARD.unshed_run_ways, _run_ways(card, possible & ~neighbours(seen.shed)))
    _put(slate, at, CARD.neighbours_shed, popcounts(neighbours(card) & seen.shed))
    _put(slate, at, CARD.flowing, card & seen.flowing != 0)
    _put(slate, at, CARD.set_fourth, card & seen.set_fourths != 0)
    _put(slate, at, CARD.run_end, card & seen.run_ends != 0)


@internal
def describe_next(hand: int, cards: int, seen: Reading, slate: Array, column: int) -> int:
    """Fills a vector's worth of columns, lowest bit first, and returns the cards still to do."""
    card, cards = one_to_a_lane(cards)
    _describe_cards(card, seen, slate, column)
    _describe_hands((hand ^ card) & -(card != 0), seen, slate, column)  # spare lanes are empty
    return cards


@outlined
def describe_discards(hand: int, cards: int, seen: Reading, slate: Array) -> None:
    """Fills a column for each of the cards."""
    column = 0
    while cards:
        cards = describe_next(hand, cards, seen, slate, column)
        column += WORDS
