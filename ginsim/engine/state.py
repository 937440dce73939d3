"""The records that the engine reads and writes, and the codes in them."""

from typing import Any, TypeAlias

import numpy as np

from ginsim.core.records import with_attributes
from ginsim.inputs.position import MAX_PAST_TURNS
from ginsim.inputs.rules import MAX_PLAYERS, MAX_TURNS

# Raise this when the same seed, rules and built-ins would play differently.
BEHAVIOUR_VERSION = 1

Record: TypeAlias = Any
Array: TypeAlias = np.ndarray[Any, Any]

MEMORY_SLOTS = 64
MAX_COUNTERS = 8  # and as many notes
MAX_MEASURES = 32
LARGEST = 10**18  # a measure or a note is nearer to 0 than this
MISSING = 0x7FF8 << 48  # a measure's None, or a note not made. Read as a float, it is NaN
SCORELESS_LIMIT = 100
NOBODY = -1
FROM_UPCARD, FROM_CUT = -1, -2  # knock limits
SHEET_GAMES = 3  # under Hollywood scoring
OFF = -1  # a big gin bonus

OUTCOMES = ("knock", "gin", "big_gin", "undercut", "dead", "stalled")
KNOCKED, GIN, BIG_GIN, UNDERCUT, DEAD, STALLED = range(6)

# The questions that a player is asked.
DECISIONS = ("take", "discard", "knock")
TAKE, DISCARD, KNOCK = range(3)
# A strategy may also be shown each round that is over.
ROLES = (*DECISIONS, "observe")
OBSERVE = 3

# The phases of a table. engine/steps.py leads from each to the next.
(
    OFFERED,  # the first offer: take the upcard, or pass
    DRAWING,  # take the top card, or draw
    DISCARDING,
    KNOCKING,  # the discard is chosen, and allows a knock
    ALL_MELDED,  # big gin may be declared, before any discard
    LAST_OFFER,  # at the wall: take the last discard and knock, or let the round die
    ALL_PASSED,  # from here on nobody is asked. The first player draws from the stock
    DRAWN,  # the discards are yet to be weighed
    AT_WALL,  # the stock is used up: the round is dead, but for any last take
    OVER,
    UNDEALT,
    FAILED,  # the last answer was illegal, or its strategy raised
) = range(12)

TABLES = ("all", "dealer-out", "partners", "captain")
ALL, DEALER_OUT, PARTNERS, CAPTAIN = range(4)  # the last two have teams
LAYOFFS = ("all", "next", "none")
ANYONE, NEXT_PLAYER, NO_ONE = range(3)
NEXT_DEALERS = ("alternate", "loser", "winner")
ALTERNATE, LOSER, WINNER = range(3)
SHUTOUT_DOUBLES = ("none", "score", "total")
NOTHING, THE_SCORE, THE_TOTAL = range(3)


def _record(words: str, **others: Any) -> np.dtype[Any]:
    """A record of int64 fields, named in `words`, and then the others."""
    fields = [(name, np.int64) for name in words.split()] + list(others.items())
    return np.dtype(fields, align=True)


def blank(kind: np.dtype[Any]) -> Record:
    return np.zeros(1, with_attributes(kind))[0]


def _per_player(kind: type = np.int64) -> tuple[type, int]:
    return kind, MAX_PLAYERS


# In these records, the fields that every turn reads come first, and share a cache line.
RULES = _record(
    """must_keep big_gin_bonus wall max_turns reshuffle first_offer players table
    hand_size knock_limit ace_gin_only spade_double gin_bonus undercut_bonus undercut_on_tie layoffs
    melds_first knock_bonus win_bonus layoffs_on_gin unusual_deal unusual_score target next_dealer
    game_bonus box_bonus shutout_bonus shutout_doubles hollywood extra_card last_take
    gin_boxes undercut_boxes spade_doubles_boxes"""
)

SEAT = _record(
    """hand deadwood known discarded passed stream next player
    playing start_hand start_deadwood layoffs score boxes remembers remembers_game"""
)

# What a seat's strategy keeps for itself. `memory` means nothing until the seat `remembers`,
# nor `game_memory` until it `remembers_game`.
NOTEBOOK = _record(
    "",
    counter_keys=(np.int64, MAX_COUNTERS),
    counts=(np.int64, MAX_COUNTERS),
    memory=(np.int64, MEMORY_SLOTS),
    note_keys=(np.int64, MAX_COUNTERS),
    notes=(np.int64, MAX_COUNTERS),
    game_memory=(np.int64, MEMORY_SLOTS),
)

# A game's record beyond the seats' own `score` and `boxes`: see engine/scoring.py.
SHEET = _record(
    "closed",
    usual_box=(np.int64, 2),
    extra_boxes=(np.int64, 2),
    scores=(np.int64, (MAX_PLAYERS, SHEET_GAMES)),
    boxes=(np.int64, (MAX_PLAYERS, SHEET_GAMES)),
)

# `log` has each turn's discard and, from `draws_at` on, its draw. The type has room for the longest
# round, but a table is given only as much as its rules need: see engine/table.py.
TABLE = _record(
    # The turn; the round; its ending; and the game.
    """top drawn allowed best discard stock pile stream
    turns mover phase knock_limit draws_at seated passes first
    dealt_by upcard multiplier outcome knocker winner points
    number shift deal which dealer scoreless game_key even_lead
    decided row question plays_games trial cut must_knock box captain""",
    seats=(SEAT, MAX_PLAYERS),
    rules=RULES,
    notebooks=(NOTEBOOK, MAX_PLAYERS),
    sheet=SHEET,
    log=(np.int64, 2 * (MAX_TURNS + 1)),
)

# A position to start from. Like `scores`, it runs by chair: a mirrored game moves the players on.
START = _record(
    "given dealer mover upcard pile top drawn took turns cut at_wall",
    hands=_per_player(),
    known=_per_player(),
    passed=_per_player(),
    discards=(np.int64, MAX_PAST_TURNS),
    draws=(np.int64, MAX_PAST_TURNS),
)

# What all the tables of a cell share. An entry is the address of a compiled decision, or 0 for
# one that Python makes, and its parameters are at an address too.
CELL = _record(
    "key mirrored plays_games upcards counters measures cards extras observed python_observes",
    entries=(np.int64, (MAX_PLAYERS, len(DECISIONS))),
    parameters=(np.int64, (MAX_PLAYERS, len(DECISIONS))),
    scores=_per_player(),
    start=START,
    observers=_per_player(),
    observer_parameters=_per_player(),
    measure_entries=(np.int64, MAX_MEASURES),
)

# The next game or loose round to begin, the end of them, and how many are in play; then how many
# rows of each kind have been taken. `extras_at` is 0, or the address of the rounds' extras. Once a
# measure has failed, `faulty` is one more than its place, and its round is in the table `spare_at`.
PROGRESS = _record("number end in_play rounds games turns extras_at spare_at faulty")

# A round's extras are words: one for each measure; then each player's notes; then with `cards`
# each player's start hand, each one's hand, and each one's lay-offs.
EXTRA = _record("word")

# `number` counts games, or loose rounds. Cards are indices here, and -1 is missing.
ROUND_ROW = _record(
    "number",
    turns=np.int16,
    points=np.int16,
    **dict.fromkeys(
        ["table", "dealer", "first", "upcard", "cut", "knock_limit", "multiplier"],
        np.int8,
    ),
    **dict.fromkeys(["outcome", "knocker", "winner"], np.int8),
    start_deadwood=_per_player(np.int8),
    deadwood=_per_player(np.int8),
)

# `box` means something only at a captain's table, and the `sheet_` fields only for Hollywood.
GAME_ROW = _record(
    "number",
    rounds=np.int32,
    winner=np.int8,
    box=np.int8,
    sheet_winner=(np.int8, SHEET_GAMES),
    score=_per_player(np.int32),
    total=_per_player(np.int32),
    sheet_score=(np.int32, (SHEET_GAMES, MAX_PLAYERS)),
    sheet_total=(np.int32, (SHEET_GAMES, MAX_PLAYERS)),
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
