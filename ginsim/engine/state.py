"""The records that the engine reads and writes, and the codes in them."""

from typing import Any, TypeAlias

import numpy as np

# Raise this when the same seed, rules and built-ins would play differently.
BEHAVIOUR_VERSION = 1

Record: TypeAlias = Any
Array: TypeAlias = np.ndarray[Any, Any]

MAX_PLAYERS = 4
MAX_TURNS = 10_000
MAX_PAST_TURNS = 200  # that a starting position may hold
MEMORY_SLOTS = 64
MAX_COUNTERS = 8
SCORELESS_LIMIT = 100
NOBODY = -1
FROM_UPCARD = -1  # a knock limit
OFF = -1  # a big gin bonus

OUTCOMES = ("knock", "gin", "big_gin", "undercut", "dead", "stalled")
KNOCKED, GIN, BIG_GIN, UNDERCUT, DEAD, STALLED, FAILED = range(7)

# What the engine asks. The last two only announce a finished turn or round.
DECISIONS = ("take", "discard", "knock")
TAKE, DISCARD, KNOCK, TURN_OVER, ROUND_OVER = range(5)

# Where a turn begins.
DRAWING, OFFERED, STOCK_ONLY, DISCARDING = range(4)

TABLES = ("all", "dealer-out", "partners")
ALL, DEALER_OUT, PARTNERS = range(3)
LAYOFFS = ("all", "next", "none")
ANYONE, NEXT_PLAYER, NO_ONE = range(3)
NEXT_DEALERS = ("alternate", "loser", "winner")
ALTERNATE, LOSER, WINNER = range(3)


def _record(words: str, **others: Any) -> np.dtype[Any]:
    """A record of int64 fields, named in `words`, and then the others."""
    fields = [(name, np.int64) for name in words.split()] + list(others.items())
    return np.dtype(fields, align=True)


def _per_player(kind: type = np.int64) -> tuple[type, int]:
    return kind, MAX_PLAYERS


RULES = _record(
    """players table hand_size knock_limit ace_gin_only spade_double first_offer rediscard
    reshuffle wall gin_bonus undercut_bonus big_gin_bonus undercut_on_tie layoffs melds_first
    target game_bonus box_bonus shutout_bonus next_dealer max_turns"""
)

SEAT = _record(
    """player playing next hand deadwood known discarded passed stream start_hand start_deadwood
    layoffs score boxes remembers""",
    entries=(np.int64, len(DECISIONS)),
    parameters=(np.int64, len(DECISIONS)),
    counter_keys=(np.int64, MAX_COUNTERS),
    counts=(np.int64, MAX_COUNTERS),
    memory=(np.int64, MEMORY_SLOTS),
)

# A position to start from. Like `scores`, it runs by chair: a mirrored game moves the players on.
START = _record(
    "given dealer mover phase upcard pile top drawn took turns",
    hands=_per_player(),
    known=_per_player(),
    passed=_per_player(),
    discards=(np.int64, MAX_PAST_TURNS),
    draws=(np.int64, MAX_PAST_TURNS),
)

# Counts of what a call has written, and where the record of turns goes when it is wanted.
OUTPUT = _record("rounds games turns turn_capacity turn_address showdown_address counters")

TABLE = _record(
    # The turn, the round, the game, and the job.
    """top drawn took allowed best discard answer question
    stock pile stream turns passes mover phase seated first upcard knock_limit multiplier
    outcome knocker winner points
    number shift deal dealer scoreless game_key
    key end mirrored plays_games upcards""",
    rules=RULES,
    output=OUTPUT,
    scores=_per_player(),
    seats=(SEAT, MAX_PLAYERS),
    start=START,
    discards=(np.int64, MAX_TURNS + 1),
    draws=(np.int64, MAX_TURNS + 1),
)

# `number` counts games, or loose rounds. Cards are indices here, and -1 is missing.
ROUND_ROW = _record(
    "number",
    turns=np.int16,
    points=np.int16,
    **dict.fromkeys(
        ["table", "dealer", "first", "upcard", "knock_limit", "multiplier"],
        np.int8,
    ),
    **dict.fromkeys(["outcome", "knocker", "winner"], np.int8),
    start_deadwood=_per_player(np.int8),
    deadwood=_per_player(np.int8),
)

GAME_ROW = _record(
    "number",
    rounds=np.int32,
    winner=np.int8,
    score=_per_player(np.int32),
    total=_per_player(np.int32),
)

# What the player saw before drawing, and then did. `row` is the round's, within its batch.
TURN_ROW = _record(
    "hand top pile known drawn discard",
    **dict.fromkeys(["row", "score", "opponent_score"], np.int32),
    turn=np.int16,
    **dict.fromkeys(["player", "deadwood", "stock", "deadwood_after"], np.int8),
    **dict.fromkeys(["took", "could_knock", "knocked"], np.bool_),
)

SHOWDOWN_ROW = _record(
    "passes",
    start_hand=_per_player(),
    hand=_per_player(),
    layoffs=_per_player(),
)
